// One algorithm, and the way from its declaration to a barrier that is ready to be built.
#pragma once

#include <optional>

#include "barrier_bench/schedule.hpp"
#include "barrier_bench/team.hpp"
#include "barrier_bench/threads.hpp"
#include "runtime/execute/prepared_barrier.hpp"

namespace barrier_bench::internal {

struct PluginFiles {
  /// The shared library, and its source if that is what the user gave.
  std::string file;
  std::string source{};
};

/// Any kind of declaration, as the catalogue keeps it. A barrier is made from one of `schedule`,
/// `prepare`, `threads` and `make`.
struct Algorithm : BarrierAlgorithm {
  std::function<Schedule(const Participant&)> schedule{};
  /// Set for an algorithm that picks another one, as `tuned` does.
  std::function<std::unique_ptr<PreparedBarrier>(const Participant&)> prepare{};
  ThreadsAlgorithm threads{};
  /// `split` means that every barrier which it builds has a split form.
  Form form = Form::whole;
  /// The interface that it was compiled against. If that is not ours, the rest of the declaration
  /// is left empty.
  PluginInterface built_for{};
  /// Empty unless load_plugin() brought it.
  PluginFiles plugin{};
  /// The address of the object that registered it, which tells the library that it came from.
  const void* registration = nullptr;

  /// Whether the algorithm comes from outside our library: loaded by --plugin, or linked into a
  /// program.
  [[nodiscard]] bool is_plugin() const;
  [[nodiscard]] std::vector<Transport> transports() const;
  /// The parameters that it takes over `shm` besides its own, such as `padding` and `poll`.
  [[nodiscard]] std::vector<Parameter> shm_parameters() const;
  [[nodiscard]] std::vector<Parameter> parameters_on(Transport over) const;
  /// Why the algorithm cannot take the place of a program's barrier. Empty if it can.
  [[nodiscard]] std::string_view unfit_for_programs() const;
};

/// An algorithm, and what the user said of it: "tree:radix=4/shm".
struct AlgorithmSpec {
  std::shared_ptr<const Algorithm> algorithm;
  Parameters given{};
  std::optional<Transport> given_transport{};

  /// "tree:radix=4": only the given parameters, sorted.
  [[nodiscard]] std::string name() const;
  /// The name with the transport: "tree:radix=4/shm".
  [[nodiscard]] std::string full_name() const;
  /// The transport that the user gave, or else the algorithm's first, which is `shm` for a
  /// schedule.
  [[nodiscard]] Transport transport() const;
  [[nodiscard]] AlgorithmSpec over(Transport chosen) const { return {algorithm, given, chosen}; }
  /// Whether the algorithm has that transport, and all given parameters exist on it.
  [[nodiscard]] bool runs_on(Transport over) const;
  /// The given parameters, and the defaults of the others.
  [[nodiscard]] Parameters resolved(Transport over) const;
  /// The same, with a default padding that suits the cache lines of `locality`.
  [[nodiscard]] Parameters resolved(Transport over, const Locality& locality) const;

  /// Throws Error unless this build can run it in that form.
  void require_available(Form form) const;
  /// For a schedule: the steps of all ranks in `locality`. Throws as schedule_all_ranks() does.
  [[nodiscard]] TeamSchedule schedule_on(const Locality& locality) const;
  /// For a barrier that is no schedule: the shared words that each rank asks for.
  [[nodiscard]] SharedWords words_on(const Locality& locality) const;
  /// Throws WrongBarrier if a schedule fails its proof, and Error if it cannot run for another
  /// reason. `locality` must outlive the result.
  [[nodiscard]] std::unique_ptr<PreparedBarrier> prepare(int rank, const Locality& locality) const;
};

std::string_view to_string(Transport transport);
Transport parse_transport(std::string_view name);

}  // namespace barrier_bench::internal
