// What `explain` shows.
#pragma once

#include "benchmark/plan/boundaries.hpp"
#include "benchmark/plan/team_set.hpp"
#include "runtime/model/prediction.hpp"
#include "runtime/schedule/costs.hpp"

namespace barrier_bench::internal {

/// A Prediction, of which no more is kept than is shown.
struct Forecast {
  double ns;
  std::vector<Transfer> critical_path;
  /// All transfers of one barrier, if they are few enough to draw.
  std::optional<std::vector<Transfer>> timeline;
};

struct Explanation {
  AlgorithmSpec spec;
  /// Set if `spec` is the first choice of `tuned`: `tuned` as the user named it.
  std::optional<AlgorithmSpec> chooser{};
  TeamSchedule schedule{};
  /// Only a proved schedule has costs and depths. Otherwise `remark` says why not.
  std::optional<Costs> costs{};
  int depth = 0;
  std::vector<std::vector<int>> depth_before{};
  bool wrong = false;
  std::string remark{};
  std::map<Transport, Forecast> forecasts{};

  [[nodiscard]] const AlgorithmSpec& asked() const { return chooser ? *chooser : spec; }
  [[nodiscard]] std::string choice() const { return chooser ? "first choice: " + spec.name() : ""; }
};

/// Ranks placed on a machine, and the algorithms explained there.
struct Scene : TeamSet {
  std::string machine;
  std::optional<std::string> processor{};
  Boundaries boundaries{};
  /// The library whose MPI_Barrier is predicted.
  std::string library{};
  std::vector<Explanation> explanations{};
  /// With a map of latencies: a sentence on where its figures come from.
  std::string latencies{};
  std::optional<double> bound_ns{};
  Transport ranked_by = Transport::shm;
};

/// One table of all scenes' predictions, fastest first in each. A lone one gets its critical paths.
std::string predictions_as_text(const std::vector<Scene>& scenes);
std::string explanations_as_text(const std::vector<Scene>& scenes);
std::string explanations_as_json(const std::vector<Scene>& scenes);

}  // namespace barrier_bench::internal
