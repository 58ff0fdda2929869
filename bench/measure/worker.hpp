// What every rank does, rank 0 too: build a case's barrier and carry out an order on it.
#pragma once

#include <map>
#include <optional>

#include "library/library.hpp"
#include "library/pvars.hpp"
#include "measure/board.hpp"
#include "measure/job.hpp"
#include "measure/logbook.hpp"
#include "measure/order.hpp"
#include "measure/timing.hpp"
#include "runtime/segment.hpp"

namespace barrier_bench {

class Worker {
 public:
  /// Collective. Proves the schedules and allocates all shared memory; throws on all ranks.
  Worker(Job& job, const Plan& plan, const Library& library, const PvarReader& pvars);

  /// For each case, why it cannot run, if so. Whole on rank 0 only, which takes part in all.
  [[nodiscard]] const std::vector<std::optional<Obstacle>>& obstacles() const { return obstacles_; }
  [[nodiscard]] std::string chosen(std::size_t index) const { return blueprints_[index]->chosen(); }
  [[nodiscard]] const PvarReader& pvars() const { return pvars_; }
  [[nodiscard]] Board board() const { return Board(segment_->zone(0)); }

  Reply perform(const Order& order);

 private:
  std::optional<Obstacle> fit(std::size_t index);
  void allocate_memory();
  [[nodiscard]] std::vector<std::byte*> zones(const Seating& seating, int slot) const;
  [[nodiscard]] MPI_Comm team(const Seating& seating) const {
    return teams_.at(seating.ranks).get();
  }
  Barrier& barrier_for(const Order& order);

  Job& job_;
  const Plan& plan_;
  const Library& library_;
  const PvarReader& pvars_;
  Work work_;
  std::vector<std::unique_ptr<Blueprint>> blueprints_;
  std::vector<std::optional<Obstacle>> obstacles_;
  /// By rank count.
  std::map<int, Communicator> teams_;
  /// By case, so that one barrier's stray messages harm no other.
  std::map<std::size_t, Communicator> communicators_;
  std::map<Placement, std::size_t> first_zone_;
  std::optional<Segment> segment_;
  std::uint32_t serial_ = 0;
  /// The cases take turns in the same memory, so only the latest barrier exists.
  std::unique_ptr<Barrier> barrier_;
  Order built_for_;
};

}  // namespace barrier_bench
