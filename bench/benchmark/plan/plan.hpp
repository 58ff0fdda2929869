// From the axes to the list of cases. Every rank works out the same plan.
#pragma once

#include <set>

#include "benchmark/plan/pattern.hpp"
#include "benchmark/plan/team_set.hpp"
#include "runtime/catalogue/assembler.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {

/// In the order of Wait.
inline constexpr std::array wait_names{"spin", "yield", "sleep", "adaptive", "nap", "auto"};

/// An item of --ranks.
struct RankCounts {
  enum class Kind { range, powers_of_two, all };

  Kind kind;
  Range range{};
};

/// The lists whose product is a run's cases.
struct Axes {
  /// An empty list means the command's own default.
  std::vector<AlgorithmSpec> algorithms;
  /// The transports of the algorithms that name none.
  std::vector<Transport> transports;
  std::optional<AlgorithmSpec> baseline;
  /// The baseline under a split-phase pattern, if `baseline` has no split form.
  std::optional<AlgorithmSpec> split_baseline;
  /// An empty list means as many ranks as each team can have.
  std::vector<RankCounts> ranks;
  std::vector<int> teams;
  std::vector<Placement> placements;
  /// An empty entry means `auto`.
  std::vector<std::optional<Wait>> waits;
  std::vector<Pattern> patterns;
  /// If there is one, only the cases whose names it takes are kept, with their baselines.
  std::function<bool(const std::string&)> filter;

  /// These axes, with all of `catalogue` if no algorithm was named.
  [[nodiscard]] Axes or_all_of(const Catalogue& catalogue) const;
  /// The sizes that --ranks gives each of `team_count` teams. `pow2` gives none for one rank.
  /// Throws Error if all teams need more than `most` ranks, for which `beyond` gives the reason.
  [[nodiscard]] std::vector<int> rank_counts(int team_count, int available, int most,
                                             std::string_view beyond) const;
};

struct Sampling {
  /// If the user gave no count of rounds, it depends on whether ranks are oversubscribed.
  std::optional<int> rounds;
  std::int64_t min_time_ns = 0;
  /// The barriers of a sample, in place of `min_time_ns`.
  std::optional<std::int64_t> episodes{};
  std::int64_t timeout_ns = 0;
  std::uint32_t seed = 0;
  /// Whether the checks try every way of waiting, and not only a case's own.
  bool checks_every_wait = false;
};

/// The launched ranks under one placement.
struct Placed : Seating {
  /// The CPUs to which the placement binds this rank.
  CpuSet my_cpus{};
  /// The ranks that it takes away from the NUMA node on which they started MPI.
  std::vector<int> away_from_home{};
};

/// What a launch found out about where it runs.
struct Machine {
  Topology topology;
  /// The variable through which hwloc was given a `topology` that is not this machine's.
  std::string false_topology_from{};
  /// The machine that `placed` describes, if it is another.
  std::string imagined{};
  int hosts = 1;
  int nodes_by_mpi = 1;
  /// The CPUs that the launcher gave each rank of this host, and all of those together.
  std::map<int, CpuSet> masks{};
  CpuSet given_cpus{};
  Placement automatic = Placement::compact;
  std::map<Placement, Placed> placed{};
  /// The ranks that did not end up where they were sent.
  std::set<int> misplaced_ranks{};

  [[nodiscard]] int size() const { return placed.begin()->second.size(); }
  [[nodiscard]] Placement resolve(Placement placement) const {
    return placement == Placement::automatic ? automatic : placement;
  }
};

struct Case : BarrierRequest {
  std::size_t team_set;
  Pattern pattern;
  std::string name{};
  /// The case that its speed-up refers to. Cases that share it are ranked together.
  std::optional<std::size_t> baseline{};

  /// A name that is equal for cases over `shm` that differ only in how ranks arrive.
  [[nodiscard]] std::string barrier_name() const {
    if (spec.transport() != Transport::shm) return name;
    const std::size_t repeat = std::min(name.find('#'), name.size());
    return name.substr(0, name.rfind('/')) + name.substr(repeat) +
           (form == Form::split ? " split" : "");
  }
  /// The checks bring their own arrivals, so one verdict serves a barrier under all patterns.
  using Checked = std::tuple<std::size_t, std::string, Wait, Form>;
  [[nodiscard]] Checked checked_as() const { return {team_set, spec.full_name(), wait, form}; }
  [[nodiscard]] bool runs_on_threads() const { return spec.transport() == Transport::threads; }
  [[nodiscard]] std::string_view wait_name() const {
    return spec.algorithm->baseline ? "library" : wait_names.at(static_cast<std::size_t>(wait));
  }
};

struct Plan {
  Sampling sampling{};
  int rounds = 0;
  /// Whether --ranks names 1 itself. One rank waits for nobody, so otherwise it gets no place in a
  /// conclusion.
  bool asks_for_one_rank = false;
  /// Each team set has its ranks in ascending order, and rank 0 among them.
  std::vector<TeamSet> team_sets{};
  std::vector<Case> cases{};

  [[nodiscard]] const TeamSet& team_set_of(const Case& planned) const {
    return team_sets[planned.team_set];
  }
};

/// Throws Error for anything that is out of range or past a limit.
Plan make_plan(const Axes& axes, const Sampling& sampling, const Machine& machine);

}  // namespace barrier_bench::internal
