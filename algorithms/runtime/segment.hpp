// Memory that the ranks of one node share.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <vector>

namespace barrier_bench {

/// One MPI window, cut into zones that each begin on a page of their own. Making and destroying
/// it are collective and block, so make few.
class Segment {
 public:
  /// Throws Error on all ranks if /dev/shm has too little room.
  Segment(MPI_Comm node, const std::vector<std::size_t>& zone_bytes);
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;
  ~Segment();

  [[nodiscard]] std::byte* zone(std::size_t index) const { return base_ + offsets_[index]; }

  /// Zeroes a zone. Its owner does this first, which puts its pages on the owner's NUMA node.
  void touch(std::size_t index) const;

 private:
  MPI_Win window_ = MPI_WIN_NULL;
  std::byte* base_ = nullptr;
  std::vector<std::size_t> offsets_;
};

/// Bytes in /dev/shm, where MPI libraries keep shared memory.
std::size_t free_shared_memory();

/// Throws Error if there are fewer. Libraries map memory without reserving it, so a lack would
/// otherwise show as SIGBUS.
void require_shared_memory(std::size_t bytes);

}  // namespace barrier_bench
