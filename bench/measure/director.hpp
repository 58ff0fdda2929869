// Rank 0 directs and the others follow, so ranks cannot disagree on counts or order.
#pragma once

#include <functional>
#include <mutex>

#include "measure/logbook.hpp"
#include "measure/watchdog.hpp"
#include "measure/worker.hpp"

namespace barrier_bench {

class Director {
 public:
  struct Listeners {
    std::function<void(const std::string&)> progress;
    std::function<void()> round_finished;
    /// The launch is about to be aborted. Called from the watchdog's thread.
    std::function<void(const std::string& why)> stuck;
  };

  Director(const Job& job, const Plan& plan, Worker& worker, Logbook& logbook,
           const Lifelines& lifelines, Listeners listeners);

  /// Has the ranks concerned carry it out, while the others sleep. Returns their replies.
  std::vector<Reply> give(Order order);
  /// Lets the other ranks return from follow().
  void dismiss();

  [[nodiscard]] bool interrupted() const { return interrupted_; }
  /// Asks whether to stop here because of a signal, and remembers a yes.
  bool should_stop() { return interrupted_ = stop_requested(); }

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Worker& worker() const { return worker_; }
  [[nodiscard]] Logbook& logbook() const { return logbook_; }
  [[nodiscard]] const Listeners& listeners() const { return listeners_; }

 private:
  [[nodiscard]] std::vector<int> ranks_for(const Order& order) const;
  void tell(int rank, const Order& order);
  [[nodiscard]] std::string who_is_stuck() const;
  void last_words(const Watchdog::Alarm& alarm);

  const Job& job_;
  const Plan& plan_;
  Worker& worker_;
  Logbook& logbook_;
  Listeners listeners_;
  Order current_;
  std::vector<bool> resting_;
  bool interrupted_ = false;
  /// The main thread holds it except while an order is under way. The watchdog takes it for good,
  /// and can then read the logbook.
  std::mutex between_orders_;
  std::unique_lock<std::mutex> lock_{between_orders_};
  Watchdog watchdog_;
};

/// What all ranks but rank 0 do.
void follow(const Job& job, Worker& worker);

}  // namespace barrier_bench
