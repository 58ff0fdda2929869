#include "drop_in/report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <map>
#include <mutex>
#include <optional>

#include "drop_in/settings.hpp"
#include "runtime/machine/launcher_env.hpp"
#include "runtime/machine/mpi.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

/// How often this process has used each barrier, for the report at its end.
struct Statistics {
  pid_t process = getpid();
  std::mutex mutex;
  std::map<BarrierUse, UseCounts> by_use;
  std::optional<UseCounts> library;
};

Statistics& statistics() {
  static auto* const all = new Statistics;
  return *all;
}

std::string barriers_of(const UseCounts& counts) {
  return counted(static_cast<std::int64_t>(counts.barriers.load()), "barrier");
}

/// How a barrier came to be chosen, in words.
std::string origin_of(Choice::Source source) {
  using enum Choice::Source;
  if (source == file) return fmt::format("from the tuning file '{}'", settings().tuning_file);
  return source == name   ? "as named"
         : source == race ? "as the winner of a race"
                          : "as the first choice";
}

/// Prints the lines of --verbose. It runs after the program's exit handlers, which may still call
/// MPI.
[[gnu::destructor]] void report() {
  if (getpid() != statistics().process) return;
  const std::lock_guard lock(statistics().mutex);
  if (const auto& library = statistics().library)
    say(fmt::format("the library ran {} of world rank 0", barriers_of(*library)));
  for (const auto& [use, counts] : statistics().by_use) {
    const auto& [name, ranks, nodes, source] = use;
    const std::string where = fmt::format(
        "{} of {} ranks{}", counted(counts.communicators, "communicator"), ranks,
        nodes > 1 && name.ends_with("/shm") ? fmt::format(", in two levels on {} nodes", nodes)
                                            : "");
    const bool is_kept = source == Choice::Source::file && name == "mpi-barrier/mpi" && nodes == 1;
    say(fmt::format("{}, {}; {} took {:.1f} ms",
                    is_kept ? "the library kept " + where
                            : fmt::format("{} ran {} on {}", name, barriers_of(counts), where),
                    origin_of(source), source == Choice::Source::race ? "racing" : "set-up",
                    static_cast<double>(counts.setup_ns) / 1e6));
  }
}

}  // namespace

void say(const std::string& line) {
  std::fputs(fmt::format("barrier-bench preload: {}\n", line).c_str(), stderr);
}

bool is_reporting_rank() {
  return (has_world() ? rank_in(MPI_COMM_WORLD) : read_launcher_env().rank) == 0;
}

void warn(const std::string& reason) {
  static std::atomic<bool> warned = false;
  if (!warned.exchange(true)) say(fmt::format("warning: {}. Using the library's barrier", reason));
}

UseCounts& counts_of(const BarrierUse& use) {
  const std::lock_guard lock(statistics().mutex);
  return statistics().by_use[use];
}

UseCounts& counts_of_library() {
  const std::lock_guard lock(statistics().mutex);
  return statistics().library.emplace();
}

}  // namespace barrier_bench::internal::drop_in
