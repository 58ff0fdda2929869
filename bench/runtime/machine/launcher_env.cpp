#include "runtime/machine/launcher_env.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <span>
#include <string_view>

#include "barrier_bench/error.hpp"

namespace barrier_bench::internal {
namespace {

/// The number that a variable begins with: Slurm writes "4(x2),3" for three hosts.
std::optional<int> variable(const char* name) {
  const char* const text = std::getenv(name);
  return text == nullptr ? std::nullopt : std::optional(std::atoi(text));
}

/// The values of these variables, joined into one text.
std::string values_of(std::initializer_list<const char*> names) {
  std::string values;
  for (const char* const name : names) {
    const char* const value = std::getenv(name);
    values += std::string(value == nullptr ? "" : value) + ";";
  }
  return values;
}

/// Hydra gives a job no name, but each host's ranks talk to one process, through a socket.
std::string name_of_hydras_job() {
  ucred peer{};
  socklen_t bytes = sizeof peer;
  if (getsockopt(variable("PMI_FD").value_or(-1), SOL_SOCKET, SO_PEERCRED, &peer, &bytes) != 0 ||
      peer.pid == 0)
    throw Error("its launcher is out of sight, as from a PID namespace of its own");
  return "process " + std::to_string(peer.pid);
}

/// Names a job by Slurm's step. A launcher that runs inside a step passes these variables on, and
/// they then name the wrong job.
std::string name_of_slurms_step() {
  if (variable("PMI_RANK") && variable("PMI_RANK") != variable("SLURM_PROCID"))
    throw Error("its launcher is not known, and Slurm's variables are of another step");
  return values_of(
      {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT", "SLURM_SRUN_COMM_PORT"});
}

/// A launcher's variables. It is recognized by its `sign`; it may lack the others.
struct LauncherVariables {
  const char* sign;
  const char* ranks;
  const char* rank;
  const char* ranks_on_host;
  const char* rank_on_host;
  std::string (*name_job)() = nullptr;
};

// Slurm comes after the mpiexecs, which start their helpers through srun inside a job.
constexpr auto mpiexecs = std::to_array<LauncherVariables>({
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
     [] { return values_of({"PMIX_NAMESPACE", "PMIX_SERVER_URI2", "OMPI_MCA_ess_base_jobid"}); }},
    // Hydra, with -pmi-port and without.
    {"PMI_ID", "PMI_SIZE", "PMI_ID", "MPI_LOCALNRANKS", "MPI_LOCALRANKID",
     [] { return values_of({"PMI_PORT"}); }},
    {"MPI_LOCALNRANKS", "PMI_SIZE", "PMI_RANK", "MPI_LOCALNRANKS", "MPI_LOCALRANKID",
     name_of_hydras_job},
    {"PALS_RANKID", "PMI_SIZE", "PALS_RANKID", "PALS_LOCAL_SIZE", "PALS_LOCAL_RANKID",
     [] { return values_of({"PALS_APID", "PALS_APINFO"}); }},
});
constexpr auto others = std::to_array<LauncherVariables>({
    {"PMI_SIZE", "PMI_SIZE", "PMI_RANK", "SLURM_STEP_TASKS_PER_NODE", "SLURM_LOCALID",
     name_of_slurms_step},
    {"SLURM_STEP_NUM_TASKS", "SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_STEP_TASKS_PER_NODE",
     "SLURM_LOCALID", name_of_slurms_step},
    {"PMIX_RANK", "", "PMIX_RANK", "", ""},
});

std::optional<LauncherEnv> recognize_launcher(std::span<const LauncherVariables> launchers) {
  for (const LauncherVariables& names : launchers) {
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
        .is_open_mpi = std::string_view(names.sign).starts_with("OMPI_"),
        .name_job = names.name_job};
  }
  return std::nullopt;
}

/// `srun --pty bash` leaves its variables to every command that is typed in that shell.
bool typed_in_slurms_shell() {
  return variable("SLURM_PTY_PORT") && variable("SLURM_TASK_PID") != getpid();
}

}  // namespace

bool has_more_ranks_than_cpus(const LauncherEnv& launcher) {
  return launcher.ranks_on_host > sysconf(_SC_NPROCESSORS_ONLN);
}

LauncherEnv read_launcher_env() {
  if (auto launcher = recognize_launcher(mpiexecs)) {
    // Where one mpiexec has started another, there is no telling whose variables are the newer.
    if (launcher->is_open_mpi && variable("MPI_LOCALNRANKS")) launcher->name_job = nullptr;
    // Hydra can also serve its ranks through PMIx, and then gives them no socket.
    if (launcher->name_job == name_of_hydras_job && !variable("PMI_FD"))
      launcher->name_job = nullptr;
    return *launcher;
  }
  return typed_in_slurms_shell() ? LauncherEnv()
                                 : recognize_launcher(others).value_or(LauncherEnv());
}

}  // namespace barrier_bench::internal
