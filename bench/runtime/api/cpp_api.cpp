// The functions of barrier.hpp.
#include <fmt/format.h>

#include <atomic>

#include "runtime/api/standalone.hpp"
#include "runtime/machine/launcher_env.hpp"
#include "runtime/tuning/tuned.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

void warn_once(const std::string& message) {
  static std::atomic<bool> warned = false;
  if (!warned.exchange(true)) fmt::print(stderr, "barrier-bench: warning: {}\n", message);
}

/// Collective. Builds the barrier of this name for an application. `function` is the one that the
/// user called, for error messages.
std::unique_ptr<Barrier> make_by_name(std::string_view function, MPI_Comm communicator,
                                      std::string_view name, Form form) {
  if (communicator == MPI_COMM_NULL || is_inter(communicator))
    throw Error(fmt::format("{} needs an intracommunicator", function));
  require_same(communicator, fmt::format("names in {}", function), std::string(name));
  AlgorithmSpec wanted;
  together(communicator, [&] { wanted = choose_for_application(name); });
  const auto ranks = std::make_shared<Communicators>(communicator);
  const auto file =
      is_tuned(wanted) && form == Form::whole ? agree_on_tuning_file(*ranks, warn_once) : nullptr;
  const BarrierRequest request{
      wanted, Wait::adaptive, form, {Tuning::Races::at_once_and_when_earned}};
  return std::make_unique<StandaloneBarrier>(ranks, std::make_shared<ProgressEngine>(), request,
                                             file.get(),
                                             has_more_ranks_than_cpus(read_launcher_env()));
}

/// Keeps an application to the order of calls that a SplittableBarrier relies on.
class OrderCheckedBarrier final : public SplitBarrier {
 public:
  explicit OrderCheckedBarrier(std::unique_ptr<Barrier> barrier)
      : barrier_(std::move(barrier)), phases_(*barrier_->split_form()) {}

  /// Completes an open episode, since other ranks may need this one to pass their signals on.
  ~OrderCheckedBarrier() override {
    if (state_ == State::arrived) failure_of([this] { phases_.complete(); });
  }

  void arrive() override {
    if (state_ == State::arrived)
      throw Error("arrive was called twice: first call wait, or test until it is true");
    phases_.arrive();
    state_ = State::arrived;
  }

  bool test() override {
    if (state_ == State::outside) throw Error("test was called without arrive");
    if (state_ == State::arrived && phases_.test()) state_ = State::passed;
    return state_ == State::passed;
  }

  void wait() override {
    if (state_ == State::outside) throw Error("wait was called without arrive");
    if (std::exchange(state_, State::outside) == State::arrived) phases_.complete();
  }

 private:
  enum class State { outside, arrived, passed };

  std::unique_ptr<Barrier> barrier_;
  SplittableBarrier& phases_;
  State state_ = State::outside;
};

}  // namespace
}  // namespace barrier_bench::internal

std::unique_ptr<barrier_bench::Barrier> barrier_bench::make_barrier(MPI_Comm communicator,
                                                                    std::string_view name) {
  return internal::make_by_name("make_barrier", communicator, name, internal::Form::whole);
}

std::unique_ptr<barrier_bench::SplitBarrier> barrier_bench::make_split_barrier(
    MPI_Comm communicator, std::string_view name) {
  using namespace internal;
  return std::make_unique<OrderCheckedBarrier>(
      make_by_name("make_split_barrier", communicator, name, Form::split));
}
