// The barriers that this rank has built, for as long as they can be used again.
#pragma once

#include "benchmark/measure/director.hpp"

namespace barrier_bench::internal {

/// A barrier over MPI stays to the end, since freeing one may take all its ranks. Those over `shm`
/// take turns in the same memory, so only the latest exists.
class BarrierCache {
 public:
  explicit BarrierCache(const Plan& plan) : plan_(plan) {}
  BarrierCache(const BarrierCache&) = delete;
  BarrierCache& operator=(const BarrierCache&) = delete;
  /// Collective. All ranks free their barriers in the order of the cases.
  ~BarrierCache() {
    while (!over_mpi_.empty()) over_mpi_.erase(over_mpi_.begin());
  }

  /// The barrier of the order's case. It calls `build` unless an earlier one is still good.
  Barrier& barrier_for(const Order& order, const std::function<std::unique_ptr<Barrier>()>& build) {
    // Any other order in between may have overwritten the memory, also while this rank slept.
    const bool continues = latest_.subject == order.subject && latest_.round == order.round &&
                           latest_.serial + 1 == order.serial;
    latest_ = order;
    const bool is_over_mpi = plan_.cases[order.subject].spec.transport() != Transport::shm;
    std::unique_ptr<Barrier>& barrier = is_over_mpi ? over_mpi_[order.subject] : over_shm_;
    if (barrier && (is_over_mpi || continues)) return *barrier;
    barrier.reset();
    barrier = build();
    return *barrier;
  }

  /// Leaks a case's barrier over MPI. If some ranks failed to build it, the others cannot free it.
  void abandon(std::size_t index) { std::ignore = over_mpi_[index].release(); }

 private:
  const Plan& plan_;
  std::map<std::size_t, std::unique_ptr<Barrier>> over_mpi_;
  std::unique_ptr<Barrier> over_shm_;
  Order latest_;
};

}  // namespace barrier_bench::internal
