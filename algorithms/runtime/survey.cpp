#include "runtime/survey.hpp"

#include <sched.h>
#include <sys/utsname.h>

#include <map>

#include "runtime/mpi.hpp"

namespace barrier_bench {

Locality Survey::locality(int ranks) const {
  return locality_of({paths.begin(), paths.begin() + ranks}, level_names);
}

bool Survey::oversubscribed(int ranks) const {
  std::map<int, std::vector<CpuSet>> by_host;
  for (int rank = 0; rank < ranks; ++rank) by_host[hosts[rank]].push_back(bindings[rank]);
  bool found = false;
  for (const auto& host : by_host) found = found || barrier_bench::oversubscribed(host.second);
  return found;
}

Survey survey(MPI_Comm communicator, int node, const Topology& topology) {
  Survey result;
  utsname system{};
  uname(&system);
  std::map<std::string, int> first_rank;
  for (const std::string& host : all_gather(communicator, system.nodename)) {
    const auto rank = static_cast<int>(result.hosts.size());
    result.hosts.push_back(first_rank.try_emplace(host, rank).first->second);
  }

  const CpuSet binding = topology.binding();
  result.bindings = all_gather(communicator, binding);
  result.cpus = one_from_each(communicator, sched_getcpu());

  // Above the machine stands one more level, which joins the nodes.
  Path path = topology.path(binding, rank_in(communicator));
  path.front() = node;
  path.insert(path.begin(), 0);
  result.paths = all_gather(communicator, path);
  result.level_names = topology.level_names();
  result.level_names.insert(result.level_names.begin(), "Cluster");
  return result;
}

int node_leader(MPI_Comm communicator, MPI_Comm node) {
  return from_rank_zero(node, rank_in(communicator));
}

}  // namespace barrier_bench
