// Settings of the kernel that explain a difference between two runs.
#pragma once

#include <optional>
#include <string>

#include "runtime/machine/topology.hpp"

namespace barrier_bench::internal {

/// A field is empty if the kernel does not tell.
struct KernelSettings {
  /// The frequency governor, or several with spaces between if the CPUs differ.
  std::optional<std::string> governor;
  std::optional<bool> boost;
  std::optional<bool> smt;
  std::optional<std::string> transparent_huge_pages;
  std::optional<bool> numa_balancing;
  /// The options of the kernel's command line that isolate CPUs, limit their sleep, or switch
  /// mitigations.
  std::optional<std::string> options;
};

/// Tests give another `root`.
KernelSettings read_kernel_settings(const CpuSet& cpus, const std::string& root = "/");

}  // namespace barrier_bench::internal
