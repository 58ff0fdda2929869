#include "runtime/execute/segment.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstring>

#include "runtime/machine/communicators.hpp"
#include "support/resource_limits.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {

std::size_t free_shared_memory() {
  struct statvfs space{};
  // No blocks at all means a file system without a limit.
  if (statvfs("/dev/shm", &space) != 0 || space.f_blocks == 0) return SIZE_MAX;
  return space.f_bavail * space.f_frsize;
}

void require_shared_memory(std::size_t bytes, std::size_t free) {
  if (free >= bytes) return;
  throw Error(fmt::format(
      "/dev/shm is too small or full: {} bytes are needed and {} are free. Remove files from it or "
      "enlarge it (in a container: --shm-size)",
      bytes, free));
}

Segment::Segment(MPI_Comm node, std::size_t bytes, bool mirrored) {
  /// What a rank tells the others. Only the first rank's `free` and `token` are used.
  struct ZoneRequest {
    std::size_t bytes;
    std::size_t free;
    std::uint64_t token;
  };
  const ZoneRequest mine{bytes, free_shared_memory(), unguessable_token()};
  const int rank = rank_in(node);
  if (rank == 0) {
    const int file = shm_open(shared_memory_name(mine.token).c_str(), O_CREAT | O_EXCL, 0600);
    if (file >= 0) close(file);  // Or else map() finds out why not.
  }
  const std::vector<ZoneRequest> requests = one_from_each(node, mine);
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  for (const ZoneRequest& request : requests)
    offsets_.push_back(offsets_.back() +
                       static_cast<std::ptrdiff_t>((request.bytes / page + 1) * page));
  if (mirrored) mirror_offset_ = offsets_.back();

  const std::string name = shared_memory_name(requests.front().token);
  const std::string failure = failure_of([&] {
    require_shared_memory(offsets_.back() + mirror_offset_, requests.front().free);
    together(node, [&] {
      require_file_size_allowed(offsets_.back() + mirror_offset_);
      map(name, rank);
    });
  });
  shm_unlink(name.c_str());
  if (!failure.empty()) throw Error(failure);
}

/// Maps the whole file. Each rank allocates its own zone, which so lands on its own NUMA node.
void Segment::map(const std::string& name, int rank) {
  const int file = shm_open(name.c_str(), rank == 0 ? O_RDWR | O_CREAT : O_RDWR, 0600);
  const std::size_t length = offsets_.back() + mirror_offset_;
  void* const memory =
      file < 0 ? MAP_FAILED : mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  int error = memory == MAP_FAILED ? errno : 0;
  if (error == 0)
    base_.reset(static_cast<std::byte*>(memory), [length](void* base) { munmap(base, length); });
  for (const std::ptrdiff_t start : {offsets_[rank], offsets_[rank] + mirror_offset_}) {
    if (error == 0) error = posix_fallocate(file, start, offsets_[rank + 1] - offsets_[rank]);
  }
  if (file >= 0) close(file);
  if (error != 0) throw Error(fmt::format("/dev/shm cannot be used: {}", std::strerror(error)));
}

}  // namespace barrier_bench::internal
