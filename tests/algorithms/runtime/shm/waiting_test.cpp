#include "runtime/shm/waiting.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

#include "runtime/shm/keep_progressing.hpp"
#include "support.hpp"

namespace {
thread_local int yields = 0;
/// How long another process keeps the CPU.
thread_local std::chrono::milliseconds slice{0};
}  // namespace

extern "C" int sched_yield() noexcept {
  ++yields;
  std::this_thread::sleep_for(slice);
  return static_cast<int>(syscall(SYS_sched_yield));
}

namespace barrier_bench::internal {
namespace {

TEST(Naps, AreASmallShareOfTheTimeWaitedAndAMillisecondAtMost) {
  EXPECT_EQ(nap_ns(999'999), 0);
  EXPECT_EQ(nap_ns(3'200'000), 100'000);
  EXPECT_EQ(nap_ns(60'000'000'000), 1'000'000);
}

/// The looks at the word after which MPI progressed, in a wait of so many.
std::vector<int> progress_in_a_wait(Waiting waiting, int looks) {
  int looked = 0;
  std::vector<int> progressed_after;
  waiting.progress = [&] { progressed_after.push_back(looked); };
  Word word(0);
  Waiter(waiting).await_until(word, [&](std::uint32_t) { return ++looked == looks; });
  return progressed_after;
}

TEST(Waiter, ForApplicationsMakesProgressAfterSixPausesAndThenInPlaceOfEach) {
  for (const Wait wait : {Wait::adaptive, Wait::nap}) {
    EXPECT_EQ(progress_in_a_wait({.wait = wait}, 10), (std::vector{7, 8, 9}));
    EXPECT_EQ(progress_in_a_wait({.wait = wait, .poll = poll_named("load-2")}, 6),
              (std::vector{4, 4, 5, 5}));
    EXPECT_EQ(progress_in_a_wait({.wait = wait, .poll = poll_named("load-8")}, 3),
              std::vector(8, 2));
    EXPECT_EQ(progress_in_a_wait({.wait = wait, .poll = poll_named("load-16t")}, 10),
              std::vector{9});
  }
}

TEST(Waiter, InACrowdLooksAfterEachTurnAndEachYield) {
  yields = 0;
  EXPECT_EQ(progress_in_a_wait({.wait = Wait::adaptive, .crowded = true}, 6),
            (std::vector{1, 3, 5}));
  EXPECT_EQ(yields, 2);
}

std::uint32_t rests_until_a_yield(bool crowded = false) {
  std::uint32_t rests = 0;
  Waited waited;
  for (yields = 0; yields == 0; ++rests) give_way(Wait::adaptive, crowded, waited);
  return rests;
}

TEST(Yields, BecomeRareBesideANeighbourThatKeepsTheCpuAndRecoverWithoutIt) {
  std::jthread([] {
    slice = std::chrono::milliseconds(10);
    EXPECT_EQ(rests_until_a_yield(), rests_between_yields);
    EXPECT_EQ(rests_until_a_yield(), 31'250);
    EXPECT_EQ(rests_until_a_yield(/*crowded=*/true), 1);
    slice = {};
    EXPECT_EQ(rests_until_a_yield(), 31'250);
    EXPECT_GE(rests_until_a_yield(), 31'250 / 2);
    // A real neighbour may take some of these.
    int tries = 1000;
    while (tries > 0 && rests_until_a_yield() != rests_between_yields) --tries;
    EXPECT_GT(tries, 0);
  }).join();
}

std::int64_t now = 1'000'000'000;
int clock_reads = 0;
Word alarm_word(0);

struct Idle final : Barrier {
  void wait() override {}
};

class LastArriver : public testing::Test {
 protected:
  struct Inner final : Barrier {
    std::function<void()> inside = [] {};
    void wait() override { inside(); }
  };

  LastArriver() { barrier_.wrap(std::unique_ptr<Barrier>(inner_)); }
  ~LastArriver() override { alarm_word.store(0, std::memory_order_relaxed); }

  /// How often MPI progressed in so many barriers, each after a step of that length.
  int progress_in(int barriers, std::int64_t step_ns) {
    progressed_ = clock_reads = 0;
    for (; barriers > 0; --barriers) {
      now += step_ns;
      barrier_.wait();
    }
    return progressed_;
  }
  void wait_in_every_barrier(int turns, std::int64_t then_absent_ns) {
    inner_->inside = [=, this] {
      for (int left = turns; left > 0; --left) barrier_.progress_while_waiting();
      now += then_absent_ns;
    };
  }

 private:
  int progressed_ = 0;
  Inner* inner_ = new Inner;
  KeepProgressing barrier_{[this] { ++progressed_; }, alarm_word, /*crowded=*/false,
                           [] { return ++clock_reads, now; }};
};

TEST_F(LastArriver, MakesProgressInEachBarrierWhereStepsAreLong) {
  progress_in(1, 0);
  EXPECT_EQ(progress_in(100, 11'000), 100);
  EXPECT_EQ(progress_in(100, 1'999'000), 100);
  EXPECT_EQ(progress_in(100, 3'000'000), 100 * 3);
  EXPECT_EQ(progress_in(100, 1'000'000'000), 100 * 8);
}

TEST_F(LastArriver, LetsTenMicrosecondsPassWhereStepsAreShorter) {
  progress_in(10, 9'000);
  EXPECT_EQ(progress_in(100, 9'000), 50);
}

TEST_F(LastArriver, InATightLoopSeldomReadsTheClockAndAloneNoticesLongerStepsWithin64) {
  progress_in(128, 50);
  EXPECT_EQ(progress_in(6400, 50), 32);
  EXPECT_EQ(clock_reads, 6400 / 64);
  EXPECT_EQ(progress_in(100, 1'000'000), 8 + (100 - 64));
}

TEST_F(LastArriver, HearsAtOnceFromAWaiterThatATightLoopIsOver) {
  KeepProgressing waiter([] {}, alarm_word, /*crowded=*/false, [] { return now; });
  waiter.wrap(std::make_unique<Idle>());
  for (int left = 128; left > 0; --left) {
    progress_in(1, 50);
    waiter.wait();
  }
  for (auto left = rests_between_yields; left > 0; --left) waiter.progress_while_waiting();
  EXPECT_EQ(progress_in(100, 1'000'000), 100);
}

TEST_F(LastArriver, ReadsTheClockOnceOrTwiceInTenMicrosecondsAsALoopSlowsDown) {
  for (const auto& [step_ns, stride] : {std::pair(150, 64), {300, 32}, {600, 16}, {4000, 2}}) {
    progress_in(128, step_ns);
    progress_in(640, step_ns);
    EXPECT_EQ(clock_reads, 640 / stride);
  }
}

TEST_F(LastArriver, AddsNothingToABarrierInWhichItHasWaited) {
  wait_in_every_barrier(511, 0);
  EXPECT_EQ(progress_in(100, 1'000'000), 100 * 511);
}

TEST_F(LastArriver, CatchesUpIfItYieldedAndWasKeptOffItsCpu) {
  wait_in_every_barrier(512, 0);
  EXPECT_EQ(progress_in(100, 0), 100 * 512);
  wait_in_every_barrier(512, 1'000'000);
  EXPECT_EQ(progress_in(100, 0), 100 * (512 + 8));
}

TEST(RanksInACrowd, LeaveWithATurnOnceAMillisecondAndMoreAfterALongAbsence) {
  const auto turns_on_leaving = [](int barriers, std::int64_t absent_ns) {
    now = 0;
    int turns = 0;
    KeepProgressing barrier([&] { ++turns; }, alarm_word, /*crowded=*/true, [] { return now; });
    barrier.wrap(std::make_unique<Idle>());
    for (int left = barriers; left > 0; --left) {
      barrier.progress_while_waiting();
      now += absent_ns;
      barrier.wait();
    }
    return turns - barriers;
  };
  EXPECT_EQ(turns_on_leaving(100, 100'000), 10);
  EXPECT_EQ(turns_on_leaving(100, 3'000'000), 100 * 3);
}

TEST(RanksInATightLoop, MakeProgressInTheSameEpisodesWhateverTheirPast) {
  const auto episodes_with_progress = [](int waits_in) {
    now = 0;
    int episode = 0;
    std::vector<int> episodes;
    KeepProgressing barrier([&] { episodes.push_back(episode); }, alarm_word, /*crowded=*/false,
                            [] { return now; });
    barrier.wrap(std::make_unique<Idle>());
    for (; episode < 1000; ++episode, now += 50) {
      if (episode == waits_in) barrier.progress_while_waiting();
      barrier.wait();
    }
    std::erase(episodes, waits_in);
    return episodes;
  };
  for (const int waits_in : {3, 47, 101})
    EXPECT_EQ(episodes_with_progress(waits_in), (std::vector{255, 447, 639, 831}));
}

TEST(Reviews, ComeAtFixedCountsAndMayReplaceTheBarrier) {
  struct Counting final : Barrier {
    explicit Counting(std::uint32_t& count) : waits(count) {}
    void wait() override { ++waits; }
    std::uint32_t& waits;
  };
  constexpr std::uint32_t period = KeepProgressing::barriers_per_review;
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  int reviews = 0;
  KeepProgressing barrier([] {}, alarm_word, /*crowded=*/false);
  barrier.wrap(std::make_unique<Counting>(first),
               [&] { return ++reviews == 2 ? std::make_unique<Counting>(second) : nullptr; });
  for (std::uint32_t left = 3 * period; left > 0; --left) barrier.wait();
  EXPECT_EQ(std::tuple(reviews, first, second), std::tuple(3, 2 * period, period));
}

}  // namespace
}  // namespace barrier_bench::internal
