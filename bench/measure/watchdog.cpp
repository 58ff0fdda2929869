#include "measure/watchdog.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "launch.hpp"
#include "runtime/clock.hpp"

namespace barrier_bench {
namespace {

using namespace std::chrono_literals;

std::atomic<bool> stop_was_requested = false;

void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

/// Only MPI_Abort makes every launcher end with our status, and only the main thread may call it.
[[noreturn]] void abort_from(pthread_t main_thread) {
  handle(SIGUSR2, [](int) { abort_launch(); });
  pthread_kill(main_thread, SIGUSR2);
  // The signal may have found the main thread holding a lock that MPI_Abort needs.
  std::this_thread::sleep_for(5s);
  std::_Exit(1);
}

}  // namespace

void catch_stop_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) handle(signal, [](int) { request_stop(); });
}

void request_stop() { stop_was_requested = true; }

bool stop_requested() { return stop_was_requested; }

Watchdog::Watchdog(std::function<void(Cause)> last_words)
    : thread_(&Watchdog::watch, this, std::move(last_words), pthread_self()) {}

void Watchdog::arm(std::int64_t timeout_ns) { deadline_ns_ = now_ns() + timeout_ns; }

void Watchdog::retire() {
  {
    const std::lock_guard lock(mutex_);
    retired_ = true;
  }
  retirement_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Watchdog::watch(const std::function<void(Cause)>& last_words, pthread_t main_thread) {
  // Seldom, since each look takes a CPU from a rank.
  constexpr auto interval = 200ms;
  constexpr std::int64_t time_to_finish_round_ns = 2'000'000'000;
  std::int64_t stop_deadline_ns = never;
  std::unique_lock lock(mutex_);
  while (!retirement_.wait_for(lock, interval, [this] { return retired_; })) {
    const std::int64_t now = now_ns();
    if (stop_requested())
      stop_deadline_ns = std::min(stop_deadline_ns, now + time_to_finish_round_ns);
    const bool timed_out = now > deadline_ns_;
    if (!timed_out && now <= stop_deadline_ns) continue;
    last_words(timed_out ? Cause::timeout : Cause::stop_signal);
    abort_from(main_thread);
  }
}

}  // namespace barrier_bench
