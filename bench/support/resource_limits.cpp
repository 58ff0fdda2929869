#include "support/resource_limits.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "barrier_bench/error.hpp"

namespace barrier_bench::internal {
namespace {

rlim_t limit_on(decltype(RLIMIT_AS) resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

}  // namespace

void require_file_size_allowed(std::size_t bytes) {
  const rlim_t limit = limit_on(RLIMIT_FSIZE);
  if (bytes <= limit) return;
  throw Error(fmt::format("{} bytes are needed, and the limit on file size (ulimit -f) is {}",
                          bytes, limit));
}

bool has_spare_memory(int ranks) {
  if (limit_on(RLIMIT_AS) == RLIM_INFINITY && limit_on(RLIMIT_DATA) == RLIM_INFINITY) return true;
  // A deep stack, a race's candidates or a profile's symbols, and each rank's shared memory.
  const std::size_t bytes = (std::size_t{32} << 20U) + (static_cast<std::size_t>(ranks) << 17U);
  void* const trial = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

}  // namespace barrier_bench::internal
