#include "runtime/catalogue/assembler.hpp"

#include "runtime/execute/program_barrier.hpp"
#include "runtime/execute/two_levels.hpp"
#include "support/deep_stack.hpp"

namespace barrier_bench::internal {
namespace {

/// The shared words that the wrappers round an algorithm need. They lie at the start of the node's
/// first zone, before the algorithm's own words.
struct WrapperWords {
  /// For TwoLevels.
  Word released;
  /// For ProgressPace.
  Word alarm;
  /// For Waiting::bell.
  Word bell;
};

/// The members of `team` that are on the same node as `rank`.
Seating node_of(const Seating& team, int rank) {
  const int node = team.seats[team.member(rank).value()].node;
  std::vector<int> members = first_ranks(team.size());
  std::erase_if(members, [&](int member) { return team.seats[member].node != node; });
  return team.among(members);
}

}  // namespace

Assembler::Assembler(const BarrierRequest& request, const Seating& team, int rank)
    : request_(request), team_(team) {
  const AlgorithmSpec& spec = request.spec;
  spec.require_available(request.form);
  if (spec.transport() == Transport::shm && team.nodes > 1) in_node_ = node_of(team, rank);
  prepared_ = spec.prepare(members().member(rank).value(), members().locality);
}

std::unique_ptr<Barrier> Assembler::build(const Communicators& ranks,
                                          const std::optional<Segment>& memory,
                                          const std::function<void()>& progress,
                                          const Variation& variation) {
  const BuildContext context{.waiting = {.wait = variation.wait.value_or(request_.wait),
                                         .crowded = team_.oversubscribed,
                                         .progress = progress},
                             .initial_value = variation.initial_value,
                             .form = request_.form,
                             .tuning = request_.tuning};
  if (request_.spec.transport() != Transport::shm) return build_over_mpi(ranks, context);
  return build_in_shared_memory(ranks, memory.value(), variation.offset, context);
}

std::unique_ptr<Barrier> Assembler::build_over_mpi(const Communicators& ranks,
                                                   BuildContext context) {
  if (!own_communicator_) own_communicator_ = Communicator::duplicate(ranks.all());
  context.communicator = own_communicator_.get();
  context.synchronize = std::bind_front(synchronize, ranks.all());
  return prepared_->build(context);
}

std::unique_ptr<Barrier> Assembler::build_in_shared_memory(const Communicators& ranks,
                                                           const Segment& memory,
                                                           std::size_t offset,
                                                           BuildContext context) {
  context.communicator = ranks.node();
  context.synchronize = std::bind_front(synchronize, ranks.node());
  for (const Seat& seat : members().seats)
    context.zones.push_back(memory.zone(seat.place_in_node) + offset);
  auto& words = *reinterpret_cast<WrapperWords*>(context.zones.front());
  for (std::byte*& zone : context.zones) zone += default_padding(team_.locality);

  Waiting& waiting = context.waiting;
  if (waiting.wait == Wait::sleep) waiting.sleepers_offset = memory.mirror_offset();
  if (waiting.wait == Wait::nap) waiting.bell = &words.bell;
  std::unique_ptr<ProgramBarrier> wrapper;
  if (is_for_applications(waiting.wait)) {
    context.program_pace =
        std::make_shared<const ProgressPace>(waiting.progress, words.alarm, team_.oversubscribed);
    wrapper = std::make_unique<ProgramBarrier>(*context.program_pace);
    waiting.progress = wrapper->progress();
  }

  const NodeJoiner nodes{ranks, words.released, waiting};
  nodes.reset();
  std::unique_ptr<Barrier> barrier = nodes.join(prepared_->build(context));
  if (!wrapper) return barrier;
  wrapper->wrap(std::move(barrier));
  plan_review(*wrapper, nodes);
  return wrapper;
}

void Assembler::plan_review(ProgramBarrier& wrapper, const NodeJoiner& nodes) {
  const std::uint64_t barriers = prepared_->barriers_until_review();
  if (barriers == 0) return;
  wrapper.review_after(barriers, [this, &wrapper, nodes] { review(wrapper, nodes); });
}

void Assembler::review(ProgramBarrier& wrapper, const NodeJoiner& nodes) {
  const std::int64_t start = now_ns();
  with_deep_stack([&] {
    nodes.reset();
    wrapper.wrap(nodes.join(prepared_->review()));
  });
  ++reviews_;
  review_ns_ += ns_since(start);
  plan_review(wrapper, nodes);
}

}  // namespace barrier_bench::internal
