#include "benchmark/analysis/kernel_settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

using std::filesystem::path;

std::optional<std::string> first_line(const path& file) {
  std::ifstream stream(file);
  std::string line;
  return std::getline(stream, line) ? std::optional(line) : std::nullopt;
}

std::optional<bool> is_on(const path& file) {
  const auto line = first_line(file);
  return line ? std::optional(*line != "0") : std::nullopt;
}

/// The options of a kernel's command line that affect timing. Result files get shared, so the rest,
/// with its disks and addresses, stays out.
std::string timing_options(const std::string& command_line) {
  const std::vector<std::string> beginnings = split(
      "isolcpus nohz rcu-nocb irqaffinity skew-tick idle cpuidle intel-idle processor.max-cstate "
      "mitigations smt spectre spec- pti kpti ssbd l1tf l1d-flush mds tsx retbleed srbds "
      "mmio-stale-data "
      "gather-data-sampling reg-file-data-sampling indirect-target-selection tsa vmscape",
      ' ');
  std::vector<std::string> kept;
  for (const std::string& option : split(command_line, ' ')) {
    if (option == "--") break;  // What follows is for init.
    const std::string name = normalized(option);
    const auto begins = [&](const std::string& word) {
      return name.starts_with(word) || name.starts_with("no" + word);
    };
    if (std::ranges::any_of(beginnings, begins)) kept.push_back(option);
  }
  return fmt::format("{}", fmt::join(kept, " "));
}

}  // namespace

KernelSettings read_kernel_settings(const CpuSet& cpus, const std::string& root) {
  const path cpu_folder = path(root) / "sys/devices/system/cpu";
  KernelSettings settings;
  std::set<std::string> governors;
  for (const int cpu : cpus) {
    const path frequency = cpu_folder / fmt::format("cpu{}/cpufreq", cpu);
    if (const auto governor = first_line(frequency / "scaling_governor"))
      governors.insert(*governor);
  }
  if (!governors.empty()) settings.governor = fmt::format("{}", fmt::join(governors, " "));
  settings.boost = is_on(cpu_folder / "cpufreq/boost");
  if (const auto no_turbo = is_on(cpu_folder / "intel_pstate/no_turbo"))
    settings.boost = !*no_turbo;
  settings.smt = is_on(cpu_folder / "smt/active");
  settings.numa_balancing = is_on(path(root) / "proc/sys/kernel/numa_balancing");
  // Written as "always [madvise] never".
  if (const auto modes = first_line(path(root) / "sys/kernel/mm/transparent_hugepage/enabled"))
    settings.transparent_huge_pages = split(split(*modes, '[').back(), ']').front();
  if (const auto line = first_line(path(root) / "proc/cmdline"))
    settings.options = timing_options(*line);
  return settings;
}

}  // namespace barrier_bench::internal
