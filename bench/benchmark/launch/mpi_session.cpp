#include "benchmark/launch/mpi_session.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "barrier_bench/error.hpp"
#include "benchmark/launch/terminal.hpp"
#include "benchmark/mpi_library/identity.hpp"
#include "build_info.hpp"
#include "runtime/execute/segment.hpp"
#include "runtime/machine/mpi.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

using namespace std::chrono_literals;

bool has_unread_bytes(int stream) {
  struct stat kind{};
  int bytes = 0;
  return fstat(stream, &kind) == 0 && S_ISFIFO(kind.st_mode) &&
         ioctl(stream, FIONREAD, &bytes) == 0 && bytes > 0;
}

/// Gives the launcher a few seconds to take what was printed. Hydra may drop what it reads after
/// an abort.
void wait_until_read() {
  for (int looks_left = 400; looks_left > 0; --looks_left) {
    if (!has_unread_bytes(STDOUT_FILENO) && !has_unread_bytes(STDERR_FILENO)) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

/// Throws the error for a launcher that does not go with this build's MPI library.
[[noreturn]] void refuse_launcher(std::string_view symptom) {
  throw Error(fmt::format(
      "{}. This build's launcher is {}. Another MPI library's will not do, and srun needs the "
      "right --mpi option. If you did use it, this MPI library is broken, as Ubuntu 24.04's MPICH "
      "package is: remove the build folder, and scripts/quickstart finds one that works",
      symptom, build_info::launcher));
}

/// Throws if Open MPI's launcher has started an MPICH program. Most wrong launchers show only after
/// MPI_Init, but under this one MPICH 5 aborts inside it.
void refuse_open_mpi_launching_mpich(const LauncherEnv& launcher) {
  const std::string library = normalized(library_version_text());
  if (launcher.is_open_mpi && library.starts_with("mpich") &&
      library.find("pmix") == std::string::npos) {
    refuse_launcher("Open MPI's launcher started this program, whose MPICH cannot talk to it");
  }
}

/// In a small /dev/shm, MPI_Init itself aborts or dies of SIGBUS.
void require_room_for_mpi_init(const LauncherEnv& launcher) {
  const std::size_t bytes =
      shared_memory_for_mpi_init(library_version_text(), launcher.ranks_on_host.value_or(1));
  if (const std::string lack = failure_of([&] { require_shared_memory(bytes); }); !lack.empty()) {
    const std::string message =
        lack + ". That need is an estimate; --skip-shm-check starts MPI all the same";
    if (!launcher.spans_hosts() || launcher.rank_on_host != 0) throw Error(message);
    // Other hosts may have room, and wait for this one. Hydra ends them only for a signal.
    print_error(fmt::format("on the host of rank {}, {}", launcher.rank, message));
    wait_until_read();
    std::raise(SIGTERM);
  }
  // The ranks cannot talk yet. Where room is tight, let all look before any takes its share.
  if (free_shared_memory() < 2 * bytes) std::this_thread::sleep_for(1s);
}

/// Throws if the drop-in is loaded, since it would replace the baseline.
void refuse_preload() {
  if (dlsym(RTLD_DEFAULT, "barrier_bench_preload_loaded") == nullptr) return;
  throw Error(
      "libbarrier_bench_preload.so is loaded, so the MPI_Barrier baseline would be false. Start it "
      "without barrier-run or LD_PRELOAD; `-a tuned` measures the same barrier");
}

}  // namespace

MpiSession::~MpiSession() {
  if (started_) MPI_Finalize();
}

void MpiSession::start_mpi(bool checks_dev_shm) {
  refuse_open_mpi_launching_mpich(launcher_);
  if (checks_dev_shm) require_room_for_mpi_init(launcher_);

  // MPI_THREAD_MULTIPLE would change the library's barrier.
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  started_ = true;
  make_ours(MPI_COMM_WORLD);

  if (size_of(MPI_COMM_WORLD) == 1 && launcher_.ranks > 1) {
    // If the launcher tells no sizes, only rank 1 can know that there are several processes, so it
    // prints.
    if (!launcher_.knows_ranks && !launcher_.ranks_on_host) --rank_;
    refuse_launcher(
        fmt::format("the launcher started {} processes{}, but each is a job of one rank, whose "
                    "barrier costs nothing",
                    launcher_.ranks, launcher_.knows_ranks ? "" : " or more"));
  }
  rank_ = rank_in(MPI_COMM_WORLD);
  together(refuse_preload);
}

void MpiSession::together(const std::function<void()>& step) const {
  if (started_) {
    internal::together(MPI_COMM_WORLD, step);
  } else {
    step();
  }
}

void MpiSession::require_same(const std::string& what,
                              const std::vector<std::string>& items) const {
  if (started_)
    internal::require_same(MPI_COMM_WORLD, what, fmt::format("{}", fmt::join(items, " ")));
}

void abort_launch() {
  wait_until_read();
  MPI_Abort(MPI_COMM_WORLD, 1);
  // MPICH's may return before the launcher has ended the ranks.
  std::_Exit(1);
}

void abort_launch_from(pthread_t main_thread) {
  std::signal(SIGUSR2, [](int) { abort_launch(); });
  pthread_kill(main_thread, SIGUSR2);
  // The signal may have found the main thread holding a lock that MPI_Abort needs.
  std::this_thread::sleep_for(8s);
  std::_Exit(1);
}

}  // namespace barrier_bench::internal
