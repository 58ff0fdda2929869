// MPI_T, with nothing in it of any one library.
#pragma once

#include <mpi.h>

#include <optional>
#include <string>
#include <vector>

namespace barrier_bench::internal {

struct EnumItem {
  std::string name;
  int value;
};

struct ControlVariable {
  int index;
  std::string name;
  std::string description;
  MPI_Datatype datatype;
  std::vector<EnumItem> items;

  /// Reads a number. Text, lists, and variables that belong to an MPI object give nothing.
  [[nodiscard]] std::optional<int> read() const;
  /// Reads any single value as text.
  [[nodiscard]] std::string read_text() const;
  /// Writes `value`. Returns whether the library accepted the value, and now reports it.
  [[nodiscard]] bool write(int value) const;
};

struct PerformanceVariable {
  int index;
  std::string name;
  std::string description;
  int variable_class;
  MPI_Datatype datatype;
  int binding;
  bool continuous;
  std::vector<EnumItem> items;

  [[nodiscard]] std::string_view class_name() const;
  /// Whether the variable holds numbers, and needs no object but a communicator.
  [[nodiscard]] bool readable() const;
};

/// Keeps MPI_T initialized.
class ToolInterface {
 public:
  ToolInterface();
  ToolInterface(const ToolInterface&) = delete;
  ToolInterface& operator=(const ToolInterface&) = delete;
  ~ToolInterface();

  [[nodiscard]] const std::vector<ControlVariable>& controls() const { return controls_; }
  [[nodiscard]] const std::vector<PerformanceVariable>& pvars() const { return pvars_; }

  /// The control variable of that name, or null if the library has none.
  [[nodiscard]] const ControlVariable* control(std::string_view name) const;
  /// The value of the control variable of that name, if it exists and is a number.
  [[nodiscard]] std::optional<int> value(std::string_view name) const;

 private:
  std::vector<ControlVariable> controls_;
  std::vector<PerformanceVariable> pvars_;
};

/// Reads one performance variable, bound to MPI_COMM_WORLD if it needs a communicator.
class PvarHandle {
 public:
  /// Throws Error if the library refuses.
  explicit PvarHandle(const PerformanceVariable& variable);
  PvarHandle(const PvarHandle&) = delete;
  PvarHandle& operator=(const PvarHandle&) = delete;
  ~PvarHandle();

  [[nodiscard]] int elements() const { return elements_; }
  /// Counting slows the library, so it is on only between start() and stop().
  void start() const;
  void stop() const;
  [[nodiscard]] std::vector<double> read() const;

 private:
  const PerformanceVariable& variable_;
  MPI_T_pvar_session session_{};
  MPI_T_pvar_handle handle_{};
  int elements_ = 0;
};

}  // namespace barrier_bench::internal
