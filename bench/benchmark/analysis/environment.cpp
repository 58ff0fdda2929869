#include "benchmark/analysis/environment.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <fstream>

#include "build_info.hpp"
#include "runtime/machine/clock.hpp"
#include "support/files.hpp"

namespace barrier_bench::internal {
namespace {

/// The library that wraps MPI_Barrier, such as a profiler, or "" if there is none.
std::string find_interceptor() {
  const auto provider = library_at(dlsym(RTLD_DEFAULT, "MPI_Barrier"));
  return provider == library_at(dlsym(RTLD_DEFAULT, "PMPI_Barrier")) ? "" : provider.string();
}

}  // namespace

Environment describe_environment(const std::vector<std::string>& arguments, const Machine& machine,
                                 const LibraryIdentity& mpi, LaunchIdentity identity) {
  Environment environment;
  environment.identity = std::move(identity);
  environment.version = build_info::version;
  environment.command = arguments;
  environment.command.front() = "barrier-bench";  // Not where it happens to be installed.

  environment.mpi = mpi;
  environment.interceptor = find_interceptor();
  environment.launcher = build_info::launcher;
  environment.launched_ranks = machine.size();
  environment.nodes = machine.nodes_by_mpi;
  environment.hosts = machine.hosts;
  environment.variables = timing_variables();

  environment.compiler = build_info::compiler;
  environment.flags = build_info::flags;
  environment.sanitizers = build_info::sanitizers;
#ifndef __OPTIMIZE__
  environment.optimized = false;
#endif

  utsname system{};
  uname(&system);
  environment.host = system.nodename;
  environment.cpu = environment.identity.cpu;
  environment.topology = environment.identity.topology;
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
