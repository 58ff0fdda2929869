#include "drop_in/report.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <map>
#include <mutex>
#include <optional>

#include "runtime/machine/launcher_env.hpp"
#include "runtime/machine/mpi.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

struct Ledger {
  pid_t process = getpid();
  std::mutex mutex;
  /// By name, ranks and nodes.
  std::map<std::tuple<std::string, int, int>, Service> services;
  std::optional<Service> library;
};

Ledger& ledger() {
  static auto* const all = new Ledger;
  return *all;
}

std::string barriers_of(const Service& service) {
  return counted(static_cast<std::int64_t>(service.barriers.load()), "barrier");
}

/// After the program's exit handlers, which may still call MPI.
[[gnu::destructor]] void report() {
  if (getpid() != ledger().process) return;
  const std::lock_guard lock(ledger().mutex);
  if (const auto& library = ledger().library)
    say(fmt::format("the library ran {} of world rank 0", barriers_of(*library)));
  for (const auto& [key, service] : ledger().services) {
    const auto& [name, ranks, nodes] = key;
    say(fmt::format("{} ran {} on {} of {} ranks{}; set-up took {:.1f} ms{}", name,
                    barriers_of(service), counted(service.communicators, "communicator"), ranks,
                    nodes > 1 && name.ends_with("/shm")
                        ? fmt::format(", in two levels on {} nodes", nodes)
                        : "",
                    static_cast<double>(service.setup_ns) / 1e6,
                    service.tunings > 0 ? ", with " + counted(service.tunings, "tuning") : ""));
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

Service& service_of(const std::string& name, int ranks, int nodes) {
  const std::lock_guard lock(ledger().mutex);
  return ledger().services[{name, ranks, nodes}];
}

Service& service_of_library() {
  const std::lock_guard lock(ledger().mutex);
  return ledger().library.emplace();
}

}  // namespace barrier_bench::internal::drop_in
