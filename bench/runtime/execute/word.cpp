#include "barrier_bench/word.hpp"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <ctime>

namespace barrier_bench {

static_assert(sizeof(Word) == 4 && std::atomic<std::uint32_t>::is_always_lock_free);

// A futex by hand, because std::atomic::wait works only inside one process.
bool Word::sleep_while(std::uint32_t value, std::int64_t timeout_ns) {
  constexpr std::int64_t ns_per_second = 1'000'000'000;
  const timespec timeout{timeout_ns / ns_per_second, timeout_ns % ns_per_second};
  return syscall(SYS_futex, &value_, FUTEX_WAIT, value, &timeout) == 0 || errno != ETIMEDOUT;
}

void Word::wake_sleepers() { syscall(SYS_futex, &value_, FUTEX_WAKE, INT_MAX); }

void yield_processor() { sched_yield(); }

}  // namespace barrier_bench
