// What `explain` shows.
#pragma once

#include "runtime/catalogue.hpp"
#include "runtime/proof.hpp"

namespace barrier_bench {

struct Costs {
  int depth;
  std::size_t signals;
  std::size_t writes;
  /// By the innermost level that sender and receiver share.
  std::vector<std::size_t> signals_by_level;
  std::vector<std::vector<int>> depth_before;
};

struct Explanation {
  Choice choice;
  TeamSchedule schedule{};
  /// Only a proved schedule has them. Otherwise `remark` says why not.
  std::optional<Costs> costs{};
  bool wrong = false;
  std::string remark{};
};

/// Ranks placed on a machine, and the algorithms explained there.
struct Scene {
  std::string machine;
  std::string_view placement;
  std::vector<int> cpus{};
  Locality locality{};
  bool oversubscribed = false;
  bool mixes_core_kinds = false;
  std::vector<Explanation> explanations{};
};

std::string explanations_as_text(const std::vector<Scene>& scenes);
std::string explanations_as_json(const std::vector<Scene>& scenes);

}  // namespace barrier_bench
