#include "benchmark/report/answer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "benchmark/report/text.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

std::string qualified_name(const CaseResult& result) { return result.planned->spec.full_name(); }

std::string how_to_get(const Group& group, const Environment& environment) {
  const auto usable = std::ranges::find_if(group.ranked, [](const CaseResult* result) {
    return result->time_ns && result->planned->spec.algorithm->keeps_mpi_progressing();
  });
  if (usable == group.ranked.end()) return {};
  const AlgorithmSpec& spec = (*usable)->planned->spec;
  if ((*usable)->planned->pattern.kind->form == Form::split) {
    return fmt::format(
        "In your own program:\n  barrier_bench::make_split_barrier(communicator, \"{}\")\n",
        qualified_name(**usable));
  }
  if (spec.algorithm->name == "mpi-barrier") {
    return spec.given.empty() ? "MPI_Barrier is the fastest of these that a program can use.\n"
                              : "`barrier-bench library` gives the settings for that variant.\n";
  }

  std::string options = "-a " + shell_word(qualified_name(**usable));
  if ((*usable)->planned->wait == Wait::nap) options += " --wait nap";
  if (const std::string file = spec.algorithm->foreign_file(); !file.empty())
    options += " --plugin " + shell_word(file);
  return fmt::format(
      "To get {} in your own MPI program, unmodified:\n  {} -n {} {} {} ./your-program\n",
      usable == group.ranked.begin() ? "it" : "the fastest that keeps MPI progressing",
      shell_word(environment.launcher), (*usable)->lineup->size(), our_program("barrier-run"),
      options);
}

bool lie_apart(const std::optional<Estimate>& low, const std::optional<Estimate>& high) {
  return low && high && low->interval && high->interval &&
         low->interval->high < high->interval->low;
}

/// The first, and those that no interval sets apart from it. Speed-ups are paired by round, so
/// they may do that even where the machine changed speed.
std::vector<const CaseResult*> fastest_of(const Group& group) {
  const CaseResult& first = *group.ranked.front();
  std::vector<const CaseResult*> tied = group.ranked;
  std::erase_if(tied, [&](const CaseResult* other) {
    return !other->time_ns || lie_apart(first.time_ns, other->time_ns) ||
           lie_apart(other->speedup, first.speedup);
  });
  return tied;
}

std::string name_the_fastest(const Group& group) {
  constexpr std::size_t most_named = 6;
  const std::vector<const CaseResult*> tied = fastest_of(group);
  if (tied.size() == 1) return qualified_name(*tied.front()) + ",";
  std::vector<std::string> names;
  for (const CaseResult* result : std::span(tied).first(std::min(tied.size(), most_named))) {
    const Case& planned = *result->planned;
    names.push_back(
        fmt::format("{}/{}", result->short_name(), to_string(planned.spec.transport())));
    if (std::ranges::count(tied, qualified_name(*result),
                           [](auto* each) { return qualified_name(*each); }) > 1)
      names.back() += fmt::format(" ({})", planned.wait_name());
  }
  if (tied.size() > most_named) names.push_back(fmt::format("{} more", tied.size() - most_named));
  return fmt::format("a tie of {} and {}, {}. The first took",
                     fmt::join(names.begin(), names.end() - 1, ", "), names.back(),
                     tied.front()->time_ns->interval ? "whose intervals overlap"
                                                     : "as there are too few rounds for intervals");
}

}  // namespace

std::string answer(const Results& results) {
  const std::optional<Group> group = telling_group(results);
  if (is_stalled(results))
    return "\nNo winner: stalled times show the machine's load, not the barrier.\n";
  if (!group) {
    const bool timed =
        std::ranges::any_of(results.cases, [](auto& each) { return each.time_ns.has_value(); });
    return timed ? "\nNo winner: oversubscribed times show the scheduler, not the barrier.\n"
                 : "\nNo winner: nothing was timed.\n";
  }
  const CaseResult& winner = *group->ranked.front();
  const int ranks = winner.lineup->team_size();
  std::string line = fmt::format("Fastest at {}: {} {} ns", winner.lineup->size_in_words(),
                                 name_the_fastest(*group),
                                 format_number(winner.time_ns.value_or(Estimate{}).median));
  if (winner.speedup && &winner != group->baseline) {
    const std::string baseline = qualified_name(*group->baseline);
    line += fmt::format(", {}x as fast as {}", format_number(winner.speedup->median),
                        baseline == "mpi-barrier/mpi" ? "MPI_Barrier" : baseline);
  }
  if (groups_of(results).size() > 1) {
    line +=
        fmt::format(" ({}, {})", to_string(winner.lineup->placement), winner.planned->pattern.name);
  }
  return "\n" + paragraph("", line + ".") +
         (ranks > 1 ? how_to_get(*group, results.environment) : "");
}

}  // namespace barrier_bench::internal
