#include "support/statistics.hpp"

#include <random>

#include "support.hpp"

namespace barrier_bench::internal {
namespace {

TEST(Median, IntervalsCoverTheTruthOfSkewedData) {
  std::mt19937 random(5);
  std::lognormal_distribution<double> skewed(0, 1);
  for (const int count : {6, 10, 31, 100}) {
    int covered = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      std::vector<double> values(count);
      for (double& value : values) value = skewed(random);
      const Interval interval = estimate_median(values).value().interval.value();
      covered += interval.low <= 1 && 1 <= interval.high ? 1 : 0;
    }
    EXPECT_GE(covered, 1860) << count;
  }
}

TEST(Levels, NeedMoreThanAFewStragglers) {
  std::vector<double> values(97, 30);
  values.insert(values.end(), 3, 120);
  EXPECT_FALSE(split_between_levels(values));
  values.insert(values.end(), 20, 120);
  EXPECT_EQ(split_between_levels(values), 60);
}

TEST(Levels, AreOneAndAHalfTimesApart) {
  EXPECT_FALSE(split_between_levels({100, 100, 100, 149, 149, 149}));
  EXPECT_TRUE(split_between_levels({100, 100, 100, 150, 150, 150}));
}

TEST(Histogram, GivesQuantilesWithinItsResolution) {
  Histogram histogram;
  for (int value = 1; value <= 100'000; ++value) histogram.add(value);
  EXPECT_EQ(histogram.quantile(0.001), 100);
  EXPECT_NEAR(histogram.quantile(0.5), 50'000, 200);
  EXPECT_NEAR(histogram.quantile(0.999), 99'900, 400);
  EXPECT_EQ(histogram.quantile(1), 100'000);
}

}  // namespace
}  // namespace barrier_bench::internal
