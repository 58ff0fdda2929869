#include "drop_in/agreement.hpp"

#include <future>

#include "drop_in/report.hpp"
#include "drop_in/settings.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

constexpr const char* settings_differ =
    "BARRIER_BENCH_ALGORITHM differs between ranks, or another setting does";

/// No time-out can tell a slow rank from one that lacks the drop-in, so it only speaks.
void with_reminder(const std::function<void()>& step) {
  std::promise<void> over;
  const std::jthread reminder([ended = over.get_future()] {
    if (ended.wait_for(std::chrono::seconds(20)) == std::future_status::ready) return;
    say("warning: after 20 s, not all ranks have joined the drop-in's start. They never will if "
        "some lack the drop-in: start all with the same `barrier-run`. Still waiting");
  });
  const std::string failure = failure_of(step);
  over.set_value();
  if (!failure.empty()) throw Error(failure);
}

}  // namespace

Agreement::Agreement() : roll_call_(RollCall::answer(settings().hash)) {}

bool Agreement::by_roll_call() {
  if (!roll_call_) {
    if (speaks()) warn("without MPI_Init, the drop-in serves only jobs that lie on one host");
    return false;
  }
  const auto [all_present, same_settings, first_to_ask] = roll_call_->close();
  if (first_to_ask && !all_present)
    warn("some ranks lack the drop-in. Start all with the same `barrier-run`, after mpiexec");
  if (first_to_ask && !same_settings) warn(settings_differ);
  return all_present && same_settings;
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
    if (extremes[0] != -extremes[1]) throw Error(settings_differ);
  };
  const std::string failure =
      failure_of([&] { is_known ? connect() : with_reminder(connect_and_compare); });
  if (!failure.empty() && speaks()) warn(failure);
  if (!failure.empty()) ranks.reset();
  const std::lock_guard lock(mutex_);
  holds_ = failure.empty();
  return ranks;
}

}  // namespace barrier_bench::internal::drop_in
