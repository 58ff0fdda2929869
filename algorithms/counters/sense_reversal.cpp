// The centralized barrier as Mellor-Crummey and Scott give it, 1991.
//
// Ranks count themselves in. The last resets the count and flips the sense, which the others
// watch. As the sense alternates, a fast rank's next episode cannot be taken for this one.
#include "barrier_bench/team.hpp"

namespace barrier_bench {
namespace {

/// The barrier's two words, which rank 0 owns.
enum { count_word, sense_word };

class SenseReversal final : public SplittableBarrier {
 public:
  explicit SenseReversal(const Team& team)
      : count_(team.word(0, count_word)),
        shared_sense_(team.word(0, sense_word)),
        waiter_(team.waiter),
        empty_(team.initial_value),
        full_(empty_ + static_cast<std::uint32_t>(team.size)),
        sense_(team.initial_value) {}

  void wait() override {
    arrive();
    complete();
  }

  void arrive() override {
    sense_ = ~sense_;
    // The last rank acquires what the others released here, and passes it on with the sense.
    is_last_ = count_.fetch_add(1, std::memory_order_acq_rel) + 1 == full_;
    if (!is_last_) return;
    count_.store(empty_, std::memory_order_relaxed);
    waiter_.publish(shared_sense_, sense_);
  }

  bool test() override { return shared_sense_.load(std::memory_order_acquire) == sense_; }

  void complete() override {
    if (is_last_) return;
    waiter_.await_until(shared_sense_, [this](std::uint32_t sense) { return sense == sense_; });
  }

 private:
  Word& count_;
  Word& shared_sense_;
  Waiter waiter_;
  std::uint32_t empty_;
  std::uint32_t full_;
  std::uint32_t sense_;
  bool is_last_ = false;
};

/// The reset is left out: it goes to the line that the last add has just taken.
WordAccesses count_and_flip(const Participant& self) {
  return {WordAccess::add(0, count_word, self.size, /*if_last=*/{WordAccess::store(0, sense_word)},
                          /*otherwise=*/{WordAccess::await(0, sense_word)})};
}

const RegisterSplittable<SenseReversal> sense_reversal_registration({
    .name = "sense-reversal",
    .summary = "One counter and a sense flag that the last rank flips",
    .words = [](const Participant& self) { return self.rank == 0 ? 2 : 0; },
    .accesses = count_and_flip,
});

}  // namespace
}  // namespace barrier_bench
