#include "runtime/tuning/tuning_file.hpp"

#include "support.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

class Entries : public testing::Test {
 protected:
  /// So many ranks, each `step` CPUs after the one before.
  [[nodiscard]] TuningKey key(int ranks, int step = 1, Wait wait = Wait::adaptive) const {
    std::vector<int> cpus = first_ranks(ranks);
    for (int& cpu : cpus) cpu = cpu * step % 128;
    return TuningKey::of(pinned_to(&topology, cpus), wait);
  }

  Topology topology = Topology::from_synthetic("pack:2 l3:8 core:8 pu:1");
  TuningFile file{"",
                  {},
                  {{key(2), "pair"},
                   {key(8), "one-l3"},
                   {key(8, 16), "spread"},
                   {key(8, 1, Wait::nap), "napping"},
                   {key(128), "all"}}};
};

TEST_F(Entries, AreTakenByRanksSpreadAndWait) {
  EXPECT_EQ(file.barriers_for(key(7)), (Names{"one-l3", "napping", "spread"}));
  EXPECT_EQ(file.barriers_for(key(7, 16)).front(), "spread");
  EXPECT_EQ(file.barriers_for(key(8, 1, Wait::nap)).front(), "napping");
  EXPECT_EQ(file.barriers_for(key(96)), Names{"all"});
}

TEST_F(Entries, SayNothingOfFarMoreOrFarFewerRanks) {
  EXPECT_EQ(file.barriers_for(key(32)), Names{});
  EXPECT_EQ(file.barriers_for(key(3)), Names{"pair"});
}

TEST(TuningFiles, TellArmProcessorsApartAndStillServeOneThatHadNoName) {
  const auto fault = [](const std::string& stored, const std::string& here) {
    return failure_of([&] { TuningFile{"", {stored, "", ""}}.require_for({here, "", ""}); });
  };
  EXPECT_TRUE(mentions(fault("aarch64 Neoverse N1", "aarch64 Neoverse V2"), "another processor"));
  EXPECT_EQ(fault("unknown processor", "aarch64 Neoverse V2"), "");
  EXPECT_TRUE(mentions(fault("unknown processor", "AMD EPYC"), "another processor"));
}

}  // namespace
}  // namespace barrier_bench::internal
