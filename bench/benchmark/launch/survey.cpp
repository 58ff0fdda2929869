#include "benchmark/launch/survey.hpp"

#include <sys/utsname.h>

#include <algorithm>

namespace barrier_bench::internal {
namespace {

/// Splits the ranks by the name of their host. One host may be several nodes, which then still
/// share its CPUs.
Communicator split_by_host(MPI_Comm world) {
  utsname system{};
  uname(&system);
  const std::size_t name = std::hash<std::string>()(system.nodename);
  const std::vector<std::size_t> names = one_from_each(world, name);
  if (std::ranges::count(names, name) == std::ssize(names)) return Communicator::duplicate(world);
  return Communicator::split(world,
                             static_cast<int>(std::ranges::find(names, name) - names.begin()));
}

/// Gathers from all ranks which CPUs they were given, and works out where they can be placed.
class Survey {
 public:
  Survey(const Communicators& world, const Home& home) : world_(world), home_(home) {
    const std::vector<int> ranks = members_of(host_.get(), world.all());
    for (const auto& [mask, cpus] :
         one_from_each(host_.get(), std::array{to_mask(home.mask), to_mask(home.cpus)})) {
      machine.masks[ranks[masks_.size()]] = to_cpus(mask);
      masks_.push_back(to_cpus(mask));
      homes_.push_back(to_cpus(cpus));
    }
    machine.given_cpus = union_of(masks_);
    machine.nodes_by_mpi = world.nodes_by_mpi();
    machine.hosts = static_cast<int>(combined(world.all(), on_host_ == 0 ? 1 : 0, MPI_SUM));
  }

  [[nodiscard]] bool is_bound_by_launcher() const {
    return combined(world_.all(), masks_[on_host_] != masks_.front() ? 1 : 0) > 0;
  }

  /// The CPUs that this rank is bound to under `placement`.
  [[nodiscard]] CpuSet my_cpus(const Topology& topology, const CpuSet& usable,
                               Placement placement) const {
    if (placement == Placement::launcher) return home_.mask;
    if (placement == Placement::inside_masks)
      return {cpus_inside(topology, masks_, homes_)[on_host_]};
    return {cpus_for(topology, usable, placement, on_host_ + 1).back()};
  }

  /// Collective. Records where a placement has put the ranks. `mine` is where this rank is after
  /// binding it to `cpus`.
  void add(Placement placement, const CpuSet& cpus, const Position& mine) {
    Placed placed{locate_ranks(world_, world_.all(), host_.get(), mine), cpus};
    struct Outcome {
      bool arrived;
      bool left_home;
    };
    const Topology& topology = machine.topology;
    const std::vector<Outcome> outcomes = one_from_each(
        world_.all(), Outcome{mine.binding == cpus &&
                                  std::ranges::binary_search(cpus, placed.cpus[world_.rank()]),
                              topology.numa_nodes(cpus) != topology.numa_nodes(home_.cpus)});
    for (int rank = 0; rank < placed.size(); ++rank) {
      if (!outcomes[rank].arrived) machine.misplaced_ranks.insert(rank);
      if (outcomes[rank].left_home) placed.away_from_home.push_back(rank);
    }
    machine.placed.emplace(placement, std::move(placed));
  }

 private:
  const Communicators& world_;
  const Home& home_;
  Communicator host_ = split_by_host(world_.all());
  int on_host_ = rank_in(host_.get());
  /// For each rank of this host: the launcher's mask, and the CPUs on which it started MPI.
  std::vector<CpuSet> masks_;
  std::vector<CpuSet> homes_;

 public:
  Machine machine{home_.topology, home_.false_from};
};

}  // namespace

Machine survey(const Communicators& world, const Home& home,
               const std::vector<Placement>& placements, const CpuFilter& filter,
               const std::optional<Topology>& imagined) {
  const bool restricted = !imagined && (filter.cpus || filter.kind);
  if (std::ranges::count(placements, Placement::launcher) > 0) {
    if (imagined)
      throw Error("--topology has no launcher to place ranks; choose from: compact, spread, smt");
    if (restricted) {
      throw Error(
          "--placement launcher leaves ranks where they are, so it cannot go with --cpus or "
          "--core-kind; choose compact, spread or smt");
    }
  }
  Survey ranks(world, home);
  Machine& machine = ranks.machine;
  const Topology& topology = machine.topology;
  CpuSet usable;
  CpuSet usable_there;
  together(world.all(), [&] {
    usable = usable_cpus(topology, machine.given_cpus, imagined ? CpuFilter{} : filter);
    if (imagined) usable_there = usable_cpus(*imagined, imagined->cpus(), filter);
  });
  if (imagined) machine.imagined = imagined->summary();
  if (ranks.is_bound_by_launcher() && !restricted) machine.automatic = Placement::inside_masks;

  for (const Placement asked : placements) {
    const Placement placement = machine.resolve(asked);
    const CpuSet cpus = ranks.my_cpus(topology, usable, placement);
    topology.bind(cpus);
    Position mine = Position::in(topology, world.rank());
    if (imagined) {
      const Placement there = placement == Placement::inside_masks ? Placement::compact : placement;
      mine.path = imagined->path(ranks.my_cpus(*imagined, usable_there, there), world.rank());
      mine.level_names = imagined->level_names();
      mine.cache_line_bytes = imagined->cache_line_bytes();
    }
    ranks.add(placement, cpus, mine);
  }
  topology.bind(machine.placed.at(machine.resolve(placements.front())).my_cpus);
  return machine;
}

}  // namespace barrier_bench::internal
