#include "benchmark/measure/signal_storm.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>

#include "barrier_bench/error.hpp"
#include "runtime/machine/clock.hpp"

namespace barrier_bench::internal {
namespace {

thread_local timer_t storm_timer;
/// Zero while there is no storm.
thread_local volatile std::int64_t storm_gap_ns = 0;

/// Each signal sets the timer for the next, so that a slow machine still gets on in between.
void set_timer(int /*signal*/ = 0) {
  const int error = errno;
  const std::int64_t gap_ns = storm_gap_ns;
  const itimerspec next{{}, {gap_ns / 1'000'000'000, gap_ns % 1'000'000'000}};
  if (gap_ns > 0) timer_settime(storm_timer, 0, &next, nullptr);
  errno = error;
}

}  // namespace

SignalStorm::SignalStorm(int sharers) {
  constexpr double least_gap_ns = 40'000;
  const int signal = SIGRTMIN + 5;
  // The handler has no SA_RESTART, like those of many profilers and timers.
  struct sigaction action{};
  action.sa_handler = set_timer;
  sigaction(signal, &action, nullptr);
  double delivery_ns = HUGE_VAL;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const std::int64_t start = now_ns();
    std::raise(signal);
    delivery_ns = std::min(delivery_ns, ns_since(start));
  }

  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = signal;
  event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
  if (timer_create(CLOCK_MONOTONIC, &event, &storm_timer) != 0)
    throw Error(std::string("no timer can be made for the check with signals: ") +
                std::strerror(errno));
  storm_gap_ns = std::llround(sharers * std::max(least_gap_ns, 20 * delivery_ns));
  set_timer();
}

SignalStorm::~SignalStorm() {
  storm_gap_ns = 0;
  timer_delete(storm_timer);
}

}  // namespace barrier_bench::internal
