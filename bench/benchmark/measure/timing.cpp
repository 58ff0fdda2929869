#include "benchmark/measure/timing.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <ctime>
#include <numeric>

#include "runtime/machine/mpi.hpp"

namespace barrier_bench::internal {
namespace {

/// Tells how much this thread has run, and how long it was kept from running.
class CpuMeter {
 public:
  /// Among the threads of a team, the others are no disturbance.
  void read_into(RankTimes& times, bool among_threads = false) const {
    const CpuMeter now;
    const auto wall_ns = static_cast<double>(now.wall_ns_ - wall_ns_);
    const auto cpu_ns = static_cast<double>(now.cpu_ns_ - cpu_ns_);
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

  /// Not without a switch of threads: some kernels take a hypervisor's share off the CPU time too.
  [[nodiscard]] std::int64_t switched_out_ns() const {
    const CpuMeter now;
    if (now.usage_.ru_nvcsw + now.usage_.ru_nivcsw == usage_.ru_nvcsw + usage_.ru_nivcsw) return 0;
    return now.wall_ns_ - wall_ns_ - (now.cpu_ns_ - cpu_ns_);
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
                       bool among_threads) {
  const CpuMeter meter;
  RankTimes times = pattern.run(barrier, batch);
  meter.read_into(times, among_threads);
  return times;
}

double undisturbed_ns(std::int64_t count, const std::function<double(std::int64_t)>& time_part) {
  constexpr std::int64_t least_per_part = 500;  // Enough to dwarf a read of the clock.
  const std::int64_t parts = std::clamp<std::int64_t>(count / least_per_part, 1, 9);
  const std::int64_t per_part = count / parts;
  std::vector<double> times_ns(parts);
  for (double& time_ns : times_ns) time_ns = time_part(per_part);
  std::ranges::sort(times_ns);
  const double limit_ns = 3 * times_ns[(parts - 1) / 2];
  std::erase_if(times_ns, [&](double time_ns) { return time_ns > limit_ns; });
  return std::accumulate(times_ns.begin(), times_ns.end(), 0.0) * static_cast<double>(count) /
         static_cast<double>(per_part * std::ssize(times_ns));
}

RankTimes time_core_to_core(MPI_Comm world, int partner, bool serves, std::byte* line,
                            std::int64_t round_trips) {
  constexpr int ready_tag = 3;
  const std::atomic_ref turn(*reinterpret_cast<std::uint32_t*>(line));
  if (serves) {
    turn = 0;
    send(world, partner, ready_tag);
  } else {
    receive(world, partner, ready_tag);
  }

  std::uint32_t mine = serves ? 0 : 1;
  const auto round_trip = [&] {
    for (std::uint32_t expected = mine; !turn.compare_exchange_strong(expected, mine + 1);) {
      expected = mine;
    }
    mine += 2;
  };
  const auto time_part = [&](std::int64_t count) { return time_batch(now_ns, count, round_trip); };
  const CpuMeter meter;
  RankTimes times{undisturbed_ns(round_trips, time_part)};
  meter.read_into(times);
  return times;
}

double time_messages(MPI_Comm world, int partner, bool serves, std::int64_t round_trips) {
  constexpr int ball_tag = 4;
  const auto round_trip = [&] {
    if (serves) check_mpi(MPI_Send(nullptr, 0, MPI_BYTE, partner, ball_tag, world));
    check_mpi(MPI_Recv(nullptr, 0, MPI_BYTE, partner, ball_tag, world, MPI_STATUS_IGNORE));
    if (!serves) check_mpi(MPI_Send(nullptr, 0, MPI_BYTE, partner, ball_tag, world));
  };
  // A library may connect two ranks, or give them a faster path, only after some messages.
  std::array<double, 5> parts_ns{};
  const std::int64_t per_part = round_trips / std::ssize(parts_ns);
  for (double& ns : parts_ns) ns = time_batch(now_ns, per_part, round_trip);
  std::ranges::sort(parts_ns);
  return parts_ns[parts_ns.size() / 2] * static_cast<double>(round_trips) /
         static_cast<double>(per_part);
}

RankTimes find_stalls(MPI_Comm ranks) {
  constexpr std::int64_t length_ns = 2'000'000;
  constexpr std::int64_t shortest_gap_ns = 50'000;  // Longer than an interrupt.
  synchronize(ranks);
  const CpuMeter meter;
  const std::int64_t start = now_ns();
  std::int64_t latest = start;
  std::int64_t gaps_ns = 0;
  const auto read_clock = [&] {
    const std::int64_t before = std::exchange(latest, now_ns());
    if (latest - before > shortest_gap_ns) gaps_ns += latest - before;
  };
  while (latest - start < length_ns) read_clock();
  // Until all are done, or ranks that take turns on one real core would each see no gap.
  run_nonblocking([&](MPI_Request* request) { return MPI_Ibarrier(ranks, request); }, read_clock);
  read_clock();
  return {.elapsed_ns = static_cast<double>(latest - start),
          .stalled_ns =
              static_cast<double>(std::max<std::int64_t>(gaps_ns - meter.switched_out_ns(), 0))};
}

}  // namespace barrier_bench::internal
