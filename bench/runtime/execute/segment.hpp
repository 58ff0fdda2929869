// Memory that the ranks of one node share.
#pragma once

#include <memory>
#include <span>

#include "runtime/machine/mpi.hpp"

namespace barrier_bench::internal {

/// A zeroed zone for each rank, on pages that come from that rank's NUMA node. Its file is gone as
/// soon as all have mapped it, so a killed job leaves nothing, and a rank can let go by itself.
class Segment {
 public:
  /// Collective. `bytes` are for this rank's zone. With `mirrored`, a second zone follows each at
  /// the distance mirror_offset(). Throws Error on all ranks.
  Segment(MPI_Comm node, std::size_t bytes, bool mirrored = false);

  [[nodiscard]] std::byte* zone(int rank) const { return base_.get() + offsets_[rank]; }
  /// The zones of all ranks, without their mirrors.
  [[nodiscard]] std::span<const std::byte> all_zones() const {
    return {zone(0), base_.get() + offsets_.back()};
  }
  [[nodiscard]] std::ptrdiff_t mirror_offset() const { return mirror_offset_; }

 private:
  void map(const std::string& name, int rank);

  std::shared_ptr<std::byte> base_;
  std::vector<std::ptrdiff_t> offsets_{0};
  std::ptrdiff_t mirror_offset_ = 0;
};

/// The free bytes in /dev/shm, where MPI libraries keep shared memory too.
std::size_t free_shared_memory();

/// Throws Error unless `bytes` are free. Libraries map memory without reserving it, so a lack would
/// otherwise show as SIGBUS.
void require_shared_memory(std::size_t bytes, std::size_t free = free_shared_memory());

}  // namespace barrier_bench::internal
