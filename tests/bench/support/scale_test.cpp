#include "support/scale.hpp"

#include <random>

#include "support.hpp"

namespace barrier_bench::internal {
namespace {

using Texts = std::vector<std::string>;
constexpr Scale sizes{Scale::Of::bytes, 0, 1 << 30};

TEST(Durations, NeedAUnitAndASaneSize) {
  EXPECT_EQ(durations.read("x", "2.5us"), 2500);
  EXPECT_EQ(durations.read("x", " 3 MS"), 3'000'000);
  EXPECT_EQ(durations.read("x", "1\u00b5s"), 1000);
  EXPECT_EQ(durations.read("x", "2\u03bcs"), 2000);
  EXPECT_EQ(durations.read_each("x", "1e-6s"), Texts{"1us"});
  EXPECT_EQ(durations.read_each("x", "2min"), Texts{"120s"});
  for (const char* const text :
       {"5", "us", "", "5m", "1,5us", "-1s", "nans", "infs", "1e30s", "25h"}) {
    EXPECT_TRUE(refuses([&] { return durations.read("--timeout", text); }, "--timeout")) << text;
  }
}

TEST(Durations, ReadBackAsTheyAreWritten) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 10'000; ++trial) {
    auto nanoseconds = static_cast<std::int64_t>(random() % 8000);
    for (auto zeros = random() % 11; zeros > 0; --zeros) nanoseconds *= 10;
    ASSERT_EQ(durations.read("x", format_duration(nanoseconds)), nanoseconds);
  }
}

TEST(Sizes, TakeBinaryAndDecimalUnits) {
  for (const auto& [text, bytes] : {std::pair{"64KiB", 65'536},
                                    {"64k", 65'536},
                                    {"64 kB", 64'000},
                                    {"1.5MiB", 1'572'864},
                                    {"1GiB", 1 << 30},
                                    {"7B", 7},
                                    {"7", 7}})
    EXPECT_EQ(sizes.read("x", text), bytes) << text;
  for (const char* const text : {"2GiB", "1.5", "KiB", "4us"})
    EXPECT_TRUE(refuses([&] { return sizes.read("x", text); }, "0..1073741824")) << text;
}

TEST(Ranges, OfSizesAndTimesDoubleAndKeepBothEnds) {
  EXPECT_EQ(sizes.read_each("x", "1KiB..4KiB"), (Texts{"1024", "2048", "4096"}));
  EXPECT_EQ(sizes.read_each("x", "0..2MiB"), (Texts{"0", "1048576", "2097152"}));
  EXPECT_EQ(durations.read_each("x", "500ns-3us"), (Texts{"500ns", "1us", "2us", "3us"}));
}

TEST(Ranges, GiveOnlyValidValues) {
  const Scale words{Scale::Of::bytes, 4, 32, 4};
  EXPECT_EQ(words.read_each("x", "1..1000"), (Texts{"4", "8", "16", "32"}));
  EXPECT_EQ(words.read_each("x", "6..30"), (Texts{"8", "16", "28"}));
  for (const char* const text : {"5..7", "33..99", "0..3"})
    EXPECT_TRUE(refuses([&] { return words.read_each("x", text); }, "multiple of 4")) << text;
  EXPECT_EQ((Scale{Scale::Of::count, -2, 9}.read_each("x", "-3..-1")), (Texts{"-2", "-1"}));
}

}  // namespace
}  // namespace barrier_bench::internal
