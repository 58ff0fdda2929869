// One word that only grows: episode e is over when it reaches e * n. Arriving and releasing are
// the same store, so only one cache line moves, but every rank contends for it.
#include "barrier_bench/team.hpp"

namespace barrier_bench {
namespace {

class Counter final : public SplittableBarrier {
 public:
  explicit Counter(const Team& team)
      : arrivals_(team.word(0, 0)),
        waiter_(team.waiter),
        size_(static_cast<std::uint32_t>(team.size)),
        target_(team.initial_value) {}

  void wait() override {
    if (!count_in()) waiter_.await(arrivals_, target_);
  }

  void arrive() override { is_last_ = count_in(); }

  bool test() override {
    return is_last_ || reached(arrivals_.load(std::memory_order_acquire), target_);
  }

  void complete() override {
    if (!is_last_) waiter_.await(arrivals_, target_);
  }

 private:
  /// Returns whether this rank was the last.
  bool count_in() {
    const std::uint32_t target = target_ += size_;
    // Acquire too, because the last rank leaves without reading the word again.
    if (arrivals_.fetch_add(1, std::memory_order_acq_rel) + 1 != target) return false;
    waiter_.wake(arrivals_);
    return true;
  }

  Word& arrivals_;
  Waiter waiter_;
  std::uint32_t size_;
  std::uint32_t target_;
  bool is_last_ = false;
};

WordAccesses add_and_await(const Participant& self) {
  return {WordAccess::add(0, 0, self.size), WordAccess::await(0, 0, self.size)};
}

const RegisterSplittable<Counter> counter_registration({
    .name = "counter",
    .summary = "One ever-growing word, never reset",
    .words = [](const Participant& self) { return self.rank == 0 ? 1 : 0; },
    .accesses = add_and_await,
});

}  // namespace
}  // namespace barrier_bench
