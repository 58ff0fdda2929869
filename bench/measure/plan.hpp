// From the axes on the command line to the list of cases. Every rank works out the same plan.
#pragma once

#include <map>
#include <optional>

#include "measure/pattern.hpp"
#include "measure/placement.hpp"
#include "options.hpp"
#include "runtime/catalogue.hpp"
#include "runtime/survey.hpp"

namespace barrier_bench {

struct Contender {
  Choice choice;
  Transport transport;
};

struct Axes {
  std::vector<Contender> contenders;
  std::optional<Contender> baseline;
  std::vector<int> ranks;
  std::vector<Placement> placements;
  /// Nothing stands for `auto`.
  std::vector<std::optional<Wait>> waits;
  std::vector<Pattern> patterns;
};

/// Throws Error for anything that is unknown, out of range or past a limit.
Axes read_axes(const Options& options, const Catalogue& catalogue, int launched);

/// What the job found out about where it runs.
struct Machine {
  /// Groups of ranks that can share memory, and groups with the same host name.
  int nodes = 1;
  int hosts = 1;
  Placement automatic = Placement::compact;
  std::map<Placement, Survey> surveys;

  [[nodiscard]] Placement resolve(Placement placement) const {
    return placement == Placement::automatic ? automatic : placement;
  }
};

/// The first `ranks` ranks under one placement.
struct Seating {
  Placement placement;
  int ranks;
  std::vector<int> cpus;
  std::vector<CpuSet> bindings;
  Locality locality;
  bool oversubscribed;
  /// The rank most distant from rank 0, if there is a hand-over to measure. In a tree no two ranks
  /// are farther apart than these.
  std::optional<int> farthest;
};

struct Case {
  std::string name;
  Choice choice;
  Transport transport;
  std::size_t seating;
  /// Nothing for a baseline algorithm, which waits in its own way.
  std::optional<Wait> wait;
  Pattern pattern;
  /// The case that its speed-up refers to. Cases that share it are ranked together.
  std::optional<std::size_t> baseline;

  [[nodiscard]] std::string_view wait_name() const;
};

struct Plan {
  std::vector<Seating> seatings;
  std::vector<Case> cases;
  int rounds = 0;
  std::int64_t min_time_ns = 0;
  std::int64_t timeout_ns = 0;
  std::uint32_t seed = 0;

  [[nodiscard]] const Seating& seating_of(const Case& spec) const { return seatings[spec.seating]; }
};

Plan make_plan(const Axes& axes, const Options& options, const Machine& machine,
               std::uint32_t seed);

}  // namespace barrier_bench
