#include "measure/job.hpp"

#include <algorithm>
#include <random>
#include <set>

namespace barrier_bench {
namespace {

int count_distinct(const std::vector<int>& values) {
  return static_cast<int>(std::set(values.begin(), values.end()).size());
}

bool launcher_bound_the_ranks(const Survey& launched) {
  for (std::size_t rank = 0; rank < launched.hosts.size(); ++rank) {
    if (launched.bindings[rank] != launched.bindings[launched.hosts[rank]]) return true;
  }
  return false;
}

CpuSet cpus_of_host(const Survey& launched, int host) {
  std::set<int> cpus;
  for (std::size_t rank = 0; rank < launched.hosts.size(); ++rank) {
    if (launched.hosts[rank] != host) continue;
    cpus.insert(launched.bindings[rank].begin(), launched.bindings[rank].end());
  }
  return {cpus.begin(), cpus.end()};
}

}  // namespace

Job::Job(const Options& options, const std::vector<Placement>& placements)
    : world_(Communicator::duplicate(MPI_COMM_WORLD)),
      node_(Communicator::node_of(world())),
      rank_(rank_in(world())),
      node_of_(one_from_each(world(), node_leader(world(), node()))),
      seed_(from_rank_zero(world(), options.seed.value_or(std::random_device()()))),
      topology_(Topology::of_this_machine()) {
  const Survey launched = survey(world(), node_of_[rank_], topology_);
  given_cpus_ = cpus_of_host(launched, launched.hosts[rank_]);
  CpuSet usable;
  together(world(),
           [&] { usable = usable_cpus(topology_, given_cpus_, options.cpus, options.core_kind); });

  const bool restricted = options.cpus || options.core_kind;
  if (restricted && std::ranges::count(placements, Placement::launcher) > 0) {
    throw Error(
        "--placement launcher leaves ranks where they are, so it cannot go with --cpus or "
        "--core-kind; choose compact, spread or smt");
  }
  machine_.nodes = count_distinct(node_of_);
  machine_.hosts = count_distinct(launched.hosts);
  machine_.automatic =
      !restricted && launcher_bound_the_ranks(launched) ? Placement::launcher : Placement::compact;
  for (const Placement placement : placements) {
    try_out(machine_.resolve(placement), usable, launched);
  }
}

void Job::try_out(Placement placement, const CpuSet& usable, const Survey& launched) {
  if (my_cpus_.contains(placement)) return;
  CpuSet& mine = my_cpus_[placement] = launched.bindings[rank_];
  if (placement != Placement::launcher) {
    const std::vector<int> order = cpu_order(topology_, usable, placement);
    const auto place =
        std::count(launched.hosts.begin(), launched.hosts.begin() + rank_, launched.hosts[rank_]);
    mine = {order[place % std::ssize(order)]};
  }
  move_to(placement);

  const Survey& found = machine_.surveys[placement] = survey(world(), node_of_[rank_], topology_);
  const std::vector<CpuSet> wanted = all_gather(world(), mine);
  for (int rank = 0; rank < size(); ++rank) {
    const bool arrived = found.bindings[rank] == wanted[rank] &&
                         std::ranges::binary_search(wanted[rank], found.cpus[rank]);
    if (!arrived && std::ranges::count(misplaced_ranks_, rank) == 0) {
      misplaced_ranks_.push_back(rank);
    }
  }
}

void Job::move_to(Placement placement) {
  if (std::exchange(current_, placement) != placement) topology_.bind(my_cpus_.at(placement));
}

}  // namespace barrier_bench
