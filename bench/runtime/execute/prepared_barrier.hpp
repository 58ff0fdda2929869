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

/// What `tuned` has picked, and from which barriers. All names work after `-a`.
struct Choice {
  enum class Source { name, first_choice, race, file };

  std::string chosen{};
  std::vector<std::string> tried{};
  /// Candidates that were not timed, for lack of time or memory.
  std::vector<std::string> left_out{};
  Source source = Source::name;
};

/// When `tuned` races its candidates, and which stored winners it may take instead.
struct Tuning {
  enum class Races {
    /// For the benchmark, so that all samples are of one barrier.
    once,
    /// For the API, whose caller expects the set-up to take time.
    at_once_and_when_earned,
    /// For the drop-in, whose races are paid for out of the time that it has saved.
    when_earned,
    /// For testing the drop-in.
    at_each_review,
  };

  Races races = Races::once;
  /// If there is no race at the start: the count of barriers before the first review.
  std::uint64_t first_review = 0;
  /// Winners from a tuning file. The first that can be built is taken, and there is no race.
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
  /// The form in which the barrier will mostly be used.
  Form form = Form::whole;
  Tuning tuning{};
  /// Set if the result will be wrapped in a ProgramBarrier. `tuned` then wraps its candidates in
  /// the same way, since two nanoseconds more between barriers can change which poll is fastest.
  std::shared_ptr<const ProgressPace> program_pace{};
  /// Replaces the parameter `poll`, so that one preparation serves for every way of polling.
  std::optional<Poll> poll{};
};

class PreparedBarrier {
 public:
  virtual ~PreparedBarrier() = default;

  /// The shared memory that it needs in this rank's zone.
  [[nodiscard]] virtual std::size_t bytes() const { return 0; }
  /// Collective. Overwrites the zones, so a barrier built there earlier must not be used again.
  virtual std::unique_ptr<Barrier> build(const BuildContext& context) = 0;
  /// How many barriers after the latest build or review the next review is due. Zero means never.
  [[nodiscard]] virtual std::uint64_t barriers_until_review() const { return 0; }
  /// Collective, between two episodes. Lets `tuned` choose again, and returns the barrier to go on
  /// with.
  virtual std::unique_ptr<Barrier> review() { return nullptr; }
  /// Empty until build() has picked a barrier, if it ever does.
  [[nodiscard]] virtual Choice choice() const { return {}; }
};

/// Prepares a barrier on shared words: each build lays out `words`, and hands them to `make`.
std::unique_ptr<PreparedBarrier> prepare_on_words(
    const Participant& self, const SharedWords& words,
    std::function<std::unique_ptr<Barrier>(const Team&)> make);

}  // namespace barrier_bench::internal
