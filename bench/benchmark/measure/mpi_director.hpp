// Orders and replies over MPI, and the watchdog that ends a launch when a reply does not come.
#pragma once

#include <mutex>

#include "benchmark/launch/watchdog.hpp"
#include "benchmark/measure/worker.hpp"

namespace barrier_bench::internal {

class MpiDirector final : public Director {
 public:
  /// `report_abort` is called from the watchdog's thread when the launch is about to be aborted.
  MpiDirector(const Communicators& world, Worker& worker, SampleLog& sample_log,
              const PvarReader& pvar_reader, const DeathWatch& death_watch, bool quiet,
              std::function<void(const std::string& why)> report_abort);

  void show_progress(const std::string& line) override;
  bool should_stop() override { return interrupted_ = stop_requested(); }

  /// Whether should_stop() has said yes.
  [[nodiscard]] bool interrupted() const { return interrupted_; }
  /// Lets the other ranks return from follow().
  void dismiss();

 private:
  std::vector<Reply> carry_out(Order order) override;
  [[nodiscard]] std::vector<int> ranks_for(const Order& order) const;
  /// Sends an order to one rank, and wakes the rank if it rests.
  void tell(int rank, const Order& order);
  [[nodiscard]] std::string who_is_stuck() const;
  /// Says why the launch must be aborted, and marks a case that hung.
  std::string describe_alarm(const Watchdog::Alarm& alarm);

  const Communicators& world_;
  Worker& worker_;
  const Plan& plan_ = log.plan;
  bool quiet_;
  std::int64_t last_progress_ns_ = now_ns();
  Order current_;
  std::vector<bool> resting_;
  bool interrupted_ = false;
  /// The main thread holds this lock except while an order is under way. The watchdog takes it for
  /// good, and can then read the log.
  std::mutex between_orders_;
  std::unique_lock<std::mutex> lock_{between_orders_};
  Watchdog watchdog_;
};

/// What all ranks but rank 0 do: carry out its orders until they are dismissed.
void follow(const Communicators& world, Worker& worker);

}  // namespace barrier_bench::internal
