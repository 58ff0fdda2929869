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
  /// For an algorithm that picks another.
  std::function<std::unique_ptr<PreparedBarrier>(const Participant&)> prepare{};
  ThreadsAlgorithm threads{};
  /// With `split`, all that it builds has a split form.
  Form form = Form::whole;
  /// What it was compiled against. If that is not ours, all else is left empty.
  PluginInterface built_for{};
  /// Empty unless load_plugin() brought it.
  PluginFiles plugin{};
  /// The object that registered it. Ours all lie in our library.
  const void* registration = nullptr;

  /// True too for one that a program has linked in.
  [[nodiscard]] bool is_plugin() const;
  [[nodiscard]] std::vector<Transport> transports() const;
  /// Those that it takes over `shm` besides its own.
  [[nodiscard]] std::vector<Parameter> shm_parameters() const;
  [[nodiscard]] std::vector<Parameter> parameters_on(Transport over) const;
  /// Why it cannot take the place of a program's barrier. Empty if it can.
  [[nodiscard]] std::string_view unfit_for_programs() const;
};

/// An algorithm, and what the user said of it: "tree:radix=4/shm".
struct AlgorithmSpec {
  std::shared_ptr<const Algorithm> algorithm;
  Parameters given{};
  std::optional<Transport> given_transport{};

  /// "tree:radix=4": only the given parameters, sorted.
  [[nodiscard]] std::string name() const;
  /// With the transport.
  [[nodiscard]] std::string full_name() const;
  /// The one that was given, or else `shm` if it can be.
  [[nodiscard]] Transport transport() const;
  [[nodiscard]] AlgorithmSpec over(Transport chosen) const { return {algorithm, given, chosen}; }
  /// False too if a given parameter means nothing there.
  [[nodiscard]] bool runs_on(Transport over) const;
  [[nodiscard]] Parameters resolved(Transport over) const;
  /// With the defaults of that machine.
  [[nodiscard]] Parameters resolved(Transport over, const Locality& locality) const;

  /// Throws Error unless this build can run it in that form.
  void require_available(Form form) const;
  /// Of a schedule: all steps of the ranks in `locality`. Throws as schedule_all_ranks() does.
  [[nodiscard]] TeamSchedule schedule_on(const Locality& locality) const;
  /// Of any other barrier.
  [[nodiscard]] SharedWords words_on(const Locality& locality) const;
  /// Throws WrongBarrier if a schedule fails its proof, and Error if it cannot run for another
  /// reason. `locality` must outlive the result.
  [[nodiscard]] std::unique_ptr<PreparedBarrier> prepare(int rank, const Locality& locality) const;
};

std::string_view to_string(Transport transport);
Transport parse_transport(std::string_view name);

}  // namespace barrier_bench::internal
