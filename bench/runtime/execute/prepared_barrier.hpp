// An algorithm made ready for one rank of a team. Preparing does the costly work once (schedules,
// proof, layout); the barrier can then be built again and again, in other memory each time.
#pragma once

#include <optional>

#include "runtime/execute/waiting.hpp"
#include "runtime/execute/word_layout.hpp"

namespace barrier_bench::internal {

class ProgressPace;

/// Whether a barrier is passed in one call, or split-phase: in arriving and waiting.
enum class Form { whole, split };

/// What an algorithm that picks a barrier did. All are names that work after `-a`.
struct Choice {
  enum class Source { name, first_choice, race, file };

  std::string chosen{};
  std::vector<std::string> tried{};
  /// For lack of time or memory.
  std::vector<std::string> left_out{};
  Source source = Source::name;
};

/// How an algorithm that picks a barrier goes about it.
struct Tuning {
  enum class Races {
    /// The benchmark's: all samples are of one barrier.
    once,
    /// The API's, whose caller expects a set-up to take time.
    at_once_and_when_earned,
    /// The drop-in's: races are paid for out of the time that has been saved.
    when_earned,
    /// For testing the drop-in.
    at_each_review,
  };

  Races races = Races::once;
  /// Where there is no race at once, the count of barriers before one is first thought of.
  std::uint64_t first_review = 0;
  /// The first of these that can be built is taken, and there is no race.
  std::vector<std::string> stored{};
};

/// Where a barrier is built.
struct BuildContext {
  MPI_Comm communicator = MPI_COMM_NULL;
  /// Each rank's shared memory, aligned to a pair of cache lines.
  std::vector<std::byte*> zones{};
  Waiting waiting{};
  /// A barrier for set-up.
  std::function<void()> synchronize{};
  std::uint32_t initial_value = 0;
  /// How it will mostly be used.
  Form form = Form::whole;
  Tuning tuning{};
  /// Set if the result will be wrapped in a ProgramBarrier. `tuned` then wraps its candidates in
  /// the same way, since two nanoseconds more between barriers can change which poll is fastest.
  std::shared_ptr<const ProgressPace> program_pace{};
  /// In place of the parameter, so that one preparation serves for all.
  std::optional<Poll> poll{};
};

class PreparedBarrier {
 public:
  virtual ~PreparedBarrier() = default;

  /// Of shared memory, in this rank's zone.
  [[nodiscard]] virtual std::size_t bytes() const { return 0; }
  /// Collective. Overwrites the zones, so a barrier built there earlier must not be used again.
  virtual std::unique_ptr<Barrier> build(const BuildContext& context) = 0;
  /// After the latest build or review; zero for never.
  [[nodiscard]] virtual std::uint64_t barriers_until_review() const { return 0; }
  /// Collective, between two episodes. The barrier to go on with in place of the latest.
  virtual std::unique_ptr<Barrier> review() { return nullptr; }
  /// Empty until build() has picked a barrier, if it ever does.
  [[nodiscard]] virtual Choice choice() const { return {}; }
};

/// The usual way: lay out `words`, and hand them to `make`.
std::unique_ptr<PreparedBarrier> prepare_on_words(
    const Participant& self, const SharedWords& words,
    std::function<std::unique_ptr<Barrier>(const Team&)> make);

}  // namespace barrier_bench::internal
