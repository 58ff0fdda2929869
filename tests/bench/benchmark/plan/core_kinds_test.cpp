#include "benchmark/cli/topology_source.hpp"
#include "benchmark/plan/team_set.hpp"
#include "support.hpp"

namespace barrier_bench::internal {
namespace {

/// Kinds of four CPUs each, the slowest first, with these values of `key`.
Topology with_kinds(std::string key, std::vector<std::string> values) {
  Topology topology = load_topology(std::to_string(4 * values.size()));
  for (int kind = 0; kind < std::ssize(values); ++kind) {
    hwloc_info_s fact{key.data(), values[kind].data()};
    const Bitmap cpus = to_bitmap({4 * kind, 4 * kind + 1, 4 * kind + 2, 4 * kind + 3});
    hwloc_cpukinds_register(topology.get(), cpus.get(), kind, 1, &fact, 0);
  }
  return topology;
}

std::string efficient(const std::string& key, const std::vector<std::string>& values) {
  return format_cpus(efficiency_cpus(with_kinds(key, values)));
}

bool mixes_core_kinds(const Topology& topology, const std::vector<int>& cpus) {
  const Seating all = pinned_to(&topology, cpus);
  return form_teams(topology, all, Placement::compact, all.size()).mixes_core_kinds;
}

TEST(CoreKinds, AreFilteredAndTheirMixingIsNoticed) {
  const Topology plain = load_topology("core:4 pu:1");
  EXPECT_EQ(usable_cpus(plain, plain.cpus(), {.kind = CoreKind::performance}).size(), 4);
  EXPECT_TRUE(
      refuses([&] { usable_cpus(plain, plain.cpus(), {.kind = CoreKind::efficiency}); }, "none"));

  const Topology hybrid = with_kinds("Unknown", {"a", "b"});
  EXPECT_EQ(format_cpus(usable_cpus(hybrid, hybrid.cpus(), {.kind = CoreKind::efficiency})), "0-3");
  EXPECT_EQ(
      format_cpus(usable_cpus(hybrid, hybrid.cpus(), {CpuSet{2, 3, 4, 5}, CoreKind::performance})),
      "4-5");
  EXPECT_TRUE(mixes_core_kinds(hybrid, {0, 4}));
  EXPECT_FALSE(mixes_core_kinds(hybrid, {1, 0}));
}

TEST(CoreKinds, GoByTheMakersLabel) {
  EXPECT_EQ(efficient("CoreType", {"IntelLowPower", "IntelAtom", "IntelCore", "IntelCore"}), "0-7");
  EXPECT_EQ(efficient("CoreType", {"AMDEfficiency", "AMDPerformance"}), "0-3");
  EXPECT_EQ(efficient("CoreType", {"IntelCore", "IntelCore"}), "");
}

TEST(CoreKinds, WithoutALabelPartAtTheWidestGapInSpeed) {
  EXPECT_EQ(efficient("LinuxCapacity", {"718", "731", "997", "1017", "1024"}), "0-7");
  EXPECT_EQ(efficient("LinuxCapacity", {"280", "855", "1024"}), "0-3");
  EXPECT_EQ(efficient("FrequencyMaxMHz", {"4800", "4900", "5100"}), "");
}

}  // namespace
}  // namespace barrier_bench::internal
