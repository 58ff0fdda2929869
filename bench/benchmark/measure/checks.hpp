// Rank 0's part in checking barriers on real processes.
#pragma once

#include <cmath>

#include "benchmark/measure/director.hpp"

namespace barrier_bench::internal {

/// How long each stage of a check lasts.
struct CheckBudget {
  /// A stage ends after `most_episodes`, or once both its time and `fewest_episodes` have passed.
  struct Part {
    double time_ns;
    std::int64_t fewest_episodes;
    std::int64_t most_episodes = INT64_MAX;
  };

  /// Ranks are late in turn; it ends when each has been.
  Part late;
  Part random;
  /// Each of the two tight loops, with signals and without.
  Part tight;
  /// A long run on the same words, which makes counts of fewer than 32 bits wrap.
  Part long_run;
  /// Others' libraries get signals only in `verify`, since a crash there would cost a whole run.
  bool signals_baselines = false;
};

/// How long a late rank listens for one that has left too early.
inline constexpr double listening_ns = 300'000;

/// Each rank is late once, or several times where ranks are few: a fault may spare the first
/// episodes.
inline int late_turns(const TeamSet& team_set) { return std::max(team_set.team_size(), 6); }

/// The budget of the brief check before a case is timed. This and the next give more time to a
/// plug-in, which no test has tried before.
CheckBudget before_timing(const Case& planned);
/// The budget for `verify`. `episodes` is the length of the random stage, and the most of the
/// others.
CheckBudget thorough(const Case& planned, std::optional<std::int64_t> episodes);

/// Whether the barrier works on shared words of its own, so that the checks of ordering and
/// wrap-around apply.
bool is_on_words(const Case& planned);

/// Gives one case's orders for checks, and rules it out at its first fault.
class CaseChecker {
 public:
  CaseChecker(Director& director, std::size_t index);

  /// Gives the order again and again, on a barrier that is built anew. `check` and `stage` name it
  /// in the verdict. Returns false if it did not pass.
  bool run(Check check, std::string_view stage, Order order, const CheckBudget::Part& budget);
  /// Does what run() does, but records no verdict. Returns the fault, an empty text if there is
  /// none, or nothing if it could not finish.
  std::optional<std::string> attempt(Order order, const CheckBudget::Part& budget);
  void fail(Check check, std::string_view stage, const std::string& fault);

  const Case& planned;
  const TeamSet& team_set;
  CaseLog& log;

 private:
  Director& director_;
  std::size_t index_;
};

/// Marks the cases that fail as wrong, and those that pass as ok.
void check_cases(Director& director, const std::function<CheckBudget(const Case&)>& budget_of,
                 const CaseFilter& is_wanted = any_case);

}  // namespace barrier_bench::internal
