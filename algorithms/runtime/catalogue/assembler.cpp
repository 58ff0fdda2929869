#include "runtime/catalogue/assembler.hpp"

#include "runtime/catalogue/two_levels.hpp"
#include "runtime/shm/keep_progressing.hpp"

namespace barrier_bench::internal {
namespace {

/// Those of the wrappers round an algorithm. They lie before its own, in the node's first zone.
struct WrapperWords {
  Word released;
  Word alarm;
};

Locality locality_among(const Locality& locality, const std::vector<int>& members) {
  Locality among;
  for (const Level& level : locality) {
    std::map<int, int> first;
    std::vector<int>& leader = among.emplace_back(Level{level.name}).leader;
    for (const int member : members)
      leader.push_back(first.try_emplace(level.leader[member], leader.size()).first->second);
  }
  return among;
}

}  // namespace

TeamCommunicators::TeamCommunicators(Communicator members, const Seating& team)
    : all(std::move(members)) {
  if (team.nodes == 1) return;
  node = Communicator::split(all.get(), team.node_of[rank_in(all.get())]);
  leaders = Communicator::split(all.get(), rank_in(node.get()) == 0 ? 0 : MPI_UNDEFINED);
}

Assembler::Assembler(const AlgorithmSpec& spec, Transport transport, const Seating& team,
                     int member, Form form)
    : transport_(transport), form_(form), team_(team) {
  if (form == Form::split && spec.algorithm->form != Form::split)
    throw Error(spec.name() + " has no split form");
  std::vector<int> neighbours;
  for (int other = 0; transport == Transport::shm && other < team.size(); ++other) {
    if (team.node_of[other] != team.node_of[member]) continue;
    neighbours.push_back(other);
    zones_.push_back(team.place_in_node[other]);
  }
  if (transport == Transport::mpi || team.nodes == 1) {
    prepared_ = spec.prepare(transport, member, team.locality);
    return;
  }
  locality_ = locality_among(team.locality, neighbours);
  const auto in_node = std::ranges::find(neighbours, member) - neighbours.begin();
  prepared_ = spec.prepare(transport, static_cast<int>(in_node), locality_);
}

std::size_t Assembler::bytes() const { return prepared_->bytes() + default_padding; }

std::unique_ptr<Barrier> Assembler::build(const TeamCommunicators& communicators, Wait wait,
                                          const std::optional<Segment>& memory, std::size_t offset,
                                          const std::function<void()>& meanwhile) {
  MPI_Comm all = communicators.all.get();
  const auto progress = [this, meanwhile] {
    engine_.turn();
    meanwhile();
  };
  BuildContext context{
      .waiting = {.wait = wait, .crowded = team_.oversubscribed, .progress = progress},
      .form = form_};
  if (transport_ == Transport::mpi) {
    if (!own_) own_ = Communicator::duplicate(all);
    context.communicator = own_.get();
    context.synchronize = [all] { synchronize(all); };
    return prepared_->build(context);
  }
  context.communicator = communicators.in_node();
  context.synchronize = [node = context.communicator] { synchronize(node); };
  for (const int zone : zones_) context.zones.push_back(memory.value().zone(zone) + offset);
  if (team_.nodes == 1 && !is_for_applications(wait)) return prepared_->build(context);

  auto& words = *reinterpret_cast<WrapperWords*>(context.zones.front());
  for (std::byte*& zone : context.zones) zone += default_padding;
  if (!is_for_applications(wait)) return build_levels(context, communicators, words.released);

  const auto wrapper = [progress, &words, crowded = team_.oversubscribed] {
    return std::make_unique<KeepProgressing>(progress, words.alarm, crowded);
  };
  auto barrier = wrapper();
  context.waiting.progress = [outer = barrier.get()] { outer->progress_while_waiting(); };
  context.like_in_use = [wrapper](std::unique_ptr<Barrier> inner) {
    auto twin = wrapper();
    twin->wrap(std::move(inner));
    return twin;
  };
  // Beside the library's barrier among nodes, a better one inside them would gain little.
  barrier->wrap(build_levels(context, communicators, words.released),
                [this] { return team_.nodes == 1 ? prepared_->review() : nullptr; });
  return barrier;
}

std::unique_ptr<Barrier> Assembler::build_levels(const BuildContext& context,
                                                 const TeamCommunicators& communicators,
                                                 Word& released) {
  if (team_.nodes == 1) return prepared_->build(context);
  context.synchronize();  // Everybody has left whatever was in this memory.
  if (communicators.leaders) new (&released) Word(0);
  return std::make_unique<TwoLevels>(prepared_->build(context), released,
                                     communicators.leaders.get(), context.waiting);
}

}  // namespace barrier_bench::internal
