#include "benchmark/launch/watchdog.hpp"

#include <csignal>

#include "benchmark/launch/mpi_session.hpp"

namespace barrier_bench::internal {
namespace {

using namespace std::chrono_literals;

std::atomic<bool> stop_was_requested = false;

}  // namespace

void catch_stop_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    std::signal(signal, [](int) { request_stop(); });
  }
  std::signal(SIGPIPE, SIG_IGN);
}

void request_stop() { stop_was_requested = true; }

bool stop_requested() { return stop_was_requested; }

Watchdog::Watchdog(std::int64_t timeout_ns, const DeathWatch& death_watch,
                   std::function<void(const Alarm&)> report_alarm)
    : timeout_(timeout_ns),
      death_watch_(death_watch),
      thread_([this, report = std::move(report_alarm), main_thread = pthread_self()] {
        std::unique_lock lock(mutex_);
        const std::optional<Alarm> alarm = await_alarm(lock);
        if (!alarm) return;
        report(*alarm);
        abort_launch_from(main_thread);
      }) {}

void Watchdog::retire() {
  {
    const std::lock_guard lock(mutex_);
    retired_ = true;
  }
  retirement_.notify_one();
  if (thread_.joinable()) thread_.join();
}

std::optional<Watchdog::Alarm> Watchdog::await_alarm(std::unique_lock<std::mutex>& lock) {
  // The thread wakes seldom, since that takes a CPU from a rank.
  constexpr auto interval = 200ms;
  constexpr auto time_to_finish_round = 2s;
  // Time is counted in wake-ups and not read from a clock, so that a suspended job is not taken to
  // have hung.
  auto in_this_order = 0ms;
  auto since_stop_signal = 0ms;
  std::int64_t last_seen = nothing;
  while (!retirement_.wait_for(lock, interval, [this] { return retired_; })) {
    const std::int64_t order = armed_for_;
    in_this_order = order != nothing && order == last_seen ? in_this_order + interval : 0ms;
    last_seen = order;
    if (stop_requested()) since_stop_signal += interval;

    if (const auto rank = death_watch_.dead_rank()) return Alarm{Alarm::Cause::death, *rank};
    if (in_this_order >= timeout_) return Alarm{Alarm::Cause::timeout};
    if (since_stop_signal > time_to_finish_round) return Alarm{Alarm::Cause::stop_signal};
  }
  return std::nullopt;
}

}  // namespace barrier_bench::internal
