// Runs a schedule on zero-byte messages. One tag does, since MPI keeps each pair's messages in
// order. The sends are not persistent ones, which Open MPI's message counters would miss.
#include <algorithm>

#include "runtime/executors.hpp"
#include "runtime/mpi.hpp"

namespace barrier_bench {
namespace {

class MessageBarrier final : public Barrier {
 public:
  MessageBarrier(Schedule steps, const Site& site)
      : steps_(std::move(steps)), communicator_(site.communicator), wait_(site.waiting.wait) {
    for (const Step& step : steps_) {
      sends_.resize(sends_.size() + step.signal.size());
      receives_.resize(std::max(receives_.size(), step.await.size()));
    }
  }

  void wait() override {
    MPI_Request* send = sends_.data();
    for (const Step& step : steps_) {
      for (const int peer : step.signal) {
        check_mpi(MPI_Isend(nullptr, 0, MPI_BYTE, peer, signal_tag, communicator_, send++));
      }
      if (wait_ == Wait::spin && step.await.size() == 1) {
        // Cheaper than a request and a wait for it.
        check_mpi(MPI_Recv(nullptr, 0, MPI_BYTE, step.await[0], signal_tag, communicator_,
                           MPI_STATUS_IGNORE));
        continue;
      }
      MPI_Request* receive = receives_.data();
      for (const int peer : step.await) {
        check_mpi(MPI_Irecv(nullptr, 0, MPI_BYTE, peer, signal_tag, communicator_, receive++));
      }
      complete({receives_.data(), step.await.size()}, wait_);
    }
    // Only now: a send may last until it is received, and the proof has signals never block.
    complete(sends_, wait_);
  }

 private:
  static constexpr int signal_tag = 0;

  Schedule steps_;
  MPI_Comm communicator_;
  Wait wait_;
  std::vector<MPI_Request> sends_;
  std::vector<MPI_Request> receives_;
};

class MessageBlueprint final : public Blueprint {
 public:
  explicit MessageBlueprint(Schedule steps) : steps_(std::move(steps)) {}

  std::unique_ptr<Barrier> build(const Site& site) override {
    return std::make_unique<MessageBarrier>(steps_, site);
  }

 private:
  Schedule steps_;
};

}  // namespace

std::unique_ptr<Blueprint> mpi_executor(const Schedule& steps) {
  return std::make_unique<MessageBlueprint>(steps);
}

}  // namespace barrier_bench
