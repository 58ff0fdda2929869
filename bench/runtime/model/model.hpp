// Predicts a barrier's time by playing it through on a map of latencies. model.cpp has the rules.
#pragma once

#include <functional>

#include "runtime/execute/word_layout.hpp"

namespace barrier_bench::internal {

/// Gives the latency in ns between two different ranks, which is the same both ways.
using PairTime = std::function<double(int, int)>;

/// A message's one-way time, for a map that has only core-to-core latencies. Fitted to Open
/// MPI 4.1.5 on an EPYC 7H12.
constexpr double usual_message_ns(double core_to_core_ns) { return 77 + 2.54 * core_to_core_ns; }

/// A message, or a cache line that a rank had to wait for.
struct Transfer {
  static constexpr int none = -1;

  int sender;
  int receiver;
  double sent_ns;
  double received_ns;
  /// The transfer that held this one up last.
  int after = none;
};

struct Prediction {
  /// The time per barrier, back to back.
  double ns = 0;
  /// The transfers of one barrier that all ranks enter at time 0.
  std::vector<Transfer> transfers{};

  /// The chain of transfers that ends last.
  [[nodiscard]] std::vector<Transfer> critical_path() const;
};

/// `rough` plays few episodes and keeps no transfers, for ranking hundreds of barriers.
enum class Detail { full, rough };

/// What the model needs of a barrier.
struct Modelled {
  /// Over `mpi`, each store is a message.
  Transport transport;
  Wiring wiring;
  Spacing spacing;

  /// `pair_ns` gives a message's time over `mpi`, and the core-to-core latency over `shm`. Throws
  /// Error if some rank would wait for ever.
  [[nodiscard]] Prediction predict(const PairTime& pair_ns, Detail detail) const;
};

/// A lower bound on the time of any barrier, since news must pass between any two ranks and back in
/// two episodes.
double bound_ns(int ranks, const PairTime& core_to_core_ns);

}  // namespace barrier_bench::internal
