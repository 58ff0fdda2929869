// Which CPU each rank gets.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "benchmark/plan/core_kinds.hpp"

namespace barrier_bench::internal {

enum class Placement {
  automatic,
  compact,
  spread,
  smt,
  launcher,
  /// What `automatic` makes of a launcher's binding: each rank is pinned inside its mask.
  inside_masks,
};
/// The names of the placements that a user can ask for.
inline constexpr std::array placement_names{"auto", "compact", "spread", "smt", "launcher"};

inline std::string_view to_string(Placement placement) {
  if (placement == Placement::inside_masks) placement = Placement::launcher;
  return placement_names.at(static_cast<std::size_t>(placement));
}

/// --cpus and --core-kind.
struct CpuFilter {
  std::optional<CpuSet> cpus{};
  std::optional<CoreKind> kind{};
};

/// What `filter` leaves of `given`. Throws Error if it asks for anything else.
CpuSet usable_cpus(const Topology& topology, const CpuSet& given, const CpuFilter& filter);

/// How many cores have one of the `usable` CPUs.
int count_cores(const Topology& topology, const CpuSet& usable);

/// The CPUs of a host's first `ranks` ranks. Once all of `usable` are taken, ranks start over, so a
/// rank's CPU does not depend on how many ranks there are.
std::vector<int> cpus_for(const Topology& topology, const CpuSet& usable, Placement placement,
                          int ranks);

/// For each rank of a host, a CPU inside its mask: on a core of its own as far as the masks allow,
/// and inside its `home` if there is room.
std::vector<int> cpus_inside(const Topology& topology, const std::vector<CpuSet>& masks,
                             const std::vector<CpuSet>& homes);

}  // namespace barrier_bench::internal
