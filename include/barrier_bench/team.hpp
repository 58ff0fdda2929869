// What the author of a barrier that is not a schedule includes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "barrier_bench/barrier.hpp"
#include "barrier_bench/participant.hpp"
#include "barrier_bench/waiter.hpp"
#include "barrier_bench/word_access.hpp"

namespace barrier_bench {

/// Shared memory, MPI's messages, its one-sided calls, and the threads of one rank.
enum class Transport { shm, mpi, rma, threads };

/// What a barrier is built from. A Team lives only during `make`, so copy what you need from it;
/// the words and the communicator outlive the barrier.
struct Team : Participant {
  /// The team's ranks, in order. A barrier over `mpi` or `rma` has this communicator to itself.
  MPI_Comm communicator;
  Waiter waiter;
  /// Word `index` of those that rank `owner` asked for.
  std::function<Word&(int owner, int index)> word;
  /// What every word holds at first: zero, except where tests exercise the wrap-around.
  std::uint32_t initial_value;

  /// The zeroed `bytes` that rank `owner` asked for in place of words.
  [[nodiscard]] void* memory(int owner) const { return &word(owner, 0); }
};

struct BarrierAlgorithm {
  std::string name{};
  std::string summary{};
  std::vector<Parameter> parameters{};
  Transport transport = Transport::shm;
  /// How many shared words a rank owns; none if left out. Every process calls it for every rank.
  std::function<int(const Participant&)> words{};
  /// How many bytes a rank owns. It replaces `words` for a barrier that brings its own structures.
  std::function<std::size_t(const Participant&)> bytes{};
  /// What a rank does to the words. Without it, the barrier gets no prediction.
  std::function<WordAccesses(const Participant&)> accesses{};
  /// Builds the barrier, on all ranks together. Nobody waits on it until all have returned.
  std::function<std::unique_ptr<Barrier>(const Team&)> make{};
  /// Somebody else's barrier, which waits in its own way and not through the Waiter.
  bool baseline = false;
  /// False if nobody promises that it is a barrier. If it then fails a check, that is a finding and
  /// no error. Programs do not get it.
  bool guaranteed = true;
  /// Why this build cannot run it, if so. It is then listed and skipped, and needs no `make`.
  std::string unavailable{};
};

/// A barrier that can also be passed split-phase: arrive(), and then either test() until it is
/// true, or any number of tests that fail and complete(). Callers keep to that, and all ranks take
/// the same episodes that way.
class SplittableBarrier : public Barrier {
 public:
  SplittableBarrier* split_form() override { return this; }

  /// arrive() and test() never block.
  virtual void arrive() = 0;
  virtual bool test() = 0;
  virtual void complete() = 0;
};

/// Define one at namespace scope to add a barrier to the catalogue.
struct RegisterBarrier {
  explicit RegisterBarrier(BarrierAlgorithm algorithm, PluginInterface built_for = {});

 protected:
  RegisterBarrier(BarrierAlgorithm algorithm,
                  std::unique_ptr<SplittableBarrier> (*make)(const Team&),
                  PluginInterface built_for);
};

/// The same for a SplittableBarrier whose constructor takes the Team. It needs no `make`.
template <class SomeBarrier>
struct RegisterSplittable : RegisterBarrier {
  explicit RegisterSplittable(BarrierAlgorithm algorithm)
      : RegisterBarrier(std::move(algorithm),
                        [](const Team& team) -> std::unique_ptr<SplittableBarrier> {
                          return std::make_unique<SomeBarrier>(team);
                        },
                        {}) {}
};

/// The `make` of a barrier whose constructor takes the Team.
template <class SomeBarrier>
std::unique_ptr<Barrier> construct(const Team& team) {
  return std::make_unique<SomeBarrier>(team);
}

}  // namespace barrier_bench
