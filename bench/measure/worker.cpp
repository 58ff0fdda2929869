#include "measure/worker.hpp"

#include <fmt/format.h>

#include "measure/inspector.hpp"
#include "runtime/proof.hpp"

namespace barrier_bench {
namespace {

// The address alone is worth a quarter of a barrier's time, so each round uses other cache lines.
constexpr int slots = 64;
constexpr std::size_t slot_bytes = 256;

}  // namespace

Worker::Worker(Job& job, const Plan& plan, const Library& library, const PvarReader& pvars)
    : job_(job),
      plan_(plan),
      library_(library),
      pvars_(pvars),
      work_(from_rank_zero(job.world(), Work::calibrate())),
      blueprints_(plan.cases.size()),
      obstacles_(plan.cases.size()) {
  together(job.world(), [&] {
    for (std::size_t index = 0; index < plan.cases.size(); ++index) {
      if (job.rank() < plan.seating_of(plan.cases[index]).ranks) obstacles_[index] = fit(index);
    }
  });
  for (const Seating& seating : plan.seatings) {
    if (teams_.contains(seating.ranks)) continue;
    teams_[seating.ranks] = seating.ranks == job.size()
                                ? Communicator::duplicate(job.world())
                                : Communicator::first_ranks(job.world(), seating.ranks);
  }
  allocate_memory();
}

std::optional<Obstacle> Worker::fit(std::size_t index) {
  const Case& spec = plan_.cases[index];
  const Seating& seating = plan_.seating_of(spec);
  const int nodes = job_.machine().nodes;
  try {
    if (nodes > 1 && (spec.transport == Transport::shm || spec.pattern.needs_shared_clock())) {
      throw Error(fmt::format("MPI says that the ranks are on {} nodes, which share no {}", nodes,
                              spec.transport == Transport::shm ? "memory" : "clock"));
    }
    library_.require_variant(spec.choice, {seating.ranks, nodes});
    blueprints_[index] =
        spec.choice.fit(spec.transport, job_.rank(), seating.ranks, seating.locality);
    return std::nullopt;
  } catch (const WrongBarrier& error) {
    return Obstacle{Status::wrong, fmt::format("the proof fails: {}", error.what())};
  } catch (const Error& error) {
    return Obstacle{Status::skipped, error.what()};
  }
}

/// One window serves all cases. Each placement has zones of its own in it, because a page stays
/// on the NUMA node from which it was first touched.
void Worker::allocate_memory() {
  Footprint footprint;
  for (const auto& blueprint : blueprints_) {
    if (blueprint) cover(footprint, blueprint->footprint());
  }
  footprint = all_gather(job_.world(), job_.rank() == 0 ? footprint : Footprint{}).front();
  footprint.resize(job_.size());

  std::vector<std::size_t> zone_bytes{Board::bytes(job_.size())};
  if (job_.machine().nodes == 1) {
    for (const auto& [placement, survey] : job_.machine().surveys) {
      first_zone_[placement] = zone_bytes.size();
      for (const std::size_t bytes : footprint) zone_bytes.push_back(bytes + slots * slot_bytes);
    }
  }
  together(job_.world(), [&] { segment_.emplace(job_.node(), zone_bytes); });

  if (rank_in(job_.node()) == 0) segment_->touch(0);
  for (const auto& [placement, first] : first_zone_) {
    job_.move_to(placement);
    segment_->touch(first + static_cast<std::size_t>(job_.rank()));
  }
  synchronize(job_.world());
}

std::vector<std::byte*> Worker::zones(const Seating& seating, int slot) const {
  std::vector<std::byte*> zones(seating.ranks);
  for (std::size_t rank = 0; rank < zones.size(); ++rank) {
    zones[rank] = segment_->zone(first_zone_.at(seating.placement) + rank) +
                  static_cast<std::size_t>(slot % slots) * slot_bytes;
  }
  return zones;
}

Barrier& Worker::barrier_for(const Order& order) {
  // Any other order in between may have overwritten the memory, also while this rank slept.
  const bool still_built = barrier_ && built_for_.subject == order.subject &&
                           built_for_.slot == order.slot && built_for_.serial + 1 == order.serial;
  built_for_ = order;
  if (still_built) return *barrier_;

  barrier_.reset();
  const Case& spec = plan_.cases[order.subject];
  const Seating& seating = plan_.seating_of(spec);
  MPI_Comm ranks = team(seating);
  Site site{.communicator = ranks, .synchronize = [ranks] { synchronize(ranks); }};
  site.waiting.wait = spec.wait.value_or(Wait::spin);
  site.waiting.progress = [this, ranks] {
    make_progress(ranks);
    leave_if_failed(board(), serial_);
  };
  if (spec.transport == Transport::shm) {
    site.zones = zones(seating, order.slot);
  } else {
    Communicator& own = communicators_[order.subject];
    if (!own) own = Communicator::duplicate(ranks);
    site.communicator = own.get();
  }
  barrier_ = blueprints_[order.subject]->build(site);
  return *barrier_;
}

Reply Worker::perform(const Order& order) {
  serial_ = order.serial;
  if (order.kind == Order::Kind::hand_over) {
    const Seating& seating = plan_.seatings[order.subject];
    job_.move_to(seating.placement);
    const int partner = job_.rank() == 0 ? seating.farthest.value_or(0) : 0;
    return time_hand_over(job_.world(), partner, zones(seating, order.slot).front(), order.count);
  }

  const Case& spec = plan_.cases[order.subject];
  const Seating& seating = plan_.seating_of(spec);
  job_.move_to(seating.placement);
  const Override variant = library_.switch_to(spec.choice);
  Barrier& barrier = barrier_for(order);
  synchronize(team(seating));

  if (order.kind == Order::Kind::check_late || order.kind == Order::Kind::check_random) {
    return {.fault = inspect(barrier, order, job_, team(seating), board())};
  }
  const Inside inside(board()[job_.rank()], 0);
  if (order.kind == Order::Kind::count_pvars) {
    return {.pvar_values = pvars_.observe([&] { barrier.wait(); }, order.count)};
  }
  return time_barrier(barrier, spec.pattern, order,
                      {job_.rank(), seating.ranks, seating.oversubscribed, plan_.seed}, work_);
}

}  // namespace barrier_bench
