#include "measure/timing.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <numeric>
#include <random>
#include <thread>

#include "runtime/clock.hpp"
#include "runtime/mpi.hpp"

namespace barrier_bench {
namespace {

std::uint64_t compute(std::uint64_t state, std::int64_t steps) {
  for (; steps > 0; --steps) {
    state = state * state + 1;
    asm volatile("" : "+r"(state));
  }
  return state;
}

/// The warm-up also brings the ranks into step, so that all start their clocks together.
template <class Body>
double time_batch(std::int64_t count, Body body) {
  for (std::int64_t left = count / 8 + 1; left > 0; --left) body();
  const std::int64_t start = now_ns();
  for (std::int64_t left = count; left > 0; --left) body();
  return ns_since(start);
}

/// Tells how long this thread was kept from running.
class PreemptionMeter {
 public:
  [[nodiscard]] double preempted_ns() const {
    const PreemptionMeter now;
    // After a sleep, time off the CPU is no sign of anything.
    if (now.sleeps_ != sleeps_) return 0;
    return static_cast<double>((now.wall_ns_ - wall_ns_) - (now.cpu_ns_ - cpu_ns_));
  }

 private:
  static long count_sleeps() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
  }
  static std::int64_t cpu_time_ns() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  }

  long sleeps_ = count_sleeps();
  std::int64_t cpu_ns_ = cpu_time_ns();
  std::int64_t wall_ns_ = now_ns();
};

Reply time_with_work(Barrier& barrier, const Order& order, Work& work) {
  Reply reply;
  // Whichever goes second finds warmer caches, so they take turns.
  for (const bool with_barrier : {order.slot % 2 == 0, order.slot % 2 != 0}) {
    barrier.wait();
    if (with_barrier) {
      reply.figures.elapsed_ns = time_batch(order.count, [&] {
        work.run();
        barrier.wait();
      });
    } else {
      reply.figures.work_alone_ns = time_batch(order.count, [&] { work.run(); });
    }
  }
  return reply;
}

std::vector<std::int64_t> arrival_delays(const Pattern& pattern, const Order& order,
                                         const Seat& seat) {
  std::seed_seq seeds{seat.seed, static_cast<std::uint32_t>(order.slot),
                      static_cast<std::uint32_t>(seat.rank)};
  std::mt19937 random(seeds);
  std::uniform_int_distribution<std::int64_t> any_delay(0, pattern.duration_ns);
  std::vector<std::int64_t> delays(order.count);
  for (std::int64_t episode = 0; episode < order.count; ++episode) {
    // The rotation goes on from sample to sample, which may be shorter than one turn.
    const bool my_turn = (order.slot * order.count + episode) % seat.ranks == seat.rank;
    if (pattern.kind == Pattern::Kind::random) delays[episode] = any_delay(random);
    if (pattern.kind == Pattern::Kind::late && my_turn) delays[episode] = pattern.duration_ns;
  }
  return delays;
}

Reply time_each_call(Barrier& barrier, const Pattern& pattern, const Order& order,
                     const Seat& seat) {
  const std::vector<std::int64_t> delays = arrival_delays(pattern, order, seat);
  Reply reply{.stamps = std::vector<std::int64_t>(2 * order.count)};
  std::size_t episode = 0;
  reply.figures.elapsed_ns = time_batch(order.count, [&] {
    if (delays[episode] > 0) delay(delays[episode], seat.oversubscribed);
    const std::int64_t entry = now_ns();
    barrier.wait();
    reply.stamps[2 * episode + 1] = now_ns();
    reply.stamps[2 * episode] = entry;
    // The timed barriers overwrite the stamps of the warm-up.
    if (++episode == delays.size()) episode = 0;
  });
  return reply;
}

}  // namespace

double Work::calibrate() {
  constexpr std::int64_t steps = 50'000;
  double fastest = 0;
  for (int attempt = 0; attempt < 10; ++attempt) {
    const std::int64_t start = now_ns();
    compute(1, steps);
    fastest = std::max(fastest, steps / (ns_since(start) + 1));
  }
  return fastest;
}

void Work::prepare(const Pattern& pattern) {
  steps_ = std::llround(static_cast<double>(pattern.duration_ns) * steps_per_ns_);
  bytes_ = static_cast<std::size_t>(pattern.bytes);
  memory_.resize(std::max(memory_.size(), bytes_));
}

void Work::run() {
  constexpr std::size_t cache_line_bytes = 64;
  state_ = compute(state_, steps_);
  for (std::size_t offset = 0; offset < bytes_; offset += cache_line_bytes) ++memory_[offset];
  asm volatile("" ::: "memory");
}

void delay(std::int64_t nanoseconds, bool yield) {
  for (const std::int64_t end = now_ns() + nanoseconds; now_ns() < end;) {
    if (yield) std::this_thread::yield();
  }
}

Reply time_barrier(Barrier& barrier, const Pattern& pattern, const Order& order, const Seat& seat,
                   Work& work) {
  work.prepare(pattern);
  const PreemptionMeter meter;
  Reply reply;
  if (pattern.stamps_calls()) {
    reply = time_each_call(barrier, pattern, order, seat);
  } else if (pattern.kind == Pattern::Kind::work) {
    reply = time_with_work(barrier, order, work);
  } else {
    reply.figures.elapsed_ns = time_batch(order.count, [&] { barrier.wait(); });
  }
  reply.figures.preempted_ns = meter.preempted_ns();
  return reply;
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

Reply time_hand_over(MPI_Comm world, int partner, std::byte* line, std::int64_t round_trips) {
  constexpr int ready_tag = 3;
  const std::atomic_ref turn(*reinterpret_cast<std::uint32_t*>(line));
  const bool serves = partner != 0;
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
  const auto time_part = [&](std::int64_t count) { return time_batch(count, round_trip); };
  return {.figures = {.elapsed_ns = undisturbed_ns(round_trips, time_part)}};
}

}  // namespace barrier_bench
