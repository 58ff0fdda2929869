// The one way from a name to a running barrier. The benchmark, the API and the drop-in all take
// it, so that what is timed is what is handed over.
#pragma once

#include "runtime/catalogue/catalogue.hpp"
#include "runtime/execute/segment.hpp"
#include "runtime/machine/seating.hpp"

namespace barrier_bench::internal {

class ProgramBarrier;
struct NodeJoiner;

struct BarrierRequest {
  AlgorithmSpec spec;
  Wait wait = Wait::spin;
  Form form = Form::whole;
  Tuning tuning{};
};

/// What the benchmark varies from one build of a barrier over `shm` to the next.
struct Variation {
  /// How many bytes into the members' zones the barrier's words begin.
  std::size_t offset = 0;
  /// A way of waiting that replaces the request's.
  std::optional<Wait> wait{};
  std::uint32_t initial_value = 0;
};

/// Prepares one barrier once, and builds it as often as needed. Over `shm` on several nodes, the
/// algorithm runs inside each node, and MPI_Barrier joins the nodes.
class Assembler {
 public:
  /// Prepares the barrier for one of a team's ranks, without communication. Over `shm`, the team's
  /// ranks on other nodes may be left out. Throws as AlgorithmSpec::prepare() does, and Error if
  /// the barrier lacks that form. `team` must outlive it.
  Assembler(const BarrierRequest& request, const Seating& team, int rank);
  Assembler(const Assembler&) = delete;
  Assembler& operator=(const Assembler&) = delete;

  /// The bytes that this rank's zone of the Segment must hold. Under `sleep`, the Segment must be
  /// mirrored.
  [[nodiscard]] std::size_t bytes() const {
    return prepared_->bytes() + default_padding(team_.locality);
  }
  [[nodiscard]] Choice choice() const { return prepared_->choice(); }
  /// How often `tuned` has reviewed its choice, and how long that took in all.
  [[nodiscard]] int reviews() const { return reviews_; }
  [[nodiscard]] double review_ns() const { return review_ns_; }

  /// Collective. Over `shm` the barrier lies in the members' zones of `memory`. It calls `progress`
  /// to keep MPI working, and must not outlive this Assembler. Over MPI, destroying it may be
  /// collective too.
  std::unique_ptr<Barrier> build(const Communicators& ranks, const std::optional<Segment>& memory,
                                 const std::function<void()>& progress,
                                 const Variation& variation = {});

 private:
  /// The ranks that the algorithm itself joins: this node's, or the whole team.
  [[nodiscard]] const Seating& members() const { return in_node_ ? *in_node_ : team_; }
  std::unique_ptr<Barrier> build_over_mpi(const Communicators& ranks, BuildContext context);
  /// Under a way of waiting that is meant for programs, the result is a ProgramBarrier.
  std::unique_ptr<Barrier> build_in_shared_memory(const Communicators& ranks, const Segment& memory,
                                                  std::size_t offset, BuildContext context);
  /// Has `wrapper` call review() when the algorithm next wants to choose again, if it ever does.
  void plan_review(ProgramBarrier& wrapper, const NodeJoiner& nodes);
  /// Collective. Lets the algorithm choose again, and puts its choice into `wrapper`.
  void review(ProgramBarrier& wrapper, const NodeJoiner& nodes);

  BarrierRequest request_;
  const Seating& team_;
  std::optional<Seating> in_node_;
  std::unique_ptr<PreparedBarrier> prepared_;
  /// A barrier over MPI has a communicator of its own, so that its stray messages harm no other.
  Communicator own_communicator_;
  int reviews_ = 0;
  double review_ns_ = 0;
};

}  // namespace barrier_bench::internal
