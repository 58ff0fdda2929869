#include "launch.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstdlib>
#include <thread>

#include "barrier_bench/error.hpp"
#include "build_info.hpp"
#include "library/identity.hpp"
#include "runtime/mpi.hpp"
#include "runtime/segment.hpp"
#include "runtime/text.hpp"

namespace barrier_bench {
namespace {

struct LauncherVariables {
  const char* size;
  const char* rank;
  const char* ranks_on_host;
};

// Slurm comes last, since an mpiexec inside a job starts its helpers through srun.
constexpr std::array<LauncherVariables, 3> launchers{
    {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"},
     {"PMI_SIZE", "PMI_RANK", "MPI_LOCALNRANKS"},
     {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID", "SLURM_NTASKS_PER_NODE"}}};

int from_launcher(const char* LauncherVariables::* variable, int otherwise) {
  for (const LauncherVariables& launcher : launchers) {
    const char* const text = std::getenv(launcher.*variable);
    if (text != nullptr && std::getenv(launcher.size) != nullptr) {
      return static_cast<int>(to_integer(text).value_or(otherwise));
    }
  }
  return otherwise;
}

[[noreturn]] void refuse_launcher(std::string_view symptom) {
  throw Error(fmt::format(
      "{}. The launcher belongs to another MPI library, or srun lacks the right --mpi option. This "
      "build's launcher is {}",
      symptom, build_info::launcher));
}

/// Most wrong launchers show only after MPI_Init, but under this one MPICH 5 aborts inside it.
void refuse_open_mpi_launching_mpich() {
  const std::string library = normalized(library_version_text());
  if (std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr && library.starts_with("mpich") &&
      library.find("pmix") == std::string::npos) {
    refuse_launcher("Open MPI's launcher started this program, whose MPICH cannot talk to it");
  }
}

/// In a small /dev/shm, MPI_Init itself aborts or dies of SIGBUS.
void require_room_for_mpi_init() {
  constexpr std::size_t bytes_per_rank = 4'500'000;  // UCX takes 4.3 MB.
  const auto ranks = static_cast<std::size_t>(from_launcher(&LauncherVariables::ranks_on_host, 1));
  require_shared_memory(ranks * bytes_per_rank);
  // The ranks cannot talk yet. Where room is tight, let all of them look before any takes its
  // share.
  if (free_shared_memory() < 2 * ranks * bytes_per_rank)
    std::this_thread::sleep_for(std::chrono::seconds(1));
}

void refuse_preload() {
  if (dlsym(RTLD_DEFAULT, "barrier_bench_preload_loaded") == nullptr) return;
  throw Error(
      "libbarrier_bench_preload.so is loaded, so the MPI_Barrier baseline would be false. Take it "
      "out of LD_PRELOAD; `-a tuned` measures the same barrier");
}

}  // namespace

int launched_ranks() { return from_launcher(&LauncherVariables::size, 1); }

Launch::Launch() : rank_(from_launcher(&LauncherVariables::rank, 0)) {}

Launch::~Launch() {
  if (started_) MPI_Finalize();
}

void Launch::start_mpi() {
  if (started_) return;
  refuse_open_mpi_launching_mpich();
  require_room_for_mpi_init();

  // Not MULTIPLE, which changes the library's barrier.
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  started_ = true;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);

  if (size_of(MPI_COMM_WORLD) == 1 && launched_ranks() > 1) {
    refuse_launcher(
        fmt::format("the launcher started {} processes, but each is a job of one rank, whose "
                    "barrier costs nothing",
                    launched_ranks()));
  }
  rank_ = rank_in(MPI_COMM_WORLD);
  together(refuse_preload);
}

void Launch::together(const std::function<void()>& step) const {
  if (started_) {
    barrier_bench::together(MPI_COMM_WORLD, step);
  } else {
    step();
  }
}

void Launch::require_same(const std::string& what, const std::vector<std::string>& items) const {
  if (!started_) return;
  const std::vector<std::string> all =
      all_gather(MPI_COMM_WORLD, fmt::format("{}", fmt::join(items, " ")));
  for (std::size_t rank = 1; rank < all.size(); ++rank) {
    if (all[rank] == all.front()) continue;
    throw Error(fmt::format(
        "ranks 0 and {} have different {}: '{:.200}' and '{:.200}'. Give all ranks the same", rank,
        what, all.front(), all[rank]));
  }
}

void abort_launch() {
  MPI_Abort(MPI_COMM_WORLD, 1);
  std::_Exit(1);
}

}  // namespace barrier_bench
