// What the launcher tells a process through its environment, which can be read before MPI starts.
#pragma once

#include <optional>
#include <string>

namespace barrier_bench::internal {

/// The defaults are those of a process that no launcher started.
struct LauncherEnv {
  bool is_launched = false;
  /// Some launchers do not tell how many they started, and then this is the least that it can be.
  int ranks = 1;
  bool knows_ranks = true;
  int rank = 0;
  std::optional<int> ranks_on_host{};
  int rank_on_host = 0;
  bool is_open_mpis = false;

  [[nodiscard]] bool may_have_company() const { return ranks > 1 || !knows_ranks; }
  [[nodiscard]] bool spans_hosts() const { return ranks_on_host.value_or(ranks) < ranks; }
};

LauncherEnv read_launcher_env();

/// The same for all of a job's ranks on one host, and for no other job. Empty if there is no
/// telling.
std::string name_of_job();

}  // namespace barrier_bench::internal
