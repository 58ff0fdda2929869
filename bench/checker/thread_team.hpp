// A barrier on words or a schedule, built for several ranks inside one process and without MPI.
#pragma once

#include <span>

#include "runtime/catalogue/algorithm.hpp"

namespace barrier_bench::internal {

class ThreadTeam {
 public:
  struct Options {
    Wait wait = Wait::spin;
    std::uint32_t initial_value = 0;
    /// The number of neighbouring ranks that share an L3 cache.
    int per_cache = 2;
  };

  /// One spec for each rank. They may come from copies of one plug-in, with static variables each.
  ThreadTeam(const std::vector<AlgorithmSpec>& by_rank, const Options& options);
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;
  ~ThreadTeam();

  /// Makes the words anew, and then each rank's barrier.
  void build();
  /// Takes `rank` through one episode. In the split form it alternates between testing until it
  /// passes, and testing once and completing.
  void pass(int rank, Form form);
  void destroy() { barriers_ = decltype(barriers_)(barriers_.size()); }

  [[nodiscard]] const Locality& locality() const { return locality_; }
  /// All ranks' words. Children of this process share them too.
  [[nodiscard]] std::span<const std::byte> memory() const { return memory_; }

 private:
  /// Builds the barriers of `rank` and of all later ranks.
  void build_from(std::size_t rank);

  Locality locality_;
  BuildContext context_;
  std::vector<std::unique_ptr<PreparedBarrier>> prepared_;
  std::span<std::byte> memory_;
  std::vector<std::unique_ptr<Barrier>> barriers_;
  std::vector<int> passes_;  ///< By rank, since the build.
};

/// Maps memory that is zeroed and shared with child processes. munmap() releases it.
std::span<std::byte> map_shared_memory(std::size_t bytes);

}  // namespace barrier_bench::internal
