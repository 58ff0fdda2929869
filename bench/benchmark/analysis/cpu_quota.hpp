// Limits that a container or scheduler puts on CPU time, through control groups of either version.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace barrier_bench::internal {

/// The quota in CPUs: the tightest among this process's group and those above it. Tests give
/// another `root`.
std::optional<double> cpu_quota(const std::string& root = "/");

/// How often this process's group and those above it were stopped for using up their quota.
std::int64_t throttled_periods(const std::string& root = "/");

}  // namespace barrier_bench::internal
