// The algorithms that have registered themselves, and a user's choice among them.
#pragma once

#include "runtime/catalogue/algorithm.hpp"

namespace barrier_bench::internal {

class Catalogue {
 public:
  /// Takes in all algorithms that are registered by now. Throws Error if a name is taken or a
  /// declaration is unsound.
  Catalogue();

  /// Our algorithms in the order of their names, and then the baselines.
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
  /// The algorithms that one item of a list stands for, without its transport.
  [[nodiscard]] std::vector<AlgorithmSpec> expand_item(std::string_view item) const;

  std::vector<AlgorithmSpec> all_;
};

/// All declarations in the order of registration, before the Catalogue has checked them.
const std::vector<std::shared_ptr<const Algorithm>>& registered_algorithms();

/// The files of the plug-in that is being loaded, which each new registration records.
PluginFiles& plugin_being_loaded();

/// Registers an algorithm of our own that fits none of the public kinds.
struct RegisterAlgorithm {
  explicit RegisterAlgorithm(Algorithm algorithm);
};

}  // namespace barrier_bench::internal
