#include "benchmark/measure/timing.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <ctime>

#include "runtime/machine/mpi.hpp"

namespace barrier_bench::internal {
namespace {

/// Tells how much this thread has run, and how long it was kept from running.
class CpuMeter {
 public:
  /// Fills in the CPU's figures since this meter was made. `among_threads`, the process's other
  /// threads are teammates and no disturbance.
  void read_into(RankTimes& times, bool among_threads) const {
    const CpuMeter now;
    const auto wall_ns = static_cast<double>(now.wall_ns_ - wall_ns_);
    const auto cpu_ns = static_cast<double>(now.cpu_ns_ - cpu_ns_);
    times.wall_ns = wall_ns;
    times.cpu_share = cpu_ns < wall_ns ? cpu_ns / wall_ns : 1;
    if (!among_threads)
      times.other_threads_ns = static_cast<double>(now.process_cpu_ns_ - process_cpu_ns_) - cpu_ns;
    // After a sleep, time off the CPU is no sign of anything. But a rank also sleeps on a lock of
    // MPI's that a busy thread of its own holds.
    const bool slept = now.usage_.ru_nvcsw != usage_.ru_nvcsw;
    const bool was_ousted = now.usage_.ru_nivcsw != usage_.ru_nivcsw;
    if (!slept || (was_ousted && times.other_threads_ns > wall_ns / 10))
      times.preempted_ns = wall_ns - cpu_ns;
  }

 private:
  static rusage usage_so_far() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage;
  }
  static std::int64_t cpu_time_ns(clockid_t of) {
    timespec time{};
    clock_gettime(of, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  }

  rusage usage_ = usage_so_far();
  std::int64_t process_cpu_ns_ = cpu_time_ns(CLOCK_PROCESS_CPUTIME_ID);
  std::int64_t cpu_ns_ = cpu_time_ns(CLOCK_THREAD_CPUTIME_ID);
  std::int64_t wall_ns_ = now_ns();
};

}  // namespace

RankTimes time_barrier(Barrier& barrier, const PatternKind& pattern, const Batch& batch,
                       std::int64_t start_age, bool among_threads) {
  for (std::int64_t left = start_age; left > 0; --left) barrier.wait();
  const CpuMeter meter;
  RankTimes times = pattern.run(barrier, batch);
  meter.read_into(times, among_threads);
  return times;
}

RankTimes probe_noise(MPI_Comm ranks) {
  std::vector<std::int64_t> readings(2);
  readings.reserve(2 + 2 * probe_length_ns / least_hold_up_ns);
  synchronize(ranks);
  const std::int64_t start = now_ns();
  std::int64_t latest = start;
  const auto read_clock = [&] {
    const std::int64_t before = std::exchange(latest, now_ns());
    if (latest - before > least_hold_up_ns) readings.insert(readings.end(), {before, latest});
  };
  while (latest - start < probe_length_ns) read_clock();
  // A rank goes on reading until all are done, or ranks that take turns on one real core would each
  // see no gap.
  run_nonblocking([&](MPI_Request* request) { return MPI_Ibarrier(ranks, request); }, read_clock);
  read_clock();
  std::tie(readings[0], readings[1]) = std::pair(start, latest);
  return {.readings = std::move(readings)};
}

}  // namespace barrier_bench::internal
