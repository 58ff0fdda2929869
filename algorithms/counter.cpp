// One word that only grows: episode e is over when it reaches e * n. Arriving and releasing are
// the same store, so only one cache line moves, but every rank contends for it.
#include "barrier_bench/team.hpp"

namespace barrier_bench {
namespace {

class Counter final : public Barrier {
 public:
  explicit Counter(const Team& team)
      : arrivals_(team.word(0, 0)),
        waiter_(team.waiter),
        size_(static_cast<std::uint32_t>(team.size)),
        target_(team.initial_value) {}

  void wait() override {
    const std::uint32_t target = target_ += size_;
    // Acquire too, because the last rank leaves without reading the word again.
    if (arrivals_.fetch_add(1, std::memory_order_acq_rel) + 1 == target) {
      waiter_.wake(arrivals_);
    } else {
      waiter_.await(arrivals_, target);
    }
  }

 private:
  Word& arrivals_;
  Waiter waiter_;
  std::uint32_t size_;
  std::uint32_t target_;
};

const RegisterBarrier registration({
    .name = "counter",
    .summary = "One ever-growing word, never reset",
    .words = [](const Participant& self) { return self.rank == 0 ? 1 : 0; },
    .make = construct<Counter>,
});

}  // namespace
}  // namespace barrier_bench
