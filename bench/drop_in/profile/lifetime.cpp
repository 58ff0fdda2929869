// When a profile starts and ends: with MPI_Init and MPI_Finalize, or with a program's sessions.
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <future>

#include "drop_in/agreement.hpp"
#include "drop_in/core.h"
#include "drop_in/profile/recorder.hpp"
#include "drop_in/report.hpp"
#include "drop_in/settings.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

/// Never destroyed, like all that a barrier in a static destructor may use.
struct Profiling {
  std::mutex mutex;
  std::optional<Recorder> recorder;
  /// On rank 0, unless it cannot be written.
  std::filesystem::path file;
  bool world_runs = false;
  int sessions = 0;
  /// Only if a session started the profile.
  std::function<void()> end_own_session;
  bool over = false;
}& profiling = *new Profiling;

#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
Communicator job_from_own_session() {
  // The others need not be near, so a long wait is no proof that they lack the profile.
  std::promise<void> joined;
  const std::jthread reminder([all_there = joined.get_future()] {
    if (all_there.wait_for(std::chrono::seconds(25)) == std::future_status::ready) return;
    say("warning: under --profile the first MPI_Session_init waits for all ranks, and never ends "
        "unless all have the drop-in and that setting. Still waiting");
  });
  MPI_Session session = MPI_SESSION_NULL;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm job = MPI_COMM_NULL;
  // PMPI is past the shim, which would tell us of our own session.
  PMPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "barrier-bench", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &job);
  MPI_Group_free(&group);
  joined.set_value();
  profiling.end_own_session = [session]() mutable { PMPI_Session_finalize(&session); };
  return Communicator::adopt(job);
}
#else
Communicator job_from_own_session() { throw Error("the drop-in was built without MPI's sessions"); }
#endif

Communicator job_from_world() {
  agree(MPI_COMM_WORLD, /*willing=*/true);  // For its time-out.
  return Communicator::split(MPI_COMM_WORLD, 0);
}

void choose_file() {
  std::filesystem::path file = std::filesystem::absolute(settings().profile);
  MPI_Comm parent = MPI_COMM_NULL;
  if (has_world()) MPI_Comm_get_parent(&parent);
  if (parent != MPI_COMM_NULL)
    file.replace_extension(fmt::format(".spawned-{}{}", getpid(), file.extension().string()));
  require_writable(file);
  profiling.file = file;
}

void warn_of(const std::string& failure, std::string_view consequence) {
  if (!failure.empty()) say(fmt::format("warning: {}. {}", failure, consequence));
}

void start(Communicator (*make_job)()) {
  if (profiling.recorder || profiling.over) return;
  bool speaks = true;
  const std::string failure = failure_of([&] {
    Communicator job = make_job();
    speaks = rank_in(job.get()) == 0;
    if (speaks) warn_of(failure_of(choose_file), "The profile will only be summed up here");
    profiling.recorder.emplace(std::move(job));
  });
  if (speaks) warn_of(failure, "There will be no profile");
  profiling.over = !failure.empty();
  const auto observe = [](MPI_Comm communicator) {
    return profiling.recorder ? profiling.recorder->observe(communicator) : nullptr;
  };
  observe_with(observe, profiling.recorder ? profiling.recorder->ticks() : Ticks::nanoseconds);
}

void write_and_sum_up(Profile profile) {
  profile.program = program_invocation_short_name;
  profile.algorithm = settings().wanted ? settings().wanted->name() : "mpi-barrier";
  const std::string failure = failure_of([&] {
    if (!profiling.file.empty()) write_whole(profiling.file, profile.json());
  });
  for (const std::string& line : profile.summary()) say(line);
  warn_of(failure, "The lines above are all of the profile");
  if (failure.empty() && !profiling.file.empty())
    say(fmt::format("wrote {}, which barrier-plot draws", profiling.file.string()));
}

/// A profile that began with the world cannot outlast it.
void end_if_mpi_does() {
  if (profiling.world_runs || (profiling.end_own_session && profiling.sessions > 0)) return;
  if (!std::exchange(profiling.over, true) && profiling.recorder) {
    const std::string failure = failure_of([] {
      if (auto profile = profiling.recorder->finish()) write_and_sum_up(std::move(*profile));
    });
    warn_of(failure, "There is no profile");
  }
  if (profiling.end_own_session) std::exchange(profiling.end_own_session, nullptr)();
}

/// MPI_Finalize runs these callbacks in reverse order, so ours comes after all of the program's.
void watch_for_finalize() {
  const auto finalizing = [](MPI_Comm, int, void*, void*) {
    const std::lock_guard lock(profiling.mutex);
    profiling.world_runs = false;
    end_if_mpi_does();
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finalizing, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
}

}  // namespace

/// A Fortran binding that calls the C function makes each event come twice.
extern "C" void barrier_bench_profile_hears(MpiEvent event) {
  const std::lock_guard lock(profiling.mutex);
  if (event == session_started) {
    ++profiling.sessions;
    start(job_from_own_session);
  } else if (event == session_ended) {
    --profiling.sessions;
    end_if_mpi_does();
  } else if (has_world() && !std::exchange(profiling.world_runs, true)) {
    watch_for_finalize();
    if (profiling.over) say("warning: the profile ended with the program's last session");
    start(job_from_world);
  }
}

}  // namespace barrier_bench::internal::drop_in
