#include "drop_in/agreement.hpp"

#include <future>

#include "drop_in/report.hpp"
#include "drop_in/settings.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

/// Runs `step`, and warns if it takes long. It never gives up, since no time-out can tell a slow
/// rank from one that lacks the drop-in.
void with_reminder(const std::function<void()>& step) {
  std::promise<void> over;
  const auto remind = [ended = over.get_future().share()] {
    if (ended.wait_for(std::chrono::seconds(20)) == std::future_status::ready) return;
    say("warning: after 20 s, not all ranks have joined the drop-in's start. They never will if "
        "some lack the drop-in: start all with the same `barrier-run`. Still waiting");
  };
  // A rank that cannot start a thread must still take the step, or the others would wait for it.
  std::jthread reminder;
  failure_of([&] { reminder = std::jthread(remind); });
  const std::string failure = failure_of(step);
  over.set_value();
  if (!failure.empty()) throw Error(failure);
}

}  // namespace

Agreement::Agreement() : roll_call_(RollCall::answer(settings().hash)) {}

bool Agreement::by_roll_call() {
  if (!roll_call_) {
    if (is_reporting_rank())
      warn("without MPI_Init, the drop-in serves only jobs that lie on one host");
    return false;
  }
  const auto [obstacle, is_speaker] = roll_call_->close();
  if (is_speaker) warn(obstacle);
  return obstacle.empty();
}

bool Agreement::holds() {
  const std::lock_guard lock(mutex_);
  if (!holds_) holds_ = by_roll_call();
  return *holds_;
}

std::optional<Communicators> Agreement::settle_with(const std::function<MPI_Comm()>& everybody,
                                                    bool all_have_started) {
  const bool is_known = roll_call_ && all_have_started;
  if (is_known && !holds()) return std::nullopt;
  std::optional<Communicators> ranks;
  const auto connect = [&] { ranks.emplace(everybody()); };
  const auto connect_and_compare = [&] {
    connect();
    const auto settings_hash = static_cast<double>(settings().hash >> 12U);
    std::array extremes{settings_hash, -settings_hash};
    combine(ranks->all(), extremes);
    if (extremes[0] != -extremes[1]) throw Error(settings_differ_message);
  };
  const std::string failure =
      failure_of([&] { is_known ? connect() : with_reminder(connect_and_compare); });
  if (!failure.empty() && is_reporting_rank()) warn(failure);
  if (!failure.empty()) ranks.reset();
  const std::lock_guard lock(mutex_);
  holds_ = failure.empty();
  return ranks;
}

}  // namespace barrier_bench::internal::drop_in
