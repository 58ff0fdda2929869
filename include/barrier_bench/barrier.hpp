// What an application includes: make a barrier by name, then wait on it.
#pragma once

#include <mpi.h>

#include <memory>
#include <string_view>

#include "barrier_bench/error.hpp"

namespace barrier_bench {

class SplittableBarrier;

class Barrier {
 public:
  Barrier() = default;
  Barrier(const Barrier&) = delete;
  Barrier& operator=(const Barrier&) = delete;
  virtual ~Barrier() = default;

  /// Returns once every rank has called it. One thread per rank may be inside at a time.
  virtual void wait() = 0;
  /// This barrier's split-phase form, or null if it has none. team.hpp declares SplittableBarrier.
  virtual SplittableBarrier* split_form() { return nullptr; }
};

/// Makes the barrier `name`, such as "tuned", "tree:radix=4" or "dissemination/mpi".
///
/// Collective over `communicator`, and so is destroying the result, which must happen before
/// MPI_Finalize. Pending MPI operations progress while a rank waits. Throws Error on all ranks if
/// the name is unknown or the barrier cannot run on these ranks.
std::unique_ptr<Barrier> make_barrier(MPI_Comm communicator, std::string_view name = "tuned");

/// A split-phase barrier, with room for work between its calls. Calls out of order throw Error, and
/// change nothing. Most barriers pass news on only while a rank is inside one of these calls, so
/// between them a rank must not wait for something that another does after the barrier.
class SplitBarrier {
 public:
  SplitBarrier() = default;
  SplitBarrier(const SplitBarrier&) = delete;
  SplitBarrier& operator=(const SplitBarrier&) = delete;
  /// Waits first, if this rank has arrived and not yet passed.
  virtual ~SplitBarrier() = default;

  /// Tells the others that this rank has arrived. Never blocks.
  virtual void arrive() = 0;
  /// Whether every rank has arrived. Never blocks. Once it is true, wait() may be left out.
  virtual bool test() = 0;
  /// Returns once every rank has arrived.
  virtual void wait() = 0;
};

/// As make_barrier. It also throws if that barrier has no split form.
std::unique_ptr<SplitBarrier> make_split_barrier(MPI_Comm communicator,
                                                 std::string_view name = "tuned");

}  // namespace barrier_bench
