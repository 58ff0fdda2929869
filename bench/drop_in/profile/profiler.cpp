// The start and the end of a profile.
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>

#include "drop_in/profile/profile_file.hpp"
#include "drop_in/profile/recorder.hpp"
#include "drop_in/report.hpp"
#include "drop_in/settings.hpp"
#include "support/registry.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

/// Neither the recorder nor the file is ever destroyed, since barriers may come during exit.
Recorder* recorder = nullptr;
/// Only rank 0 has the file.
ProfileFile* file = nullptr;

void open_file(const Communicators& job) {
  file =
      new ProfileFile({.program = program_invocation_short_name,
                       .algorithm = settings().wanted ? settings().wanted->name() : "mpi-barrier",
                       .ranks = size_of(job.all()),
                       .nodes = job.nodes(),
                       .naps = settings().wait == Wait::nap},
                      [] { return recorder->so_far(); });
  std::filesystem::path path = std::filesystem::absolute(settings().profile);
  MPI_Comm parent = MPI_COMM_NULL;
  if (has_world()) MPI_Comm_get_parent(&parent);
  if (parent != MPI_COMM_NULL)
    path.replace_extension(fmt::format(".spawned-{}{}", getpid(), path.extension().string()));
  file->start_saving(path);
}

void warn_of(const std::string& failure, std::string_view consequence) {
  if (!failure.empty()) say(fmt::format("warning: {}. {}", failure, consequence));
}

/// Collective. Starts recording, and returns the clock to stamp calls with, or nothing on failure.
std::optional<Ticks> start(const Communicators& job) {
  const std::string differing =
      failure_of([&] { require_same(job.all(), "files for the profile", settings().profile); });
  const std::string failure = failure_of([&] {
    if (recorder != nullptr) throw Error("the profile ended with the program's last session");
    recorder = new Recorder(job);
  });
  if (job.rank() == 0) {
    warn_of(differing, "Only the first is written");
    warn_of(failure, "No barrier is recorded from here on");
    if (failure.empty())
      warn_of(failure_of([&] { open_file(job); }), "The profile will only be summed up here");
  }
  return failure.empty() ? std::optional(recorder->ticks()) : std::nullopt;
}

/// Gathers the last calls and writes the profile. A failure only warns, so that the program goes
/// on.
void finish() {
  const std::string failure = failure_of([] {
    if (file != nullptr) file->stop_saving();
    recorder->finish();
    if (file != nullptr) file->finish();
  });
  warn_of(failure, "There is no whole profile");
}

const Register<Profiler> profiler_registration({
    .start = start,
    .observe = [](MPI_Comm communicator) { return recorder->observe(communicator); },
    .control = [](int level) { recorder->control(level); },
    .finish = finish,
});

}  // namespace
}  // namespace barrier_bench::internal::drop_in
