// The algorithms that have registered themselves, and a user's choice among them.
#pragma once

#include "runtime/catalogue/algorithm.hpp"

namespace barrier_bench::internal {

class Catalogue {
 public:
  /// All that is registered by now. Throws Error if a name is taken or a declaration is unsound.
  Catalogue();

  /// Ours by name, then the baselines by name.
  [[nodiscard]] const std::vector<AlgorithmSpec>& all() const { return all_; }
  /// Reads a comma list, in which `rivals` stands for the baselines, and `all` for all but those
  /// among threads.
  [[nodiscard]] std::vector<AlgorithmSpec> parse(std::string_view list) const;
  [[nodiscard]] AlgorithmSpec parse_one(std::string_view text) const;

  /// Adds a parameter that the caller, not the algorithm, acts on.
  void add_parameter(std::string_view algorithm, Parameter parameter);

 private:
  [[nodiscard]] std::size_t index_of(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::vector<AlgorithmSpec> choose(std::string_view item) const;

  std::vector<AlgorithmSpec> all_;
};

/// In the order of registration, unchecked.
const std::vector<std::shared_ptr<const Algorithm>>& registered_algorithms();

/// What is registered now comes from these files.
PluginFiles& plugin_being_loaded();

struct RegisterAlgorithm {
  explicit RegisterAlgorithm(Algorithm algorithm);
};

}  // namespace barrier_bench::internal
