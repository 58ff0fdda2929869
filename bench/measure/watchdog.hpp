// Ends a launch that cannot end itself. Rank 0 may be the one that is stuck, so this is a thread,
// and it makes no MPI call.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>

namespace barrier_bench {

/// From now on SIGINT, SIGTERM and SIGHUP only ask the run to stop.
void catch_stop_signals();
void request_stop();
bool stop_requested();

class Watchdog {
 public:
  enum class Cause { timeout, stop_signal };

  /// `last_words` runs on the watchdog's thread, after which the launch is aborted.
  explicit Watchdog(std::function<void(Cause)> last_words);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() { retire(); }

  void arm(std::int64_t timeout_ns);
  void disarm() { deadline_ns_ = never; }
  void retire();

 private:
  static constexpr std::int64_t never = INT64_MAX;

  void watch(const std::function<void(Cause)>& last_words, pthread_t main_thread);

  std::atomic<std::int64_t> deadline_ns_ = never;
  std::mutex mutex_;
  std::condition_variable retirement_;
  bool retired_ = false;
  std::thread thread_;
};

}  // namespace barrier_bench
