#include "runtime/segment.hpp"

#include <fmt/format.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>

#include "barrier_bench/error.hpp"
#include "runtime/mpi.hpp"

namespace barrier_bench {

std::size_t free_shared_memory() {
  struct statvfs space{};
  // No blocks at all means a file system without a limit.
  if (statvfs("/dev/shm", &space) != 0 || space.f_blocks == 0) return SIZE_MAX;
  return space.f_bavail * space.f_frsize;
}

void require_shared_memory(std::size_t bytes) {
  const std::size_t free = free_shared_memory();
  if (free >= bytes) return;
  throw Error(fmt::format(
      "/dev/shm is too small or full: {} bytes are needed and {} are free. Remove files from it or "
      "enlarge it (in a container: --shm-size)",
      bytes, free));
}

Segment::Segment(MPI_Comm node, const std::vector<std::size_t>& zone_bytes) : offsets_{0} {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  for (const std::size_t bytes : zone_bytes) {
    offsets_.push_back(offsets_.back() + (bytes + page - 1) / page * page);
  }
  // A spare page to align with: a window may be only 8-byte aligned.
  const std::size_t total = offsets_.back() + page;
  // The other ranks' pages, and state of the library's own.
  const std::size_t overhead = 2 * page * static_cast<std::size_t>(size_of(node));
  together(node, [&] { require_shared_memory(total + overhead); });

  // Rank 0 allocates it all. The others take a page each, and count back from it, as the parts of
  // a window are contiguous. MPI_Win_shared_query aborts while Open MPI counts messages.
  const auto rank = static_cast<std::size_t>(rank_in(node));
  void* mine = nullptr;
  check_mpi(MPI_Win_allocate_shared(static_cast<MPI_Aint>(rank == 0 ? total : page), 1,
                                    MPI_INFO_NULL, node, static_cast<void*>(&mine), &window_));
  std::byte* const start =
      static_cast<std::byte*>(mine) - (rank == 0 ? 0 : total + (rank - 1) * page);
  // Mappings begin on pages, so every process skips the same number of bytes.
  const std::size_t misalignment = reinterpret_cast<std::uintptr_t>(start) % page;
  base_ = start + (page - misalignment) % page;
}

Segment::~Segment() { MPI_Win_free(&window_); }

void Segment::touch(std::size_t index) const {
  std::memset(zone(index), 0, offsets_[index + 1] - offsets_[index]);
}

}  // namespace barrier_bench
