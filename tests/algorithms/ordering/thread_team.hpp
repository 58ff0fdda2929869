// The shipped barriers, on threads of one process and without MPI.
#pragma once

#include <array>
#include <utility>

#include "runtime/catalogue.hpp"

namespace barrier_bench {

/// Each algorithm, with each kind of flags, at a radix that makes four threads a tree.
inline std::vector<std::string> shared_memory_barriers() {
  const Catalogue catalogue;
  std::vector<std::string> names;
  for (Choice choice : catalogue.all()) {
    if (choice.resolved(Transport::shm).contains("radix")) choice.given["radix"] = 2;
    names.push_back(choice.name());
    if (choice.algorithm->schedule) names.push_back(choice.name() + ":flags=pull:padding=4");
  }
  return names;
}

class ThreadTeam {
 public:
  ThreadTeam(const Choice& choice, int threads, Wait wait, std::uint32_t initial_value)
      : locality_{{"Package", {0, 0, 2, 2}}, {"Machine", {0, 0, 0, 0}}},
        site_{.waiting = {.wait = wait}, .synchronize = [] {}, .initial_value = initial_value} {
    for (Level& level : locality_) level.leader.resize(threads);
    for (int rank = 0; rank < threads; ++rank) {
      blueprints_.push_back(choice.fit(Transport::shm, rank, threads, locality_));
      site_.zones.push_back(memory_.at(rank).data());
    }
  }

  /// One after the other, so that all words exist before any thread starts.
  void build() {
    for (std::size_t rank = 0; rank < blueprints_.size(); ++rank) {
      barriers_.at(rank) = blueprints_[rank]->build(site_).release();
    }
  }
  void wait(int thread) { barriers_.at(thread)->wait(); }
  void destroy() {
    for (Barrier*& barrier : barriers_) delete std::exchange(barrier, nullptr);
  }

 private:
  alignas(128) std::array<std::array<std::byte, 1024>, 4> memory_{};
  Locality locality_;
  Site site_;
  std::vector<std::unique_ptr<Blueprint>> blueprints_;
  /// Not owning pointers: when Relacy finds a fault, it takes their memory back by itself.
  std::array<Barrier*, 4> barriers_{};
};

/// The second episode takes a word past 2^32.
inline constexpr std::uint32_t just_below_wrap = UINT32_MAX - 1;

}  // namespace barrier_bench
