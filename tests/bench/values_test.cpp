#include "values.hpp"

#include <fmt/format.h>

#include <random>

#include "measure/pattern.hpp"
#include "runtime/topology.hpp"
#include "support.hpp"

namespace barrier_bench {
namespace {

std::vector<int> ranks(const std::string& list) { return parse_rank_counts(list, 12, 12, "why"); }

TEST(Durations, NeedAUnitAndASaneSize) {
  EXPECT_EQ(parse_duration("x", "2.5us"), 2500);
  EXPECT_EQ(parse_duration("x", " 3 MS"), 3'000'000);
  EXPECT_EQ(parse_duration("x", "1µs"), 1000);
  for (const char* const text : {"5", "us", "", "5m", "1,5us", "-1s", "nans", "infs", "1e30s"}) {
    EXPECT_TRUE(refuses([&] { parse_duration("--timeout", text); }, "--timeout")) << text;
  }
}

TEST(Durations, ReadBackAsTheyAreWritten) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 10'000; ++trial) {
    auto nanoseconds = static_cast<std::int64_t>(random() % 8000);
    for (auto zeros = random() % 11; zeros > 0; --zeros) nanoseconds *= 10;
    ASSERT_EQ(parse_duration("x", format_duration(nanoseconds)), nanoseconds);
  }
}

TEST(RankCounts, TakeListsRangesAndPowersOfTwo) {
  EXPECT_EQ(ranks("1,pow2,11..12"), (std::vector{1, 2, 4, 8, 11, 12}));
  EXPECT_EQ(parse_rank_counts("pow2", 1, 1, ""), std::vector{1});
}

TEST(RankCounts, AreAcceptedExactlyWhenTheRangeLiesInside) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 2000; ++trial) {
    const int first = static_cast<int>(random() % 18) - 2;
    const int last = static_cast<int>(random() % 18) - 2;
    const std::string text = fmt::format("{}..{}", first, last);
    if (first >= 1 && first <= last && last <= 12) {
      ASSERT_EQ(std::ssize(ranks(text)), last - first + 1);
      ASSERT_EQ(ranks(text).front(), first);
    } else {
      ASSERT_THROW(ranks(text), Error) << text;
    }
  }
}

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
  EXPECT_EQ(pattern.parameters(),
            (std::map<std::string, std::int64_t>{{"bytes", 0}, {"time_ns", 2000}}));
  EXPECT_TRUE(refuses([] { parse_patterns("late:spread=1us"); }, "choose from: delay"));
}

}  // namespace
}  // namespace barrier_bench
