#include "runtime/catalogue/assembler.hpp"

#include "runtime/execute/program_barrier.hpp"
#include "runtime/execute/two_levels.hpp"
#include "support/deep_stack.hpp"

namespace barrier_bench::internal {
namespace {

/// Those of the wrappers round an algorithm. They lie before its own, in the node's first zone.
struct WrapperWords {
  Word released;
  Word alarm;
  Word bell;
};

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
  const Wait wait = variation.wait.value_or(request_.wait);
  BuildContext context{
      .waiting = {.wait = wait, .crowded = team_.oversubscribed, .progress = progress},
      .initial_value = variation.initial_value,
      .form = request_.form,
      .tuning = request_.tuning};
  if (request_.spec.transport() != Transport::shm) {
    if (!own_) own_ = Communicator::duplicate(ranks.all());
    context.communicator = own_.get();
    context.synchronize = [all = ranks.all()] { synchronize(all); };
    return prepared_->build(context);
  }
  context.communicator = ranks.node();
  context.synchronize = [node = ranks.node()] { synchronize(node); };
  if (wait == Wait::sleep) context.waiting.sleepers_offset = memory.value().mirror_offset();
  for (const Seat& seat : members().seats)
    context.zones.push_back(memory.value().zone(seat.place_in_node) + variation.offset);
  auto& words = *reinterpret_cast<WrapperWords*>(context.zones.front());
  for (std::byte*& zone : context.zones) zone += default_padding(team_.locality);
  if (wait == Wait::nap) context.waiting.bell = &words.bell;

  std::unique_ptr<ProgramBarrier> barrier;
  if (is_for_applications(wait)) {
    const ProgressPace pace(progress, words.alarm, team_.oversubscribed);
    barrier = std::make_unique<ProgramBarrier>(pace);
    context.waiting.progress = barrier->progress();
    context.like_in_use = [pace](Waiting waiting, const BuildContext::Build& build) {
      auto twin = std::make_unique<ProgramBarrier>(pace);
      waiting.progress = twin->progress();
      twin->wrap(build(waiting));
      return twin;
    };
  }
  const JoinNodes join_nodes = [&ranks, &released = words.released, waiting = context.waiting](
                                   const BuildInNode& build) -> std::unique_ptr<Barrier> {
    if (ranks.nodes() == 1) return build();
    // These come before the build, so that a rank on which it fails leaves nobody waiting.
    synchronize(ranks.node());  // Everybody has left whatever was in this memory.
    if (ranks.leaders() != MPI_COMM_NULL) new (&released) Word(0);
    synchronize(ranks.node());
    return std::make_unique<TwoLevels>(build(), released, ranks.leaders(), waiting);
  };
  std::unique_ptr<Barrier> joined = join_nodes([&] { return prepared_->build(context); });
  if (!barrier) return joined;
  barrier->wrap(std::move(joined));
  plan_review(*barrier, join_nodes);
  return barrier;
}

void Assembler::plan_review(ProgramBarrier& barrier, const JoinNodes& join_nodes) {
  const std::uint64_t barriers = prepared_->barriers_until_review();
  if (barriers == 0) return;
  barrier.review_after(barriers, [this, &barrier, join_nodes] {
    const std::int64_t start = now_ns();
    with_deep_stack([&] { barrier.wrap(join_nodes([&] { return prepared_->review(); })); });
    ++reviews_;
    review_ns_ += ns_since(start);
    plan_review(barrier, join_nodes);
  });
}

}  // namespace barrier_bench::internal
