// The warnings that can be given before anything is measured.
#include "benchmark/analysis/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace barrier_bench::internal {
namespace {

/// Names the first mask that is too small for its ranks. Only this host's masks are known.
std::string describe_crowd(const TeamSet& team_set, const Machine& machine) {
  const bool by_launcher =
      team_set.placement == Placement::inside_masks || team_set.placement == Placement::launcher;
  std::vector<CpuSet> masks;
  for (const auto& [rank, mask] : machine.masks) {
    if (rank < team_set.size()) masks.push_back(by_launcher ? mask : CpuSet{team_set.cpus[rank]});
  }
  std::vector<CpuSet> crowd;
  for (const int index : crowded_ranks(masks)) crowd.push_back(masks[index]);
  if (crowd.empty()) {
    return fmt::format("rank {} has to share a CPU",
                       std::ranges::find_if(team_set.seats, &Seat::shares_cpu)->rank);
  }
  const std::vector<CpuSet>& shown = by_launcher ? crowd : masks;
  const CpuSet cpus = union_of(shown);
  return fmt::format("{} ranks have to share {} ({})", shown.size(),
                     counted(std::ssize(cpus), "CPU"), format_cpus(cpus));
}

/// Warns if the CPUs that the ranks are placed on will distort their times.
void warn_of_placement(Warnings& warnings, const Machine& machine, const Plan& plan) {
  warn_of_team_sets(
      warnings, plan, "oversubscribed", &Seating::oversubscribed, [&](const TeamSet& at) {
        return describe_crowd(at, machine) +
               ", so their times show the scheduler and not the barrier. Start fewer ranks, "
               "or check taskset, the CPU set and the launcher's binding";
      });
  warn_of_team_sets(
      warnings, plan, "mixed-core-kinds", &TeamSet::mixes_core_kinds, [](const Seating& at) {
        return fmt::format(
            "CPUs {} are on both performance and efficiency cores, and the slowest sets the pace. "
            "Pick one kind with --core-kind",
            format_cpus(union_of({at.cpus})));
      });
  const auto away = [&](const TeamSet& at) {
    return intersection(at.ranks, machine.placed.at(at.placement).away_from_home);
  };
  warn_of_team_sets(
      warnings, plan, "remote-pages", [&](const TeamSet& at) { return !away(at).empty(); },
      [&](const TeamSet& at) {
        return fmt::format(
            "under {}, {} left the NUMA node on which MPI was started. The pages stay there, "
            "which slows MPI_Barrier and the other cases over mpi. Give each placement a launch of "
            "its own, and do not let the launcher bind the ranks",
            to_string(at.placement), name_ranks(away(at)));
      });
  if (!machine.false_topology_from.empty()) {
    warnings.push_back(
        {"false-topology",
         fmt::format(
             "{0} does not describe this machine, so placements and the recorded topology "
             "are not what was timed. Unset {0}; `explain --topology` is for other machines",
             machine.false_topology_from)});
  }
  if (const std::set<int>& ranks = machine.misplaced_ranks; !ranks.empty()) {
    warnings.push_back(
        {"binding-failed",
         fmt::format(
             "{} could not be bound, and may move or share a CPU. The "
             "system forbids it or hwloc has a false topology; let the launcher bind the ranks, "
             "and use --placement launcher",
             name_ranks({ranks.begin(), ranks.end()}))});
  }
}

Warnings environment_warnings(const Environment& environment) {
  constexpr double slow_timer_ns = 250;
  Warnings warnings;
  if (environment.launched_ranks == 1) {
    warnings.push_back(
        {"one-rank", fmt::format("one rank has nobody to wait for, so this shows "
                                 "only the cost of a call. Try: {} -n 2 barrier-bench",
                                 environment.launcher)});
  }
  if (environment.nodes > environment.hosts) {
    warnings.push_back(
        {"no-shared-memory",
         fmt::format("MPI sees {} nodes on {} host(s), so its own barrier does not use their "
                     "shared memory, and is a slower baseline than it could be. "
                     "Unset MPIR_CVAR_NOLOCAL and MPIR_CVAR_NUM_CLIQUES, or use an MPI that is "
                     "built with shared memory (MPICH: --with-ch4-shmmods=posix)",
                     environment.nodes, environment.hosts)});
  }
  if (!environment.interceptor.empty()) {
    warnings.push_back(
        {"intercepted",
         fmt::format("MPI_Barrier passes through {}, probably a profiler, whose cost "
                     "counts as the library's. Take it out of LD_PRELOAD, or unload its module",
                     environment.interceptor)});
  }
  if (environment.cpu_quota) {
    warnings.push_back(
        {"cpu-quota",
         fmt::format("a control group limits this job's CPU time to {:.0f}% of one CPU, and stops "
                     "all ranks when that is used up. Allow 100% for each rank, or use a CPU set "
                     "instead (in a container: --cpuset-cpus)",
                     100 * *environment.cpu_quota)});
  }
  if (!environment.optimized) {
    warnings.push_back({"debug-build",
                        "this build is not optimized, so its barriers are slower than they should "
                        "be. Configure it with --buildtype=release"});
  }
  if (!environment.sanitizers.empty()) {
    warnings.push_back(
        {"sanitizer-build", fmt::format("this build has sanitizers ({}), which slow its barriers "
                                        "and not the library's. Build without them to measure",
                                        environment.sanitizers)});
  }
  if (environment.timer_cost_ns > slow_timer_ns) {
    warnings.push_back(
        {"slow-clock", fmt::format("reading the clock takes {:.0f} ns with the clock source '{}', "
                                   "which distorts per-call, late and random. Switch the kernel's "
                                   "clock source to tsc, or use back-to-back",
                                   environment.timer_cost_ns, environment.clock_source)});
  }
  return warnings;
}

}  // namespace

/// Adds one warning for all the cases of the affected team sets, worded for the first of them.
void warn_of_team_sets(Warnings& warnings, const Plan& plan, const std::string& code,
                       const std::function<bool(const TeamSet&)>& affected,
                       const std::function<std::string(const TeamSet&)>& message) {
  const auto first = std::ranges::find_if(plan.team_sets, affected);
  if (first == plan.team_sets.end()) return;
  Warning& warning = warnings.emplace_back(Warning{code, message(*first)});
  for (const Case& planned : plan.cases) {
    if (affected(plan.team_set_of(planned))) warning.cases.push_back(planned.name);
  }
}

Warnings warnings_before(const Environment& environment, const Machine& machine, const Plan& plan) {
  Warnings warnings = environment_warnings(environment);
  warn_of_placement(warnings, machine, plan);
  return warnings;
}

}  // namespace barrier_bench::internal
