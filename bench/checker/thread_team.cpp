#include "checker/thread_team.hpp"

#include <sys/mman.h>

namespace barrier_bench::internal {
namespace {

/// A machine with `per_cache` ranks to an L3 cache, 3 caches to a NUMA node and 4 nodes to a
/// socket.
Locality made_up_machine(int ranks, int per_cache) {
  Locality locality;
  for (const auto& [name, width] : {std::pair{"PU", 1},
                                    {"Core", 1},
                                    {"L1d", 1},
                                    {"L2", 1},
                                    {"L3", per_cache},
                                    {"NUMANode", 3 * per_cache},
                                    {"Package", 12 * per_cache},
                                    {"Machine", ranks},
                                    {"Cluster", ranks}}) {
    Level& level = locality.emplace_back(Level{name});
    for (int rank = 0; rank < ranks; ++rank) level.leader.push_back(rank - rank % width);
  }
  return locality;
}

}  // namespace

std::span<std::byte> map_shared_memory(std::size_t bytes) {
  void* const memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw Error("there is no memory for the words");
  return {static_cast<std::byte*>(memory), bytes};
}

ThreadTeam::ThreadTeam(const std::vector<AlgorithmSpec>& by_rank, const Options& options)
    : locality_(made_up_machine(static_cast<int>(by_rank.size()), options.per_cache)),
      // Open MPI's MPI_COMM_NULL is a symbol of its library, which the checker does not link.
      context_{.communicator = {},
               .waiting = {.wait = options.wait},
               .initial_value = options.initial_value},
      barriers_(by_rank.size()) {
  auto zone_bytes = static_cast<std::size_t>(default_padding(locality_));
  for (const AlgorithmSpec& spec : by_rank) {
    prepared_.push_back(spec.prepare(static_cast<int>(prepared_.size()), locality_));
    zone_bytes = std::max(zone_bytes, prepared_.back()->bytes());
  }
  // The second half has the counts of sleepers.
  memory_ = map_shared_memory(2 * by_rank.size() * zone_bytes);
  for (std::size_t rank = 0; rank < by_rank.size(); ++rank)
    context_.zones.push_back(&memory_[rank * zone_bytes]);
  if (options.wait == Wait::sleep) context_.waiting.sleepers_offset = std::ssize(memory_) / 2;
}

ThreadTeam::~ThreadTeam() {
  destroy();
  munmap(memory_.data(), memory_.size());
}

void ThreadTeam::build() {
  passes_.assign(prepared_.size(), 0);
  build_from(0);
}

void ThreadTeam::build_from(std::size_t rank) {
  if (rank == prepared_.size()) return;
  // A build meets the other ranks for the second time once it has made its words. The later ranks
  // are built in that moment, so that every constructor finds all words there.
  BuildContext context = context_;
  int meetings = 0;
  context.synchronize = [&] {
    if (++meetings == 2) build_from(rank + 1);
  };
  barriers_[rank] = prepared_[rank]->build(context);
}

void ThreadTeam::pass(int rank, Form form) {
  SplittableBarrier* const phases = barriers_.at(rank)->split_form();
  if (form == Form::whole || phases == nullptr) return barriers_.at(rank)->wait();
  const bool completes = (rank + passes_.at(rank)++) % 2 != 0;
  phases->arrive();
  while (!phases->test()) {
    if (completes) return phases->complete();
    yield_processor();
  }
}

}  // namespace barrier_bench::internal
