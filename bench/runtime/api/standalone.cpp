#include "runtime/api/standalone.hpp"

#include <fmt/format.h>

#include "runtime/tuning/tuning.hpp"
#include "support/registry.hpp"

namespace barrier_bench::internal {
namespace {

const Topology& this_machine() {
  static const Topology& topology = never_destroyed(Topology::of_this_machine());
  return topology;
}

/// Over `shm`, a rank need know only those of its node.
Seating locate_for(const std::optional<AlgorithmSpec>& wanted, const Communicators& ranks) {
  const Topology* topology = nullptr;
  if (wanted && wanted->name() != quickly_tuned)
    together(ranks.all(), [&] { topology = &this_machine(); });
  const bool over_mpi = wanted && wanted->transport() == Transport::mpi;
  Seating team = locate_ranks(ranks, over_mpi ? ranks.all() : ranks.node(), ranks.node(),
                              Position::in(topology, ranks.rank()));
  // The nodes' leaders must all wait in the same way.
  if (ranks.nodes() > team.nodes)
    team.oversubscribed = combined(ranks.all(), team.oversubscribed ? 1 : 0) > 0;
  return team;
}

}  // namespace

AlgorithmSpec choose_for_application(std::string_view name) {
  AlgorithmSpec wanted = Catalogue().parse_one(name);
  if (!wanted.algorithm->keeps_mpi_progressing()) {
    throw Error(fmt::format("{} cannot keep MPI progressing, so it could hang a correct program",
                            wanted.name()));
  }
  return wanted;
}

StandaloneBarrier::StandaloneBarrier(std::shared_ptr<const Communicators> ranks,
                                     std::shared_ptr<const ProgressEngine> engine,
                                     const std::optional<AlgorithmSpec>& wanted, Wait wait,
                                     Form form)
    : ranks_(std::move(ranks)), engine_(std::move(engine)), team_(locate_for(wanted, *ranks_)) {
  const AlgorithmSpec spec = wanted ? *wanted : first_guess(team_.size(), stays_on_cpu(wait));
  together(ranks_->all(),
           [&] { assembler_.emplace(BarrierRequest{spec, wait, form}, team_, ranks_->rank()); });
  if (spec.transport() == Transport::shm)
    together(ranks_->all(), [&] { segment_.emplace(ranks_->node(), assembler_->bytes()); });
  barrier_ = assembler_->build(*ranks_, segment_, [&engine = *engine_] { engine.turn(); });
  const std::string chosen = assembler_->choice().chosen;
  name_ = chosen.empty() ? spec.full_name() : chosen + "/shm";
}

void StandaloneBarrier::wait() { barrier_->wait(); }

}  // namespace barrier_bench::internal
