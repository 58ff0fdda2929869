// Which CPU each rank gets.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/topology.hpp"

namespace barrier_bench {

enum class Placement { automatic, compact, spread, smt, launcher };

std::vector<Placement> parse_placements(std::string_view list);
std::string_view to_string(Placement placement);

/// What --cpus and --core-kind leave of `given`. Throws Error if they ask for anything else.
CpuSet usable_cpus(const Topology& topology, const CpuSet& given,
                   const std::optional<std::string>& cpus,
                   const std::optional<std::string>& core_kind);

/// All of `usable`, in the order in which ranks take them; further ranks start over. A rank's CPU
/// therefore does not depend on how many ranks there are.
std::vector<int> cpu_order(const Topology& topology, const CpuSet& usable, Placement placement);

/// Whether `cpus` has both performance and efficiency cores.
bool mixes_core_kinds(const Topology& topology, const std::vector<int>& cpus);

}  // namespace barrier_bench
