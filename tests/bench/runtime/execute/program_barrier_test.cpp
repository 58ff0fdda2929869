// A rank in a program's barrier, on a made-up clock. What counts is how long others' messages to it
// are left waiting, and what serving them costs a loop.
#include "runtime/execute/program_barrier.hpp"

#include "support.hpp"

namespace barrier_bench::internal {
namespace {

std::int64_t made_up_ns = 0;
int clock_reads = 0;

struct Calling final : Barrier {
  explicit Calling(std::function<void()> inside) : call(std::move(inside)) {}
  void wait() override { call(); }
  std::function<void()> call;
};

/// Unless told otherwise it arrives last, and so never waits.
struct RankInAProgram {
  explicit RankInAProgram(Word& alarm, bool crowded = false)
      : barrier(ProgressPace([this] { progressed_at.push_back(made_up_ns); }, alarm, crowded,
                             [] { return ++clock_reads, made_up_ns; })) {
    barrier.wrap(std::make_unique<Calling>([this] {
      for (int left = calls_of_progress; left > 0; --left) barrier.progress()();
      made_up_ns += absent_ns;
    }));
  }

  /// So many barriers, each after a step. Returns the longest time without progress.
  std::int64_t loop(int barriers, std::int64_t step_ns) {
    clock_reads = 0;
    progressed_at.clear();
    std::int64_t before = made_up_ns;
    for (; barriers > 0; --barriers) {
      made_up_ns += step_ns;
      barrier.wait();
    }
    std::int64_t longest = 0;
    for (const std::int64_t ns : progressed_at)
      longest = std::max(longest, ns - std::exchange(before, ns));
    return std::max(longest, made_up_ns - before);
  }

  int calls_of_progress = 0;
  std::int64_t absent_ns = 0;
  std::vector<std::int64_t> progressed_at;
  ProgramBarrier barrier;
};

class InAProgram : public testing::Test {
 protected:
  InAProgram() { made_up_ns = 1'000'000'000; }

  Word alarm{0};
  RankInAProgram rank{alarm};
};

TEST_F(InAProgram, ARankThatNeverWaitsServesMessagesWithinMicrosecondsOrInItsNextBarrier) {
  for (const std::int64_t step_ns : {50, 150, 600, 4000, 9000, 30'000, 5'000'000}) {
    rank.loop(200, step_ns);
    EXPECT_LE(rank.loop(2000, step_ns), std::max<std::int64_t>(25'000, step_ns)) << step_ns;
  }
}

TEST_F(InAProgram, ATightLoopSeldomPaysForTheClockOrForProgress) {
  rank.loop(200, 50);
  rank.loop(10'000, 50);
  EXPECT_LT(clock_reads, 200);
  EXPECT_LT(rank.progressed_at.size(), 100);
}

TEST_F(InAProgram, TheEndOfATightLoopIsNoticedWithin64BarriersOrAtOnceIfAnotherRankWaits) {
  constexpr std::int64_t step_ns = 1'000'000;
  rank.loop(256, 50);
  EXPECT_LE(rank.loop(256, step_ns), 64 * step_ns);

  RankInAProgram late(alarm);
  RankInAProgram waiter(alarm);
  for (int left = 256; left > 0; --left) {
    late.loop(1, 50);
    waiter.loop(1, 0);
  }
  waiter.calls_of_progress = 10'000;
  waiter.loop(1, 0);
  EXPECT_EQ(late.loop(100, step_ns), step_ns);
}

TEST_F(InAProgram, ARankThatHasJustWaitedLeavesAtOnce) {
  rank.calls_of_progress = 20;
  rank.loop(100, 1'000'000);
  EXPECT_EQ(rank.progressed_at.size(), 100 * 20);
}

TEST_F(InAProgram, ARankThatWasOffItsCpuWorksOffABacklogBeforeItLeaves) {
  RankInAProgram in_a_crowd(alarm, /*crowded=*/true);
  for (RankInAProgram* const each : {&rank, &in_a_crowd}) {
    each->calls_of_progress = 10'000;
    each->absent_ns = 4'000'000;
    each->loop(1, 0);
    EXPECT_GT(std::ranges::count(each->progressed_at, made_up_ns), 1);
  }
}

/// There a call may yield, and so cost all ranks a barrier.
TEST_F(InAProgram, ARankInACrowdServesMessagesOnceAMillisecondAndNoMoreOften) {
  RankInAProgram in_a_crowd(alarm, /*crowded=*/true);
  in_a_crowd.loop(1, 0);
  EXPECT_LE(in_a_crowd.loop(1000, 100'000), 1'000'000);
  EXPECT_LE(in_a_crowd.progressed_at.size(), 100);
}

/// Or else each one's call would hold up all the others.
TEST_F(InAProgram, RanksInATightLoopMakeProgressTogetherWhateverTheirPast) {
  const auto moments_after_a_wait_in = [&](int episode) {
    made_up_ns = 0;
    RankInAProgram one(alarm);
    one.loop(episode, 50);
    one.calls_of_progress = 1;
    one.loop(1, 50);
    one.calls_of_progress = 0;
    one.loop(299 - episode, 50);
    one.loop(1000, 50);
    return one.progressed_at;
  };
  ASSERT_FALSE(moments_after_a_wait_in(3).empty());
  for (const int episode : {47, 101})
    EXPECT_EQ(moments_after_a_wait_in(episode), moments_after_a_wait_in(3));
}

TEST_F(InAProgram, AllRanksGoOverToAReviewsBarrierAfterTheSameEpisode) {
  const auto episodes_before_the_change = [&](std::int64_t step_ns) {
    RankInAProgram one(alarm);
    int episodes = 0;
    bool changed = false;
    one.barrier.wrap(std::make_unique<Calling>([&] { ++episodes; }));
    one.barrier.review_after(
        1001, [&] { one.barrier.wrap(std::make_unique<Calling>([&] { changed = true; })); });
    one.loop(2000, step_ns);
    EXPECT_TRUE(changed);
    return episodes;
  };
  for (const std::int64_t step_ns : {50, 7000})
    EXPECT_EQ(episodes_before_the_change(step_ns), 1001);
}

}  // namespace
}  // namespace barrier_bench::internal
