// All that somebody needs in order to trust a result or to repeat it.
#pragma once

#include <ctime>

#include "benchmark/analysis/cpu_quota.hpp"
#include "benchmark/analysis/kernel_settings.hpp"
#include "benchmark/analysis/launch_identity.hpp"
#include "benchmark/mpi_library/identity.hpp"
#include "benchmark/plan/boundaries.hpp"
#include "benchmark/plan/plan.hpp"

namespace barrier_bench::internal {

struct Environment {
  std::string version;
  std::vector<std::string> command;
  LaunchIdentity identity;
  std::time_t start = std::time(nullptr);
  std::string host;

  LibraryIdentity mpi;
  /// The file that provides MPI_Barrier, if that is not the MPI library.
  std::string interceptor;
  std::string launcher;
  int launched_ranks = 0;
  int nodes = 0;
  int hosts = 0;
  std::map<std::string, std::string> variables;

  std::string compiler;
  std::string flags;
  std::string sanitizers;
  bool optimized = true;

  std::string cpu;
  std::string topology;
  int cores = 0;
  int cache_line_bytes = 0;
  /// All CPUs of the machine, in the order in which `compact` and `smt` take them. A launcher
  /// counts in the same ways.
  std::map<Placement, std::vector<int>> cpus_in_order{{Placement::compact, {}},
                                                      {Placement::smt, {}}};
  /// The boundaries under each placement, by its name.
  std::map<std::string, Boundaries> boundaries;
  /// The machine that `verify --topology` has imagined, if any.
  std::string imagined_topology;
  std::string given_cpus;
  std::string kernel;
  KernelSettings kernel_settings;
  std::string clock_source;
  double timer_cost_ns = 0;
  std::optional<double> cpu_quota;
  std::int64_t throttled_periods = 0;
};

Environment describe_environment(const std::vector<std::string>& arguments, const Machine& machine,
                                 const LibraryIdentity& mpi, LaunchIdentity identity);

}  // namespace barrier_bench::internal
