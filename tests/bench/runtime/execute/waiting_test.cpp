// How a waiter treats MPI and its neighbours.
#include "runtime/execute/waiting.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

#include "runtime/machine/clock.hpp"
#include "support.hpp"

namespace {
thread_local int yields = 0;
/// How long another process keeps the CPU.
thread_local std::chrono::milliseconds slice{0};
thread_local std::function<void(std::int64_t ns)> before_sleep;
}  // namespace

extern "C" int sched_yield() noexcept {
  ++yields;
  std::this_thread::sleep_for(slice);
  return static_cast<int>(syscall(SYS_sched_yield));
}

extern "C" int nanosleep(const timespec* length, timespec* left) {
  if (before_sleep) before_sleep(length->tv_sec * 1'000'000'000 + length->tv_nsec);
  return static_cast<int>(syscall(SYS_nanosleep, length, left));
}

namespace barrier_bench::internal {
namespace {

/// Returns the number of looks at the word.
int wait_until(const Waiting& waiting, const std::function<bool()>& done) {
  int looks = 0;
  Word word(0);
  Waiter(waiting).await_until(word, [&](std::uint32_t) { return ++looks, done(); });
  return looks;
}

TEST(Waiter, InAProgramServesAPendingMessageAtOnceHoweverItPolls) {
  for (const Wait wait : {Wait::adaptive, Wait::nap}) {
    for (const Poll& poll : all_polls()) {
      // A transfer of so many parts, each of which needs a call of progress.
      for (const int parts : {1, 100}) {
        int calls = 0;
        const Waiting waiting{.wait = wait, .poll = poll, .progress = [&] { ++calls; }};
        EXPECT_LT(wait_until(waiting, [&] { return calls >= parts; }), parts + 20) << poll.name;
      }
    }
  }
}

TEST(Waiter, InACrowdHandsItsCpuOnAtOnceAndStillServesMessages) {
  int calls = 0;
  yields = 0;
  const Waiting waiting{.wait = Wait::adaptive, .crowded = true, .progress = [&] { ++calls; }};
  EXPECT_LT(wait_until(waiting, [&] { return yields >= 10 && calls >= 10; }), 30);
}

TEST(Naps, NeverMakeAWaitMuchLongerNorEndOverAMillisecondLate) {
  const std::int64_t start = now_ns();
  int naps = 0;
  before_sleep = [&](std::int64_t ns) {
    ++naps;
    EXPECT_LE(ns, std::min<std::int64_t>((now_ns() - start) / 10, 1'000'000));
  };
  wait_until({.wait = Wait::nap}, [&] { return naps > 0 && ns_since(start) > 100e6; });
  before_sleep = nullptr;
}

TEST(Naps, OneThatEndsInNewsWakesTheOtherRanks) {
  constexpr std::int64_t for_ever_ns = 10'000'000'000;
  Word bell(0);
  Word word(0);
  bool was_woken = false;
  std::jthread other([&] { was_woken = bell.sleep_while(0, for_ever_ns); });
  const auto rings_within = [&](double ns, const std::function<void()>& progress) {
    const std::int64_t start = now_ns();
    const auto has_rung = [&] { return bell.load(std::memory_order_relaxed) > 0; };
    const Waiting waiting{.wait = Wait::nap, .progress = progress, .bell = &bell};
    Waiter(waiting).await_until(word,
                                [&](std::uint32_t) { return has_rung() || ns_since(start) > ns; });
    return has_rung();
  };
  EXPECT_FALSE(rings_within(20e6, [] {}));
  EXPECT_TRUE(rings_within(for_ever_ns, [&] { word.fetch_add(1, std::memory_order_relaxed); }));
  other.join();
  EXPECT_TRUE(was_woken);
}

TEST(Naps, AreLeftOutJustAfterTheBellHasRung) {
  for (const std::uint32_t rings : {0U, 1U}) {
    Word bell(rings);
    Waited waited{.rests = 2 * rests_between_yields - 1, .since_ns = now_ns() - 10'000'000};
    give_way(Wait::nap, /*crowded=*/false, waited, &bell);
    EXPECT_EQ(waited.has_napped, rings == 0);
  }
}

int looks_until_a_yield() {
  yields = 0;
  return wait_until({.wait = Wait::adaptive}, [] { return yields > 0; });
}

TEST(Yields, BecomeRareBesideANeighbourThatKeepsTheCpuAndRecoverWithoutIt) {
  std::jthread([] {
    slice = std::chrono::milliseconds(10);
    const int at_first = looks_until_a_yield();
    EXPECT_GT(looks_until_a_yield(), 10 * at_first);
    slice = {};
    // A real neighbour may take some of these.
    int tries = 1000;
    while (tries > 0 && looks_until_a_yield() > at_first) --tries;
    EXPECT_GT(tries, 0);
  }).join();
}

}  // namespace
}  // namespace barrier_bench::internal
