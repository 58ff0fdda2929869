#include "runtime/standalone.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/survey.hpp"

namespace barrier_bench {
namespace {

const Topology& this_machine() {
  static const Topology topology = Topology::of_this_machine();
  return topology;
}

Transport pick_transport(const QualifiedChoice& wanted, bool on_one_node) {
  const Choice& choice = wanted.choice;
  const bool prefers_shm =
      choice.runs_on(Transport::shm) && (on_one_node || !choice.runs_on(Transport::mpi));
  const Transport transport =
      wanted.transport.value_or(prefers_shm ? Transport::shm : Transport::mpi);
  if (transport == Transport::shm && !on_one_node) {
    throw Error(
        fmt::format("{} needs shared memory, but the ranks are on several nodes", choice.name()));
  }
  return transport;
}

}  // namespace

QualifiedChoice choose_for_application(std::string_view name) {
  QualifiedChoice wanted = Catalogue().parse_one(name);
  if (!wanted.choice.algorithm->keeps_mpi_progressing()) {
    throw Error(fmt::format("{} cannot keep MPI progressing, so it could hang a correct program",
                            wanted.choice.name()));
  }
  return wanted;
}

StandaloneBarrier::StandaloneBarrier(Communicator ranks, bool on_one_node,
                                     const QualifiedChoice& wanted)
    : ranks_(std::move(ranks)) {
  MPI_Comm all = ranks_.get();
  const int rank = rank_in(all);
  const int size = size_of(all);
  const Transport transport = pick_transport(wanted, on_one_node);
  together(all, [] { this_machine(); });
  const int node = on_one_node ? 0 : node_leader(all, Communicator::node_of(all).get());
  const Survey found = survey(all, node, this_machine());
  locality_ = found.locality(size);
  together(all, [&] { blueprint_ = wanted.choice.fit(transport, rank, size, locality_); });

  // Even ranks that fit their CPUs may share them with ranks of other communicators.
  Site site{.communicator = all,
            .waiting = {.wait = found.oversubscribed(size) ? Wait::yield : Wait::spin_then_yield,
                        .progress = [all] { make_progress(all); }},
            .synchronize = [all] { synchronize(all); }};
  if (transport == Transport::shm) {
    segment_.emplace(all, blueprint_->footprint());
    segment_->touch(static_cast<std::size_t>(rank));
    for (std::size_t owner = 0; std::cmp_less(owner, size); ++owner)
      site.zones.push_back(segment_->zone(owner));
  }
  barrier_ = blueprint_->build(site);
  name_ = fmt::format("{}/{}",
                      blueprint_->chosen().empty() ? wanted.choice.name() : blueprint_->chosen(),
                      to_string(transport));
}

std::unique_ptr<Barrier> make_barrier(MPI_Comm communicator, std::string_view name) {
  int is_inter = 0;
  if (communicator != MPI_COMM_NULL) check_mpi(MPI_Comm_test_inter(communicator, &is_inter));
  if (communicator == MPI_COMM_NULL || is_inter != 0) {
    throw Error("make_barrier needs an intracommunicator");
  }
  const std::vector<std::string> names = all_gather(communicator, std::string(name));
  if (std::ranges::count(names, name) != std::ssize(names)) {
    throw Error("make_barrier needs the same name on all ranks");
  }
  QualifiedChoice wanted;
  together(communicator, [&] { wanted = choose_for_application(name); });

  Communicator ranks = Communicator::node_of(communicator);
  const bool on_one_node = size_of(ranks.get()) == size_of(communicator);
  if (!on_one_node) ranks = Communicator::same_ranks(communicator);
  return std::make_unique<StandaloneBarrier>(std::move(ranks), on_one_node, wanted);
}

}  // namespace barrier_bench
