#include "benchmark/analysis/cpu_quota.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <vector>

#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

using std::filesystem::path;

/// The folder below `top` in which these controllers are mounted. Its name may have them in another
/// order. Version 2 names none, and is at the top.
path mount_of(const std::string& controllers, const path& top) {
  std::error_code unreadable;
  for (const path& mount : std::filesystem::directory_iterator(top, unreadable)) {
    if (std::ranges::is_permutation(split(mount.filename().string(), ','), split(controllers, ',')))
      return mount;
  }
  return top;
}

/// The folders of this process's CPU groups and of those above them. A container sees its own group
/// at the top, so some may not exist.
std::vector<path> cpu_groups(const path& root) {
  std::vector<path> groups;
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() < 3) continue;
    const std::string& controllers = fields[1];
    if (!controllers.empty() && std::ranges::count(split(controllers, ','), "cpu") == 0) continue;
    groups.push_back(mount_of(controllers, root / "sys/fs/cgroup"));
    const path below = path(line.substr(line.find(':', line.find(':') + 1) + 1)).relative_path();
    for (const path& part : below) groups.push_back(groups.back() / part);
  }
  return groups;
}

}  // namespace

std::optional<double> cpu_quota(const std::string& root) {
  std::optional<double> tightest;
  for (const path& group : cpu_groups(root)) {
    double quota = 0;
    double period = 0;
    // No quota is written "max" in version 2, and -1 in version 1.
    if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
      std::ifstream(group / "cpu.cfs_quota_us") >> quota;
      std::ifstream(group / "cpu.cfs_period_us") >> period;
    }
    if (quota <= 0 || period <= 0) continue;
    tightest = std::min(quota / period, tightest.value_or(quota / period));
  }
  return tightest;
}

std::int64_t throttled_periods(const std::string& root) {
  std::int64_t total = 0;
  for (const path& group : cpu_groups(root)) {
    std::ifstream statistics(group / "cpu.stat");
    std::string key;
    for (std::int64_t value = 0; statistics >> key >> value;) {
      if (key == "nr_throttled") total += value;
    }
  }
  return total;
}

}  // namespace barrier_bench::internal
