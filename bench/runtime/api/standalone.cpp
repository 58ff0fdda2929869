#include "runtime/api/standalone.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// Collective. Finds where the ranks sit. Over `shm`, a rank need know only those of its node.
Seating locate_for(const AlgorithmSpec& spec, const Communicators& ranks, bool node_is_crowded) {
  const bool over_mpi = spec.transport() != Transport::shm;
  Seating team = locate_ranks(ranks, over_mpi ? ranks.all() : ranks.node(), ranks.node(),
                              Position::from_kernel(ranks.rank()));
  // All ranks must wait in the same way, on any node.
  team.oversubscribed = combined(ranks.all(), team.oversubscribed || node_is_crowded ? 1 : 0) > 0;
  return team;
}

}  // namespace

AlgorithmSpec choose_for_application(std::string_view name) {
  // The table names the second of two equal cases "counter#2". A user may paste that name.
  std::string plain(name);
  if (const std::size_t mark = plain.find('#'); mark != plain.npos)
    plain.erase(mark, plain.find('/', mark) - mark);
  if (normalized(plain).starts_with("mpi-barrier:variant")) {
    throw Error(
        "a variant of the library's is chosen by its own variables, which the benchmark's "
        "table gives, and `barrier-bench library --settings DIR` writes");
  }
  AlgorithmSpec wanted = Catalogue().parse_one(plain);
  if (const std::string_view flaw = wanted.algorithm->unfit_for_programs(); !flaw.empty())
    throw Error(fmt::format("{} {}, so it could break a correct program", wanted.name(), flaw));
  return wanted;
}

StandaloneBarrier::StandaloneBarrier(std::shared_ptr<const Communicators> ranks,
                                     std::shared_ptr<const ProgressEngine> engine,
                                     BarrierRequest request, const TuningFile* file,
                                     bool node_is_crowded)
    : ranks_(std::move(ranks)),
      engine_(std::move(engine)),
      team_(locate_for(request.spec, *ranks_, node_is_crowded)) {
  // The file's winners were timed as whole barriers, and may not suit split-phase use.
  if (file != nullptr && request.form == Form::whole)
    request.tuning.stored = file->barriers_for(TuningKey::of(team_, request.wait));
  together(ranks_->all(), [&] { assembler_.emplace(request, team_, ranks_->rank()); });
  if (request.spec.transport() == Transport::shm)
    together(ranks_->all(), [&] { segment_.emplace(ranks_->node(), assembler_->bytes()); });
  barrier_ = assembler_->build(*ranks_, segment_, [&engine = *engine_] { engine.advance(); });
}

void StandaloneBarrier::wait() { barrier_->wait(); }

}  // namespace barrier_bench::internal
