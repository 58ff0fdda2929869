// What the launcher tells a process through its environment, which can be read before MPI starts.
#pragma once

#include <optional>
#include <string>

namespace barrier_bench::internal {

/// The defaults are those of a process that no launcher started.
struct LauncherEnv {
  bool is_launched = false;
  /// The size of the job. Where the launcher does not tell, this is the least that it can be.
  int ranks = 1;
  bool knows_ranks = true;
  int rank = 0;
  std::optional<int> ranks_on_host{};
  int rank_on_host = 0;
  bool is_open_mpi = false;
  /// Gives a name that all of this job's ranks on one host have, and no other living job, or throws
  /// Error. Null if the launcher gives none. Only variables that this launcher sets go into it.
  std::string (*name_job)() = nullptr;

  [[nodiscard]] bool may_have_other_ranks() const { return ranks > 1 || !knows_ranks; }
  [[nodiscard]] bool spans_hosts() const { return ranks_on_host.value_or(ranks) < ranks; }
};

LauncherEnv read_launcher_env();

/// Whether the launcher has put more ranks on this host than it has CPUs.
bool has_more_ranks_than_cpus(const LauncherEnv& launcher);

}  // namespace barrier_bench::internal
