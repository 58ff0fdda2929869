// The shipped barriers, on threads of one process and without MPI.
#pragma once

#include <utility>

#include "runtime/catalogue/catalogue.hpp"

namespace barrier_bench::internal {

/// Each algorithm at a radix that makes four threads a tree, and each kind of flags and of layers.
inline std::vector<std::string> shared_memory_barriers() {
  const Catalogue catalogue;
  std::vector<std::string> names{
      "all-to-all:flags=pull:padding=4",        "all-to-all:flags=push-swept",
      "linear:flags=pull-packed-swept",         "tournament:flags=pull:radix=2",
      "layered:flags=push-packed:levels=g2-x2", "layered:flags=pull:levels=x2-g2:release=flat",
      "combining-tree:radix=2:release=flat"};
  for (AlgorithmSpec spec : catalogue.all()) {
    for (const char* const name : {"radix", "size"}) {
      if (spec.resolved(Transport::shm).contains(name)) spec.given[name] = 2;
    }
    names.push_back(spec.name());
  }
  return names;
}

class ThreadTeam {
 public:
  ThreadTeam(const AlgorithmSpec& spec, int threads, Wait wait, std::uint32_t initial_value)
      : locality_{{"Core"}, {"L3"}, {"Package"}, {"Machine"}},
        context_{.waiting = {.wait = wait}, .synchronize = [] {}, .initial_value = initial_value},
        barriers_(threads) {
    for (int rank = 0; rank < threads; ++rank) {
      auto level = locality_.begin();
      for (const int width : {2, 6, 24, threads}) level++->leader.push_back(rank - rank % width);
    }
    std::size_t bytes = 0;
    for (int rank = 0; rank < threads; ++rank)
      bytes = std::max(bytes, prepared_.emplace_back(spec.prepare(rank, locality_))->bytes());
    for (int rank = 0; rank < threads; ++rank)
      context_.zones.push_back(memory_.emplace_back(2 * bytes).data());
    if (wait == Wait::sleep) context_.waiting.sleepers_offset = static_cast<std::ptrdiff_t>(bytes);
  }

  /// One after the other, so that all words exist before any thread starts.
  void build() {
    for (std::size_t rank = 0; rank < prepared_.size(); ++rank) {
      barriers_.at(rank) = prepared_[rank]->build(context_).release();
    }
  }
  /// Split-phase, even threads test until they pass, and odd ones test once.
  void pass(int thread, Form form) {
    SplittableBarrier* const phases = barriers_.at(thread)->split_form();
    if (form == Form::whole || phases == nullptr) return barriers_.at(thread)->wait();
    phases->arrive();
    while (!phases->test()) {
      if (thread % 2 != 0) return phases->complete();
      yield_processor();
    }
  }
  void destroy() {
    for (Barrier*& barrier : barriers_) delete std::exchange(barrier, nullptr);
  }

 private:
  std::vector<std::vector<std::byte>> memory_;
  Locality locality_;
  BuildContext context_;
  std::vector<std::unique_ptr<PreparedBarrier>> prepared_;
  /// Not owning pointers: when Relacy finds a fault, it takes their memory back by itself.
  std::vector<Barrier*> barriers_;
};

/// The second episode takes a word past 2^32.
inline constexpr std::uint32_t just_below_wrap = UINT32_MAX - 1;

}  // namespace barrier_bench::internal
