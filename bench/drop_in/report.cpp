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

struct Ledger {
  pid_t process = getpid();
  std::mutex mutex;
  std::map<Served, Service> services;
  std::optional<Service> library;
};

Ledger& ledger() {
  static auto* const all = new Ledger;
  return *all;
}

std::string barriers_of(const Service& service) {
  return counted(static_cast<std::int64_t>(service.barriers.load()), "barrier");
}

std::string origin_of(Choice::Source source) {
  using enum Choice::Source;
  if (source == file) return fmt::format("from the tuning file '{}'", settings().tuning_file);
  return source == name   ? "as named"
         : source == race ? "as the winner of a race"
                          : "as the first choice";
}

/// After the program's exit handlers, which may still call MPI.
[[gnu::destructor]] void report() {
  if (getpid() != ledger().process) return;
  const std::lock_guard lock(ledger().mutex);
  if (const auto& library = ledger().library)
    say(fmt::format("the library ran {} of world rank 0", barriers_of(*library)));
  for (const auto& [served, service] : ledger().services) {
    const auto& [name, ranks, nodes, source] = served;
    const std::string where = fmt::format(
        "{} of {} ranks{}", counted(service.communicators, "communicator"), ranks,
        nodes > 1 && name.ends_with("/shm") ? fmt::format(", in two levels on {} nodes", nodes)
                                            : "");
    const bool is_kept = source == Choice::Source::file && name == "mpi-barrier/mpi" && nodes == 1;
    say(fmt::format("{}, {}; {} took {:.1f} ms",
                    is_kept ? "the library kept " + where
                            : fmt::format("{} ran {} on {}", name, barriers_of(service), where),
                    origin_of(source), source == Choice::Source::race ? "racing" : "set-up",
                    static_cast<double>(service.setup_ns) / 1e6));
  }
}

}  // namespace

void say(const std::string& line) {
  std::fputs(fmt::format("barrier-bench preload: {}\n", line).c_str(), stderr);
}

bool speaks() { return (has_world() ? rank_in(MPI_COMM_WORLD) : read_launcher_env().rank) == 0; }

void warn(const std::string& reason) {
  static std::atomic<bool> warned = false;
  if (!warned.exchange(true)) say(fmt::format("warning: {}. Using the library's barrier", reason));
}

Service& service_of(const Served& served) {
  const std::lock_guard lock(ledger().mutex);
  return ledger().services[served];
}

Service& service_of_library() {
  const std::lock_guard lock(ledger().mutex);
  return ledger().library.emplace();
}

}  // namespace barrier_bench::internal::drop_in
