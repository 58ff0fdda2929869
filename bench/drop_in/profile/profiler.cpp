// The start and the end of a profile: its file, and its last words.
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>

#include "drop_in/profile/recorder.hpp"
#include "drop_in/report.hpp"
#include "drop_in/settings.hpp"
#include "support/files.hpp"
#include "support/registry.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

/// Neither is ever destroyed.
Recorder* recorder = nullptr;
/// On rank 0, unless it cannot be written.
std::filesystem::path& file = never_destroyed(std::filesystem::path());

void choose_file() {
  std::filesystem::path wanted = std::filesystem::absolute(settings().profile);
  MPI_Comm parent = MPI_COMM_NULL;
  if (has_world()) MPI_Comm_get_parent(&parent);
  if (parent != MPI_COMM_NULL)
    wanted.replace_extension(fmt::format(".spawned-{}{}", getpid(), wanted.extension().string()));
  require_writable(wanted);
  file = wanted;
}

void warn_of(const std::string& failure, std::string_view consequence) {
  if (!failure.empty()) say(fmt::format("warning: {}. {}", failure, consequence));
}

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
      warn_of(failure_of(choose_file), "The profile will only be summed up here");
  }
  return failure.empty() ? std::optional(recorder->ticks()) : std::nullopt;
}

void write_and_sum_up(Profile profile) {
  profile.program = program_invocation_short_name;
  profile.algorithm = settings().wanted ? settings().wanted->name() : "mpi-barrier";
  const std::string failure = failure_of([&] {
    if (!file.empty()) write_whole(file, profile.json());
  });
  for (const std::string& line : profile.summary()) say(line);
  warn_of(failure, "The lines above are all of the profile");
  if (failure.empty() && !file.empty())
    say(fmt::format("wrote {}, which barrier-plot draws", file.string()));
}

void finish() {
  const std::string failure = failure_of([] {
    if (auto profile = recorder->finish()) write_and_sum_up(std::move(*profile));
  });
  warn_of(failure, "There is no profile");
}

const Register<Profiler> profiler_registration(
    {start, [](MPI_Comm communicator) { return recorder->observe(communicator); }, finish});

}  // namespace
}  // namespace barrier_bench::internal::drop_in
