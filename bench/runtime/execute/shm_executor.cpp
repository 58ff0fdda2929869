// Runs a schedule on flags that hold the episode number, and so are never reset. A sender can be
// one episode ahead of its receiver, which is why a flag need only have *reached* the episode.
#include "runtime/execute/executors.hpp"

namespace barrier_bench::internal {
namespace {

/// Orders the program's streaming stores before all of this episode's signals.
template <bool OnlyStores>
void fence_at_entry() {
#if defined(__x86_64__)
  if constexpr (OnlyStores) return __builtin_ia32_sfence();
#endif
  fence_processor();
}

template <bool FencesOnlyStores>
class FlagBarrier final : public SplittableBarrier {
 public:
  FlagBarrier(const Team& team, const WordAccesses& accesses)
      : operations_(accesses.size()), waiter_(team.waiter), episode_(team.initial_value) {
    int swept_after = 0;
    for (auto index = std::ssize(accesses) - 1; index >= 0; --index) {
      const WordAccess& access = accesses[index];
      const bool is_store = access.kind == WordAccess::Kind::store;
      operations_[index] = {&team.word(access.owner, access.index), is_store, swept_after};
      swept_after = access.swept ? swept_after + 1 : 0;
      if (is_store) past_stores_ = std::max(past_stores_, first_ + index + 1);
    }
  }

  void wait() override {
    fence_at_entry<FencesOnlyStores>();
    run_from(first_, ++episode_);
  }

  /// Goes only as far as the last store, since no other rank waits for the rest.
  void arrive() override {
    fence_at_entry<FencesOnlyStores>();
    ++episode_;
    next_ = first_;
    advance_to(past_stores_);
  }

  bool test() override { return advance_to(end_); }
  void complete() override { run_from(next_, episode_); }

 private:
  struct Operation {
    Word* flag;
    bool is_store;
    /// How many of the following operations are polled together with this one.
    int swept_after;
  };

  /// Stores without a fence of its own, so that the stores of a step overlap.
  void signal(Word& flag, std::uint32_t episode) const {
    flag.store_after_fence(episode, std::memory_order_release);
    waiter_.wake(flag);
  }

  /// Carries out the episode's stores and waits, from `next` to the last.
  void run_from(const Operation* next, std::uint32_t episode) const {
    for (const Operation* const end = end_; next != end; ++next) {
      if (next->is_store) {
        signal(*next->flag, episode);
      } else if (next->swept_after == 0) {
        waiter_.await(*next->flag, episode);
      } else {
        await_together(next, next + next->swept_after + 1);
        next += next->swept_after;
      }
    }
  }

  /// Runs operations up to `goal` for as long as none has to wait. Returns whether it got there.
  bool advance_to(const Operation* goal) {
    while (next_ < goal) {
      if (next_->is_store) {
        signal(*next_++->flag, episode_);
        continue;
      }
      const Operation* const end = next_ + next_->swept_after + 1;
      next_ = first_missing(next_, end);
      if (next_ != end) return false;
    }
    return true;
  }

  /// The first flag that has not reached the episode, or `end`. It reads all of them whatever it
  /// finds, so that their cache misses overlap.
  const Operation* first_missing(const Operation* first, const Operation* end) const {
    const Operation* missing = end;
    while (end != first) {
      if (!reached((--end)->flag->load(std::memory_order_acquire), episode_)) missing = end;
    }
    return missing;
  }

  [[gnu::noinline]] void await_together(const Operation* first, const Operation* end) const {
    for (const Operation* missing = first_missing(first, end); missing != end;) {
      const Operation* const awaited = missing;
      waiter_.await_until(*awaited->flag, [&](std::uint32_t value) {
        missing = first_missing(awaited + 1, end);
        return reached(value, episode_);
      });
    }
  }

  std::vector<Operation> operations_;
  const Operation* first_ = operations_.data();
  const Operation* end_ = first_ + operations_.size();
  const Operation* past_stores_ = first_;
  /// Where a split-phase episode goes on.
  const Operation* next_ = end_;
  Waiter waiter_;
  std::uint32_t episode_;
};

}  // namespace

std::unique_ptr<PreparedBarrier> shm_executor(const Participant& self, Wiring wiring,
                                              bool fences_only_stores) {
  const auto make = [accesses = std::move(wiring.accesses[self.rank]),
                     fences_only_stores](const Team& team) -> std::unique_ptr<Barrier> {
    if (fences_only_stores) return std::make_unique<FlagBarrier<true>>(team, accesses);
    return std::make_unique<FlagBarrier<false>>(team, accesses);
  };
  return prepare_on_words(self, wiring.words, make);
}

}  // namespace barrier_bench::internal
