#include "benchmark/analysis/environment.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <fstream>

#include "build_info.hpp"
#include "runtime/machine/clock.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

bool starts_with_any(std::string_view name, const std::vector<std::string>& prefixes) {
  return std::ranges::any_of(prefixes, [&](auto& prefix) { return name.starts_with(prefix); });
}

/// Result files get shared, so a launcher's keys and addresses stay out.
std::map<std::string, std::string> mpi_variables() {
  std::map<std::string, std::string> variables = process_variables();
  std::erase_if(variables, [](const auto& variable) {
    const std::string& name = variable.first;
    const bool tunes_mpi = starts_with_any(name, split(build_info::mpi_variable_prefixes, ' '));
    const bool internal =
        starts_with_any(name, {"OMPI_MCA_orte_", "OMPI_MCA_ess", "OMPI_MCA_initial_wdir",
                               "MPIR_CVAR_CH3_INTERFACE_HOSTNAME"}) ||
        normalized(name).find("key") != std::string::npos;
    return !tunes_mpi || internal;
  });
  return variables;
}

std::string find_interceptor() {
  const auto provider = library_at(dlsym(RTLD_DEFAULT, "MPI_Barrier"));
  return provider == library_at(dlsym(RTLD_DEFAULT, "PMPI_Barrier")) ? "" : provider.string();
}

}  // namespace

Environment describe_environment(const std::vector<std::string>& arguments, const Machine& machine,
                                 const Identity& mpi) {
  Environment environment;
  environment.version = build_info::version;
  environment.command = arguments;
  environment.command.front() = "barrier-bench";  // Not where it happens to be installed.

  environment.mpi = mpi;
  environment.interceptor = find_interceptor();
  environment.launcher = build_info::launcher;
  environment.launched_ranks = machine.size();
  environment.nodes = machine.nodes_by_mpi;
  environment.hosts = machine.hosts;
  environment.variables = mpi_variables();

  environment.compiler = build_info::compiler;
  environment.flags = build_info::flags;
  environment.sanitizers = build_info::sanitizers;
#ifndef __OPTIMIZE__
  environment.optimized = false;
#endif

  utsname system{};
  uname(&system);
  environment.cpu = machine.topology.processor().value_or("unknown processor");
  environment.topology = machine.topology.summary();
  environment.cores = machine.topology.count(HWLOC_OBJ_CORE);
  environment.cache_line_bytes = cache_line_bytes(machine.placed.begin()->second.locality);
  const CpuSet all = machine.topology.cpus();
  for (auto& [placement, cpus] : environment.cpus_in_order)
    cpus = cpus_for(machine.topology, all, placement, static_cast<int>(all.size()));
  for (const auto& [placement, placed] : machine.placed) {
    Boundaries& found = environment.boundaries[std::string(to_string(placement))];
    if (placed.pinned && machine.hosts == 1 && machine.imagined.empty())
      found = boundaries_of(machine.topology, placed.cpus);
  }
  environment.imagined_topology = machine.imagined;
  environment.given_cpus = format_cpus(machine.given_cpus);
  environment.kernel = fmt::format("{} {} {}", system.sysname, system.release, system.machine);
  environment.kernel_settings = read_kernel_settings(machine.given_cpus);
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >>
      environment.clock_source;
  environment.timer_cost_ns = time_to_read(now_ns);
  environment.cpu_quota = cpu_quota();
  return environment;
}

}  // namespace barrier_bench::internal
