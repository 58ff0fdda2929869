#include "benchmark/cli/values.hpp"

#include <random>

#include "bench/benchmark/made_up.hpp"

namespace barrier_bench::internal {
namespace {

TEST(CpuLists, ReadBackAsTheyAreWritten) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<int> cpus{static_cast<int>(random() % 3)};
    while (random() % 20 != 0) cpus.push_back(cpus.back() + 1 + static_cast<int>(random() % 2));
    ASSERT_EQ(parse_cpus(format_cpus(cpus)), cpus);
  }
  EXPECT_TRUE(refuses([] { parse_cpus("0-99999999999"); }, "0..65535"));
}

TEST(Patterns, KeepGivenParametersInTheirNameAndResolveTheRest) {
  const Pattern pattern = parse_patterns("Work:time=2000ns").front();
  EXPECT_EQ(pattern.name, "work:time=2us");
  EXPECT_EQ(pattern.values, (std::map<std::string, std::int64_t>{{"bytes", 0}, {"time_ns", 2000}}));
  EXPECT_TRUE(refuses([] { parse_patterns("late:spread=1us"); }, "choose from: delay"));
}

TEST(Patterns, TakeListsAndRanges) {
  EXPECT_EQ(
      names_of(parse_patterns("late:delay=1us,4us..8us,per-call,work:bytes=0,64KiB:time=2us")),
      (std::vector<std::string>{"late:delay=1us", "late:delay=4us", "late:delay=8us", "per-call",
                                "work:bytes=0:time=2us", "work:bytes=65536:time=2us"}));
}

TEST(Options, HaveTheDefaultsOfTheManualAndAnAxisAddsUp) {
  const Request request = request_for("-t mpi --wait sleep -t shm -o a.json -o b,c.csv");
  EXPECT_EQ(request.axes.transports, (std::vector{Transport::mpi, Transport::shm}));
  EXPECT_EQ(request.axes.waits, std::vector<std::optional<Wait>>{Wait::sleep});
  EXPECT_EQ(request.outputs, (std::vector<Output>{{"a.json"}, {"b,c.csv"}}));
  EXPECT_EQ(std::pair(request.sampling.min_time_ns, request.sampling.timeout_ns),
            std::pair(2'000'000L, 30'000'000'000L));
  EXPECT_EQ(request.axes.baseline.value().name(), "mpi-barrier");
}

}  // namespace
}  // namespace barrier_bench::internal
