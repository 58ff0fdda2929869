// An algorithm fitted to one rank of a team. Fitting does the costly work once (schedules, proof,
// layout); the barrier can then be built again and again, in other memory each time.
#pragma once

#include <cstddef>

#include "barrier_bench/team.hpp"
#include "runtime/waiting.hpp"

namespace barrier_bench {

/// Bytes of shared memory for each rank's zone. Empty over `mpi`.
using Footprint = std::vector<std::size_t>;

/// Grows `footprint` until `other` fits in it too.
void cover(Footprint& footprint, const Footprint& other);

/// Where a barrier is built.
struct Site {
  MPI_Comm communicator = MPI_COMM_NULL;
  /// Each rank's shared memory, aligned to a pair of cache lines.
  std::vector<std::byte*> zones{};
  Waiting waiting{};
  /// A barrier for set-up.
  std::function<void()> synchronize{};
  std::uint32_t initial_value = 0;
};

class Blueprint {
 public:
  virtual ~Blueprint() = default;

  [[nodiscard]] virtual Footprint footprint() const { return {}; }
  /// Collective. Overwrites the zones, so a barrier built there earlier must not be used again.
  virtual std::unique_ptr<Barrier> build(const Site& site) = 0;
  /// The name of the barrier that build() picked, if it had a choice.
  [[nodiscard]] virtual std::string chosen() const { return {}; }
};

/// The usual blueprint: lay out `words_per_rank` words, and hand them to `make`.
std::unique_ptr<Blueprint> make_blueprint(
    const Participant& self, std::vector<int> words_per_rank,
    std::function<std::unique_ptr<Barrier>(const Team&)> make);

}  // namespace barrier_bench
