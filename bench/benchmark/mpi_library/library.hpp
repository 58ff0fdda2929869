// The MPI library at hand, and switching its barrier for the length of one order.
#pragma once

#include "benchmark/mpi_library/dialect.hpp"
#include "runtime/catalogue/catalogue.hpp"

namespace barrier_bench::internal {

/// Holds control variables at other values, and puts them back. All ranks of a case do so alike.
class ControlOverride {
 public:
  /// Throws an Error that names the setting which would allow it.
  ControlOverride(const ToolInterface& tools, const std::vector<Setting>& settings);
  ControlOverride(const ControlOverride&) = delete;
  ControlOverride& operator=(const ControlOverride&) = delete;
  ~ControlOverride() { restore(); }

 private:
  void restore();

  std::vector<std::pair<const ControlVariable*, int>> originals_;
};

class Library {
 public:
  /// Gives the catalogue's mpi-barrier the parameter `variant`, with this library's choices.
  explicit Library(Catalogue& catalogue);

  [[nodiscard]] const ToolInterface& tools() const { return tools_; }
  [[nodiscard]] const Dialect& dialect() const { return *dialect_; }
  [[nodiscard]] const LibraryIdentity& identity() const { return dialect_->identity(); }
  [[nodiscard]] const std::vector<Variant>& variants() const { return variants_; }
  /// A message for each of the user's variables that is meant to affect barriers, and cannot.
  [[nodiscard]] std::vector<std::string> futile_settings(const Situation& situation) const;

  /// The variant that `spec` asks for, if it asks for one.
  [[nodiscard]] std::optional<Variant> variant_of(const AlgorithmSpec& spec,
                                                  const Situation& situation) const;
  /// Throws Error if that variant cannot be measured.
  void require_variant(const AlgorithmSpec& spec, const Situation& situation) const;
  /// The variables that give a program the variant of `spec`, as "A=1 B=2". Empty if it asks for
  /// none.
  [[nodiscard]] std::string variables_for(const AlgorithmSpec& spec) const;
  [[nodiscard]] ControlOverride switch_to(const AlgorithmSpec& spec) const;
  /// For the model, gives MPI_Barrier the schedule that it is known to have. Any other `spec` is
  /// returned unchanged.
  [[nodiscard]] AlgorithmSpec as_modelled(const AlgorithmSpec& spec, int ranks) const;

 private:
  const Catalogue& catalogue_;
  ToolInterface tools_;
  std::unique_ptr<Dialect> dialect_;
  /// The variants at two ranks, kept for their names and settings, which no situation changes.
  std::vector<Variant> variants_;
};

}  // namespace barrier_bench::internal
