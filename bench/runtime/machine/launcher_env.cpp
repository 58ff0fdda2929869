#include "runtime/machine/launcher_env.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <span>
#include <string_view>

namespace barrier_bench::internal {
namespace {

/// The number that a variable begins with: Slurm writes "4(x2),3" for three hosts.
std::optional<int> variable(const char* name) {
  const char* const text = std::getenv(name);
  return text == nullptr ? std::nullopt : std::optional(std::atoi(text));
}

/// A launcher's variables. It is recognized by its `sign`; it may lack the others.
struct Names {
  const char* sign;
  const char* ranks;
  const char* rank;
  const char* ranks_on_host;
  const char* rank_on_host;
};

// Slurm comes after the mpiexecs, which start their helpers through srun inside a job.
constexpr auto mpiexecs = std::to_array<Names>({
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
    // Hydra, with -pmi-port and without.
    {"PMI_ID", "PMI_SIZE", "PMI_ID", "MPI_LOCALNRANKS", "MPI_LOCALRANKID"},
    {"MPI_LOCALNRANKS", "PMI_SIZE", "PMI_RANK", "MPI_LOCALNRANKS", "MPI_LOCALRANKID"},
    {"PALS_RANKID", "PMI_SIZE", "PALS_RANKID", "PALS_LOCAL_SIZE", "PALS_LOCAL_RANKID"},
});
constexpr auto others = std::to_array<Names>({
    {"PMI_SIZE", "PMI_SIZE", "PMI_RANK", "SLURM_STEP_TASKS_PER_NODE", "SLURM_LOCALID"},
    {"SLURM_STEP_NUM_TASKS", "SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_TASKS_PER_NODE",
     "SLURM_LOCALID"},
    {"PMIX_RANK", "", "PMIX_RANK", "", ""},
});

std::optional<LauncherEnv> recognize_launcher(std::span<const Names> launchers) {
  for (const Names& names : launchers) {
    if (!variable(names.sign)) continue;
    const int rank = variable(names.rank).value_or(0);
    const std::optional<int> on_host = variable(names.ranks_on_host);
    return LauncherEnv{
        .is_launched = true,
        .ranks = variable(names.ranks).value_or(std::max(rank + 1, on_host.value_or(1))),
        .knows_ranks = variable(names.ranks).has_value(),
        .rank = rank,
        .ranks_on_host = on_host,
        .rank_on_host = variable(names.rank_on_host).value_or(rank),
        .is_open_mpis = std::string_view(names.sign).starts_with("OMPI_")};
  }
  return std::nullopt;
}

/// `srun --pty bash` leaves its variables to every command that is typed in that shell.
bool typed_in_slurms_shell() {
  return variable("SLURM_PTY_PORT") && variable("SLURM_TASK_PID") != getpid();
}

/// Hydra gives a job no name, but each host's ranks talk to one process, through a socket.
std::string process_behind(int socket) {
  ucred peer{};
  socklen_t bytes = sizeof peer;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) != 0 || peer.pid == 0) return {};
  // Its time of birth too, since process numbers are used again.
  constexpr int field_of_birth = 22;
  std::ifstream status("/proc/" + std::to_string(peer.pid) + "/stat");
  std::string birth;
  for (int field = 0; field < field_of_birth; ++field) status >> birth;
  return std::to_string(peer.pid) + "@" + birth;
}

}  // namespace

std::string name_of_job() {
  const auto both = [](const char* one, const char* other) {
    const char* const second = std::getenv(other);
    return std::string(std::getenv(one)) + "." + (second == nullptr ? "" : second);
  };
  if (variable("PMIX_NAMESPACE")) return both("PMIX_NAMESPACE", "PMIX_SERVER_URI2");
  if (variable("MPI_LOCALNRANKS") && variable("PMI_FD")) return process_behind(*variable("PMI_FD"));
  if (variable("PMI_PORT")) return both("PMI_PORT", "PMI_JOBID");
  if (variable("PALS_APID")) return both("PALS_APID", "PALS_APINFO");
  return variable("SLURM_STEP_ID") ? both("SLURM_STEP_ID", "SLURM_JOB_ID") : "";
}

LauncherEnv read_launcher_env() {
  if (const auto launcher = recognize_launcher(mpiexecs)) return *launcher;
  return typed_in_slurms_shell() ? LauncherEnv()
                                 : recognize_launcher(others).value_or(LauncherEnv());
}

}  // namespace barrier_bench::internal
