#include "benchmark/commands/scenes.hpp"

#include <fmt/format.h>

#include <numeric>

#include "runtime/limits.hpp"

namespace barrier_bench::internal {
namespace {

/// The placement that `explain` uses, since it launches no ranks.
Placement without_launcher(Placement placement) {
  if (placement == Placement::launcher) {
    throw Error("explain has no launcher to place ranks; choose from: compact, spread, smt");
  }
  return placement == Placement::automatic ? Placement::compact : placement;
}

/// The machine on which `explain` imagines the ranks, which need not be this one.
struct ExplainedMachine {
  Topology topology;
  CpuSet cpus;
  /// Whether the CPUs are taken as one level. `topology` is then a dummy, since hwloc is slow to
  /// build a wide one.
  bool flat = false;

  [[nodiscard]] Seating place(const CpuSet& usable, Placement placement, int ranks) const {
    if (!flat) return pinned_to(&topology, cpus_for(topology, usable, placement, ranks));
    std::vector<int> in_turn = first_ranks(ranks);
    for (int& cpu : in_turn) cpu = usable[cpu % usable.size()];
    return pinned_to(nullptr, in_turn);
  }

  [[nodiscard]] std::string summary() const {
    if (!flat) return topology.summary();
    return fmt::format("{} of another machine; --topology would give their levels",
                       counted(std::ssize(cpus), "CPU"));
  }
};

/// The machine of --topology, or else that of the map, or else this one.
ExplainedMachine machine_for(const Request& request) {
  if (request.topology) return {*request.topology, request.topology->cpus()};
  const Topology here = Topology::of_this_machine();
  const std::optional<LatencyFile>& map = request.latencies;
  const int size = to_cpus(hwloc_topology_get_complete_cpuset(here.get())).back() + 1;
  if (!map || (!map->topology && map->core_to_core.size() == size)) return {here, here.binding()};
  const int highest = map->core_to_core.size() - 1;
  CpuSet mapped = first_ranks(highest + 1);
  std::erase_if(mapped, [&, all = mapped](int cpu) {
    return std::ranges::none_of(all, [&](int other) { return map->core_to_core.has(cpu, other); });
  });
  if (map->topology) return {*map->topology, mapped};
  return {Topology::from_synthetic("pu:1"), mapped, /*flat=*/true};
}

std::string describe_source_of_latencies(const LatencyMap& map) {
  if (map.message.size() > 0) return "Measured latencies of cache lines and messages.";
  return fmt::format(
      "Cache lines only, so a message is taken as {:g} ns + {:g} times their latency.",
      usual_message_ns(0), usual_message_ns(1) - usual_message_ns(0));
}

}  // namespace

std::vector<Scene> list_scenes(const Request& request, std::size_t algorithms) {
  constexpr std::size_t most_ranks_in_all = 1'000'000;
  const ExplainedMachine machine = machine_for(request);
  const Topology& topology = machine.topology;
  const CpuSet usable = usable_cpus(topology, machine.cpus, request.cpu_filter);
  const std::vector<Placement>& placements = request.axes.placements;
  const std::vector<int> counts = request.axes.rank_counts(
      1, static_cast<int>(usable.size()), most_ranks, fmt::format("the limit is {}", most_ranks));
  if (counts.empty()) throw Error("--ranks pow2 starts at 2 ranks, but the machine has one CPU");
  if (std::accumulate(counts.begin(), counts.end(), std::size_t{0}) * algorithms *
          placements.size() >
      most_ranks_in_all) {
    throw Error(fmt::format("that is more than the limit of {} ranks over all explanations",
                            most_ranks_in_all));
  }

  const std::optional<LatencyFile>& map = request.latencies;
  std::map<Placement, Seating> placed;
  for (const Placement placement : placements) {
    placed.emplace(placement,
                   machine.place(usable, without_launcher(placement), std::ranges::max(counts)));
    if (map) require_in_map(*map, placed.at(placement).cpus);
  }
  std::vector<Scene> scenes;
  for (const int ranks : counts) {
    for (const Placement placement : placements) {
      Scene& scene = scenes.emplace_back(
          Scene{form_teams(topology, placed.at(placement), without_launcher(placement), ranks),
                machine.summary()});
      scene.processor = topology.processor();
      if (!machine.flat) scene.boundaries = boundaries_of(topology, scene.cpus);
      if (map)
        scene.latencies = describe_source_of_latencies(*map) +
                          (machine.flat ? " The CPUs are taken as one flat level." : "");
    }
  }
  return scenes;
}

}  // namespace barrier_bench::internal
