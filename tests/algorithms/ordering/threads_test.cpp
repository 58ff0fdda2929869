// The real Word and futex under ThreadSanitizer, which cannot see across processes.
#include <gtest/gtest.h>

#include <array>
#include <thread>

#include "shipped.hpp"

namespace barrier_bench::internal {
namespace {

/// Returns how often a thread read stale data.
int run_episodes(ThreadTeam& team, int threads, int episodes) {
  std::array<std::array<int, 64>, 2> data{};
  std::atomic<int> stale = 0;
  std::vector<std::jthread> running;
  running.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    running.emplace_back([&, thread] {
      for (int episode = 1; episode <= episodes; ++episode) {
        data[episode % 2][thread] = episode;
        team.pass(thread, episode % 3 == 0 ? Form::split : Form::whole);
        for (int other = 0; other < threads; ++other) {
          if (data[episode % 2][other] != episode) stale.fetch_add(1, std::memory_order_relaxed);
        }
      }
    });
  }
  running.clear();
  return stale;
}

class EveryBarrier : public testing::TestWithParam<std::string> {};

TEST_P(EveryBarrier, HasNoRace) {
  const std::array<std::tuple<int, Wait, const char*>, 3> runs{
      {{2, Wait::adaptive, "prefetch-32t"}, {3, Wait::sleep, "load"}, {4, Wait::yield, "rmw"}}};
  for (const auto& [threads, wait, poll] : runs) {
    const AlgorithmSpec spec = Catalogue().parse_one(GetParam() + ":poll=" + poll);
    ThreadTeam team(std::vector(threads, spec), {wait, just_below_wrap});
    team.build();
    EXPECT_EQ(run_episodes(team, threads, 200), 0);
    team.destroy();
  }
}

/// ThreadSanitizer reports a flag that is wired to the wrong rank whether or not a read was stale.
TEST_P(EveryBarrier, IsWiredRightOnUpTo64Threads) {
  for (const auto& [threads, radix] : {std::pair{10, 3}, {17, 2}, {33, 8}, {64, 4}}) {
    AlgorithmSpec spec = Catalogue().parse(GetParam()).front();
    if (spec.given.contains("radix")) spec.given["radix"] = radix;
    ThreadTeam team(std::vector(threads, spec), {Wait::yield, just_below_wrap});
    team.build();
    EXPECT_EQ(run_episodes(team, threads, 10), 0) << threads;
    team.destroy();
  }
}

INSTANTIATE_TEST_SUITE_P(Threads, EveryBarrier, testing::ValuesIn(shared_memory_barriers()));

}  // namespace
}  // namespace barrier_bench::internal
