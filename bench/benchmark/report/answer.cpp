// The answer of one launch. The Python tools join rank counts into ranges, and judge over launches.
#include "benchmark/report/answer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "benchmark/analysis/winners.hpp"
#include "benchmark/report/next_step.hpp"
#include "benchmark/report/text.hpp"

namespace barrier_bench::internal {
namespace {

constexpr std::string_view stalled_times = "stalled times show the machine's load, not the barrier";

/// "tree:radix=4/shm", with its way of waiting if `group` has that barrier under several.
std::string label_in(const Group& group, const CaseResult& result) {
  const bool has_other_waits = std::ranges::any_of(group.ranked, [&](const CaseResult* other) {
    return other->planned->spec.full_name() == result.planned->spec.full_name() &&
           other->planned->wait != result.planned->wait;
  });
  return fmt::format("{}/{}{}", result.short_name(), to_string(result.planned->spec.transport()),
                     has_other_waits ? fmt::format(" ({})", result.planned->wait_name()) : "");
}

/// "counter/shm, ", or the beginning of a sentence on a tie. The leader's time is to follow.
std::string name_winners(const Group& group, const std::vector<const CaseResult*>& winners) {
  std::vector<std::string> labels;
  labels.reserve(winners.size());
  for (const CaseResult* winner : winners) labels.push_back(label_in(group, *winner));
  if (labels.size() == 1) return labels.front() + ", ";

  std::string_view cause;
  if (winners.front()->barrier() == winners.back()->barrier()) {
    cause = " (the very same barrier)";
  } else if (!winners.front()->time_ns.value().interval) {
    cause = " (too few rounds to tell)";
  }
  return fmt::format("a tie of {}{}; the first takes ", listed(labels), cause);
}

/// "100 ns, 10.0x as fast as MPI_Barrier, 2.00x the core-to-core latency".
std::string describe_time(const CaseResult& winner, const CaseResult& baseline) {
  std::string text = format_number(winner.time_ns.value().median) + " ns";
  if (winner.speedup && &winner != &baseline) {
    const std::string name = baseline.planned->spec.full_name();
    text += fmt::format(", {}x as fast as {}", format_number(winner.speedup->median),
                        name == "mpi-barrier/mpi" ? "MPI_Barrier" : name);
  }
  if (winner.over_core_to_core)
    text += fmt::format(", {}x the core-to-core latency",
                        format_number(winner.over_core_to_core->median));
  return text;
}

/// " (compact, late)".
std::string setting_of(const Group& group) {
  return fmt::format(" ({}, {})", to_string(group.baseline->team_set->placement),
                     group.baseline->planned->pattern.name);
}

/// A sentence for each group, in the order of their tables.
std::string describe_winners(const std::vector<Group>& groups) {
  const bool names_setting = std::ranges::any_of(groups, [&](const Group& group) {
    return group.baseline->planned->pattern.name != "back-to-back" ||
           setting_of(group) != setting_of(groups.front());
  });
  std::string text;
  for (const Group& group : groups) {
    const std::vector<const CaseResult*> winners = winners_of(group);
    text += paragraph(
        "",
        fmt::format("Fastest at {}: {}{}{}.", group.baseline->team_set->size_in_words(),
                    name_winners(group, winners), describe_time(*winners.front(), *group.baseline),
                    names_setting ? setting_of(group) : ""));
  }
  return text;
}

/// An allreduce is a barrier and more, so it should never be the faster.
std::string slower_than_allreduce(const std::vector<Group>& groups) {
  constexpr double clearly = 1.05;
  std::optional<std::pair<double, const TeamSet*>> worst;
  for (const Group& group : groups) {
    const auto timed = [&](std::string_view name) -> const CaseResult* {
      const auto found = std::ranges::find(group.ranked, name, &CaseResult::short_name);
      return found != group.ranked.end() && (*found)->time_ns ? *found : nullptr;
    };
    const CaseResult* const barrier = timed("mpi-barrier");
    const CaseResult* const allreduce = timed("mpi-allreduce");
    if (barrier == nullptr || allreduce == nullptr) continue;
    const auto ratio = paired_ratio(*barrier, *allreduce, static_cast<int>(groups.size()));
    if (!ratio || !ratio->interval || ratio->interval->low <= clearly) continue;
    if (!worst || ratio->median > worst->first) worst = {ratio->median, group.baseline->team_set};
  }
  if (!worst) return {};
  return paragraph("", fmt::format("At {}, MPI_Barrier takes {}x as long as an MPI_Allreduce of "
                                   "one integer. That is worth reporting to the library's makers.",
                                   worst->second->size_in_words(), format_number(worst->first)));
}

/// A sentence for each group that noise has left without a winner.
std::string describe_stalls(const Results& results) {
  std::string text;
  for (const Group& group : groups_of(results)) {
    if (!group.is_stalled()) continue;
    text += paragraph(
        "", fmt::format("No winner at {} ({}): {}.", group.baseline->team_set->size_in_words(),
                        group.baseline->planned->pattern.name, stalled_times));
  }
  return text;
}

std::string_view why_no_winner(const Results& results) {
  if (std::ranges::any_of(groups_of(results), &Group::is_stalled)) return stalled_times;
  std::string_view why = "nothing was timed";
  for (const CaseResult& result : results.cases) {
    if (!result.time_ns) continue;
    if (result.team_set->team_size() > 1)
      return "oversubscribed times show the scheduler, not the barrier";
    why = "one rank waits for nobody; launch two or more";
  }
  return why;
}

}  // namespace

std::string answer(const Results& results) {
  const std::vector<Group> groups = groups_that_can_name_a_winner(results);
  if (groups.empty()) return fmt::format("\nNo winner: {}.\n", why_no_winner(results));
  const Group& largest = largest_of(groups);
  const bool waits = largest.baseline->team_set->team_size() > 1;
  return "\n" + describe_winners(groups) + describe_stalls(results) +
         slower_than_allreduce(groups) + (waits ? how_to_get(largest, results.environment) : "");
}

}  // namespace barrier_bench::internal
