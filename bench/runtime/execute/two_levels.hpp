// A barrier over several nodes: gather inside each node, the library's barrier among the nodes'
// leaders, release inside each node.
#pragma once

#include "runtime/execute/executors.hpp"
#include "runtime/machine/communicators.hpp"
#include "runtime/machine/mpi.hpp"

namespace barrier_bench::internal {

class TwoLevels final : public SplittableBarrier {
 public:
  /// `leaders` is null on all but a node's leader. The node's ranks share `released`, which must
  /// hold zero.
  TwoLevels(std::unique_ptr<Barrier> in_node, Word& released, MPI_Comm leaders,
            const Waiting& waiting)
      : in_node_(std::move(in_node)),
        released_(released),
        leaders_(leaders),
        waiting_(waiting),
        waiter_(waiting) {}

  SplittableBarrier* split_form() override { return phases_ != nullptr ? this : nullptr; }

  void wait() override {
    ++episode_;
    is_split_ = false;
    pass([this] { in_node_->wait(); });
  }

  void arrive() override {
    ++episode_;
    is_split_ = true;
    gathered_ = false;
    phases_->arrive();
  }

  bool test() override {
    if (!gathered_) {
      gathered_ = phases_->test();
      if (!gathered_) return false;
      if (leads()) check_mpi(PMPI_Ibarrier(leaders_, &request_));
    }
    if (!leads()) return reached(released_.load(std::memory_order_acquire), episode_);
    int passed = 0;
    check_mpi(MPI_Test(&request_, &passed, MPI_STATUS_IGNORE));
    if (passed != 0) waiter_.publish(released_, episode_);
    return passed != 0;
  }

  void complete() override {
    pass([this] {
      if (!gathered_) phases_->complete();
    });
  }

 private:
  [[nodiscard]] bool leads() const { return leaders_ != MPI_COMM_NULL; }

  /// Gathers this node's ranks, and then waits until all nodes have done so.
  template <class Gather>
  void pass(Gather gather) {
    try {
      gather();
    } catch (...) {
      // A check has given up on this node's barrier. The other nodes must not be stranded.
      if (leads()) lead();
      throw;
    }
    if (leads()) {
      lead();
    } else {
      waiter_.await(released_, episode_);
    }
  }

  /// A leader's part: meets the other leaders, and releases its own node.
  void lead() {
    // The blocking call is the faster one, but never gives its CPU up, and matches no nonblocking
    // one. The PMPI names bypass the drop-in.
    if (!is_split_ && waiting_.spins() && waiting_.wait != Wait::nap) {
      check_mpi(PMPI_Barrier(leaders_));
    } else {
      if (request_ == MPI_REQUEST_NULL) check_mpi(PMPI_Ibarrier(leaders_, &request_));
      wait_for({&request_, 1}, waiting_);
    }
    waiter_.publish(released_, episode_);
  }

  std::unique_ptr<Barrier> in_node_;
  SplittableBarrier* phases_ = in_node_->split_form();
  Word& released_;
  MPI_Comm leaders_;
  Waiting waiting_;
  Waiter waiter_;
  std::uint32_t episode_ = 0;
  bool is_split_ = false;
  bool gathered_ = false;
  MPI_Request request_ = MPI_REQUEST_NULL;
};

/// Makes one barrier for all nodes out of the barrier inside each. On one node it does nothing.
struct NodeJoiner {
  /// Collective over the node. Call it before building the node's barrier, so that a rank on which
  /// that build fails leaves nobody waiting here.
  void reset() const {
    if (ranks.nodes() == 1) return;
    synchronize(ranks.node());  // Everybody has left whatever was in this memory.
    if (ranks.leaders() != MPI_COMM_NULL) new (&released) Word(0);
    synchronize(ranks.node());
  }

  [[nodiscard]] std::unique_ptr<Barrier> join(std::unique_ptr<Barrier> in_node) const {
    if (ranks.nodes() == 1) return in_node;
    return std::make_unique<TwoLevels>(std::move(in_node), released, ranks.leaders(), waiting);
  }

  const Communicators& ranks;
  Word& released;
  Waiting waiting;
};

}  // namespace barrier_bench::internal
