// Ends a launch that cannot end itself. Rank 0 may be the one that is stuck, so this is a thread,
// and it makes no MPI call.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>

#include "benchmark/launch/death_watch.hpp"

namespace barrier_bench::internal {

/// From now on SIGINT, SIGTERM and SIGHUP only ask the run to stop, and SIGPIPE does not end it.
void catch_stop_signals();
void request_stop();
bool stop_requested();

class Watchdog {
 public:
  struct Alarm {
    enum class Cause { timeout, stop_signal, death };
    Cause cause;
    int dead_rank = 0;
  };

  /// `report_alarm` runs on the watchdog's thread, after which the launch is aborted.
  Watchdog(std::int64_t timeout_ns, const DeathWatch& death_watch,
           std::function<void(const Alarm&)> report_alarm);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() { retire(); }

  /// Starts the time-out for the order with that `serial`.
  void arm(std::uint32_t serial) { armed_for_ = serial; }
  void disarm() { armed_for_ = nothing; }
  /// Ends the thread.
  void retire();

 private:
  static constexpr std::int64_t nothing = -1;

  /// Waits for a cause to end the launch. Returns nothing if retire() comes first.
  std::optional<Alarm> await_alarm(std::unique_lock<std::mutex>& lock);

  std::chrono::nanoseconds timeout_;
  const DeathWatch& death_watch_;
  std::atomic<std::int64_t> armed_for_ = nothing;
  std::mutex mutex_;
  std::condition_variable retirement_;
  bool retired_ = false;
  std::thread thread_;
};

}  // namespace barrier_bench::internal
