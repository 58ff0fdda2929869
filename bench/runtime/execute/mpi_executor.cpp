// Runs a schedule on zero-byte messages. One tag does, since MPI keeps each pair's messages in
// order. The sends are not persistent ones, which Open MPI's message counters would miss.
#include <algorithm>
#include <thread>

#include "runtime/execute/executors.hpp"
#include "runtime/machine/mpi.hpp"

namespace barrier_bench::internal {
namespace {

/// Drops finished requests from the front of `requests`. Returns whether none is left.
bool test_all(std::span<MPI_Request>& requests) {
  for (int done = 0; !requests.empty(); requests = requests.subspan(1)) {
    check_mpi(MPI_Test(requests.data(), &done, MPI_STATUS_IGNORE));
    if (done == 0) return false;
  }
  return true;
}

class MessageBarrier final : public SplittableBarrier {
 public:
  MessageBarrier(Schedule steps, const BuildContext& context)
      : steps_(std::move(steps)), communicator_(context.communicator), waiting_(context.waiting) {
    for (const Step& step : steps_) {
      sends_.resize(sends_.size() + step.signal.size());
      receives_.resize(std::max(receives_.size(), step.await.size()));
      if (!step.signal.empty()) steps_that_signal_ = &step - steps_.data() + 1;
    }
  }

  void wait() override {
    start();
    complete();
  }

  /// Goes only as far as the last step that signals, since no other rank waits for the rest.
  void arrive() override {
    start();
    advance_to(steps_that_signal_);
  }

  bool test() override {
    std::span<MPI_Request> sends = sends_;
    return advance_to(std::ssize(steps_)) && test_all(awaited_) && test_all(sends);
  }

  void complete() override {
    wait_for(awaited_, waiting_);
    for (; begun_ < std::ssize(steps_); ++begun_) {
      const Step& step = steps_[begun_];
      signal(step);
      if (waiting_.wait == Wait::spin && step.await.size() == 1) {
        // A blocking receive is cheaper than a request and a wait for it.
        check_mpi(MPI_Recv(nullptr, 0, MPI_BYTE, step.await[0], signal_tag, communicator_,
                           MPI_STATUS_IGNORE));
      } else {
        wait_for(expect(step), waiting_);
      }
    }
    // Sends are awaited last: one may last until it is received, and the proof assumes that signals
    // never block.
    wait_for(sends_, waiting_);
  }

 private:
  static constexpr int signal_tag = 0;

  void start() {
    fence_processor();
    begun_ = 0;
    next_send_ = sends_.data();
    awaited_ = {};
  }

  /// Begins steps without blocking, until `steps` have begun. Returns whether it got that far.
  bool advance_to(std::ptrdiff_t steps) {
    for (; begun_ < steps && test_all(awaited_); ++begun_) {
      signal(steps_[begun_]);
      awaited_ = expect(steps_[begun_]);
    }
    return begun_ == steps;
  }

  void signal(const Step& step) {
    for (const int peer : step.signal)
      check_mpi(MPI_Isend(nullptr, 0, MPI_BYTE, peer, signal_tag, communicator_, next_send_++));
  }

  /// Posts the receives of a step.
  std::span<MPI_Request> expect(const Step& step) {
    MPI_Request* receive = receives_.data();
    for (const int peer : step.await)
      check_mpi(MPI_Irecv(nullptr, 0, MPI_BYTE, peer, signal_tag, communicator_, receive++));
    return {receives_.data(), receive};
  }

  Schedule steps_;
  std::ptrdiff_t steps_that_signal_ = 0;
  MPI_Comm communicator_;
  Waiting waiting_;
  std::vector<MPI_Request> sends_;
  std::vector<MPI_Request> receives_;
  /// The steps of this episode that have begun, the next free send, and the open receives.
  std::ptrdiff_t begun_ = 0;
  MPI_Request* next_send_ = nullptr;
  std::span<MPI_Request> awaited_;
};

class PreparedOnMessages final : public PreparedBarrier {
 public:
  explicit PreparedOnMessages(Schedule steps) : steps_(std::move(steps)) {}

  std::unique_ptr<Barrier> build(const BuildContext& context) override {
    return std::make_unique<MessageBarrier>(steps_, context);
  }

 private:
  Schedule steps_;
};

}  // namespace

void pause_between_tests(const Waiting& waiting, Waited& waited) {
  if (waiting.wait == Wait::yield) {
    std::this_thread::yield();
  } else if (waiting.wait == Wait::sleep) {
    // MPI cannot wake a sleeper, so this is the shortest nap that the kernel gives.
    std::this_thread::sleep_for(std::chrono::microseconds(1));
  } else if (waiting.wait != Wait::spin) {
    give_way(waiting.wait, waiting.crowded, waited);
  }
}

void wait_for(std::span<MPI_Request> requests, const Waiting& waiting) {
  Waited waited;
  // Requests are awaited one by one: MPICH's Waitall and Testall cost more, and any test advances
  // all.
  for (MPI_Request& request : requests) {
    if (waiting.wait == Wait::spin) {
      check_mpi(MPI_Wait(&request, MPI_STATUS_IGNORE));
      continue;
    }
    for (int done = 0;;) {
      check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
      if (done != 0) break;
      pause_between_tests(waiting, waited);
    }
  }
}

std::unique_ptr<PreparedBarrier> mpi_executor(const Schedule& steps) {
  return std::make_unique<PreparedOnMessages>(steps);
}

}  // namespace barrier_bench::internal
