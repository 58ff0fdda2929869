#include "runtime/machine/communicators.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// Collective. Returns the same rank on all that see the same /dev/shm: the first of them to make a
/// link there.
int first_in_my_dev_shm(MPI_Comm communicator) {
  const std::string link =
      "/dev/shm" + shared_memory_name(from_first_rank(communicator, unguessable_token()));
  const int rank = rank_in(communicator);
  std::error_code taken_or_missing;
  std::filesystem::create_symlink(std::to_string(rank), link, taken_or_missing);
  const auto first = to_integer(std::filesystem::read_symlink(link, taken_or_missing).string());
  synchronize(communicator);
  unlink(link.c_str());
  return static_cast<int>(first.value_or(rank));
}

bool user_trusts_mpi_on_nodes() {
  const char* const setting = std::getenv("BARRIER_BENCH_NODES");
  if (setting == nullptr || *setting == '\0') return false;
  return index_of_name("BARRIER_BENCH_NODES", setting, {"mpi"}) == 0;
}

int count_nodes(MPI_Comm all, MPI_Comm node) {
  if (size_of(node) == size_of(all)) return 1;
  return static_cast<int>(combined(all, rank_in(node) == 0 ? 1 : 0, MPI_SUM));
}

}  // namespace

Communicators::Communicators(MPI_Comm parent) : rank_(rank_in(parent)) {
  bool trusts = false;
  together(parent, [&] {
    node_ = Communicator::node_of(parent);
    trusts = user_trusts_mpi_on_nodes();
  });
  nodes_ = nodes_by_mpi_ = count_nodes(parent, node());
  if (nodes_ > 1 && nodes_ == size_of(parent) && combined(parent, trusts ? 1 : 0) == 0) {
    node_ = Communicator::split(parent, first_in_my_dev_shm(parent));
    nodes_ = count_nodes(parent, node());
  }
  if (nodes_ > 1) all_ = Communicator::split(parent, 0);
  find_leaders_and_neighbours();
}

Communicators::Communicators(Communicator members, int nodes, int node)
    : rank_(rank_in(members.get())), nodes_(nodes), nodes_by_mpi_(nodes) {
  if (nodes > 1) node_ = Communicator::split(members.get(), node);
  (nodes > 1 ? all_ : node_) = std::move(members);
  find_leaders_and_neighbours();
}

Communicators Communicators::borrowing(MPI_Comm theirs) {
  Communicators ranks;
  ranks.borrowed_ = theirs;
  ranks.rank_ = rank_in(theirs);
  ranks.find_leaders_and_neighbours();
  return ranks;
}

void Communicators::find_leaders_and_neighbours() {
  neighbours_ = members_of(node(), all());
  if (nodes_ > 1) leaders_ = Communicator::split(all(), rank_in(node()) == 0 ? 0 : MPI_UNDEFINED);
}

std::uint64_t unguessable_token() {
  std::random_device random;
  return std::uniform_int_distribution<std::uint64_t>()(random);
}

std::string shared_memory_name(std::uint64_t token) {
  return fmt::format("/barrier-bench-{:x}", token);
}

}  // namespace barrier_bench::internal
