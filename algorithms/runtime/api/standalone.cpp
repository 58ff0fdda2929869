#include "runtime/api/standalone.hpp"

#include <fmt/format.h>

#include "runtime/choice/tuning.hpp"

namespace barrier_bench::internal {
namespace {

const Topology& this_machine() {
  static const Topology topology = Topology::of_this_machine();
  return topology;
}

}  // namespace

QualifiedSpec choose_for_application(std::string_view name) {
  QualifiedSpec wanted = Catalogue().parse_one(name);
  if (!wanted.spec.algorithm->keeps_mpi_progressing()) {
    throw Error(fmt::format("{} cannot keep MPI progressing, so it could hang a correct program",
                            wanted.spec.name()));
  }
  return wanted;
}

StandaloneBarrier::StandaloneBarrier(MPI_Comm communicator,
                                     const std::optional<QualifiedSpec>& wanted, Wait wait,
                                     Form form) {
  const int rank = rank_in(communicator);
  const Topology* topology = nullptr;
  if (wanted && wanted->spec.name() != quickly_tuned)
    together(communicator, [&] { topology = &this_machine(); });
  Node node = find_node(communicator);
  team_ = seat(locate_ranks(communicator, node.ranks.get(), topology),
               first_ranks(size_of(communicator)));
  MPI_Comm all =
      communicators_
          .emplace(team_.nodes == 1 ? std::move(node.ranks) : Communicator::split(communicator, 0),
                   team_)
          .all.get();

  const AlgorithmSpec spec = wanted ? wanted->spec : first_guess(team_.size(), stays_on_cpu(wait));
  const Transport transport = wanted ? wanted->transport_or_default() : Transport::shm;
  together(all, [&] { assembler_.emplace(spec, transport, team_, rank, form); });
  if (transport == Transport::shm) {
    together(all, [&] { segment_.emplace(communicators_->in_node(), assembler_->bytes()); });
  }
  barrier_ = assembler_->build(*communicators_, wait, segment_);
  const std::string chosen = assembler_->choice().chosen;
  name_ = fmt::format("{}/{}", chosen.empty() ? spec.name() : chosen, to_string(transport));
}

void StandaloneBarrier::wait() { barrier_->wait(); }

std::unique_ptr<StandaloneBarrier> make_by_name(std::string_view function, MPI_Comm communicator,
                                                std::string_view name, Form form) {
  if (communicator == MPI_COMM_NULL || is_inter(communicator))
    throw Error(fmt::format("{} needs an intracommunicator", function));
  require_same(communicator, fmt::format("names in {}", function), std::string(name));
  QualifiedSpec wanted;
  together(communicator, [&] { wanted = choose_for_application(name); });
  return std::make_unique<StandaloneBarrier>(communicator, wanted, Wait::adaptive, form);
}

}  // namespace barrier_bench::internal

std::unique_ptr<barrier_bench::Barrier> barrier_bench::make_barrier(MPI_Comm communicator,
                                                                    std::string_view name) {
  return internal::make_by_name("make_barrier", communicator, name, internal::Form::whole);
}
