#include "benchmark/report/answer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "benchmark/analysis/winners.hpp"
#include "benchmark/report/next_step.hpp"
#include "benchmark/report/text.hpp"

namespace barrier_bench::internal {
namespace {

using Labels = std::vector<std::string>;

/// The winners at one rank count.
struct Win {
  const CaseResult* baseline;
  std::vector<const CaseResult*> cases;
  /// What each is called, at any rank count.
  Labels labels{};

  [[nodiscard]] int ranks() const { return baseline->team_set->team_size(); }
  [[nodiscard]] const CaseResult& called(const std::string& label) const {
    return *cases[std::ranges::find(labels, label) - labels.begin()];
  }
  /// False if they are all one barrier.
  [[nodiscard]] bool is_tie() const { return cases.front()->barrier() != cases.back()->barrier(); }
};

/// In ascending rank counts.
using Wins = std::vector<Win>;

std::string label_in(const Group& group, const CaseResult& result) {
  const bool has_other_waits = std::ranges::any_of(group.ranked, [&](const CaseResult* other) {
    return other->planned->spec.full_name() == result.planned->spec.full_name() &&
           other->planned->wait != result.planned->wait;
  });
  return fmt::format("{}/{}{}", result.short_name(), to_string(result.planned->spec.transport()),
                     has_other_waits ? fmt::format(" ({})", result.planned->wait_name()) : "");
}

Labels common_to(Labels labels, const Labels& others) {
  std::erase_if(labels, [&](auto& label) { return std::ranges::count(others, label) == 0; });
  return labels;
}

/// `labels` are among the winners at each of `wins`.
std::string describe_range(std::span<const Win> wins, const Labels& labels) {
  const Win& last = wins.back();
  const CaseResult& named = last.called(labels.front());
  std::string text = named.team_set->size_in_words(wins.front().ranks()) + ": ";
  text += labels.size() > 1 ? "a tie of " + listed(labels) : labels.front();

  Labels shared_at;
  for (const Win& win : wins) {
    if (win.labels.size() > labels.size()) shared_at.push_back(std::to_string(win.ranks()));
  }
  if (!shared_at.empty()) text += fmt::format(" (tied at {})", listed(shared_at));
  if (labels.size() > 1 && std::ranges::none_of(wins, &Win::is_tie)) {
    text += " (the very same barrier)";
  } else if (labels.size() > 1 && !named.time_ns.value_or(Estimate{}).interval) {
    text += " (too few rounds to tell)";
  }

  if (wins.size() > 1)
    text += fmt::format("; at {} {} takes ", last.ranks(), labels.size() > 1 ? "the first" : "it");
  else
    text += labels.size() > 1 ? "; the first takes " : ", ";
  if (named.time_ns) text += format_number(named.time_ns->median) + " ns";
  if (named.speedup && &named != last.baseline) {
    const std::string baseline = last.baseline->planned->spec.full_name();
    text += fmt::format(", {}x as fast as {}", format_number(named.speedup->median),
                        baseline == "mpi-barrier/mpi" ? "MPI_Barrier" : baseline);
  }
  if (!named.over_core_to_core) return text;
  return fmt::format("{}, {}x the core-to-core latency", text,
                     format_number(named.over_core_to_core->median));
}

/// A line for each run of rank counts that has a winner in common.
std::string describe_ranges(std::span<const Win> wins, const std::string& opening,
                            const std::string& ending) {
  std::string text;
  while (!wins.empty()) {
    Labels labels = wins.front().labels;
    std::size_t length = 1;
    for (; length < wins.size() && !common_to(labels, wins[length].labels).empty(); ++length)
      labels = common_to(labels, wins[length].labels);
    text += paragraph("", opening + describe_range(wins.first(length), labels) + ending);
    wins = wins.subspan(length);
  }
  return text;
}

/// Of one placement and count of teams. After the first pattern, only other winners are news.
std::string describe_patterns(const std::vector<Wins>& patterns, bool names_setting) {
  const Wins& first = patterns.front();
  const CaseResult& any = *first.front().baseline;
  const std::string placement(to_string(any.team_set->placement));
  const std::string setting = fmt::format(" ({}, {}).", placement, any.planned->pattern.name);
  std::string text = describe_ranges(first, "Fastest at ", names_setting ? setting : ".");
  const auto is_news = [&](const Win& win) {
    const auto usual = std::ranges::find(first, win.ranks(), &Win::ranks);
    return usual == first.end() || common_to(win.labels, usual->labels).empty();
  };
  Labels no_news;
  for (const Wins& wins : std::span(patterns).subspan(1)) {
    const std::string& pattern = wins.front().baseline->planned->pattern.name;
    if (std::ranges::none_of(wins, is_news)) no_news.push_back(pattern);
    for (auto end = wins.begin(); end != wins.end();) {
      const auto start = std::find_if(end, wins.end(), is_news);
      end = std::find_if_not(start, wins.end(), is_news);
      text +=
          describe_ranges({start, end}, fmt::format("Under {}, another wins at ", pattern), ".");
    }
  }
  if (no_news.empty()) return text;
  return text + paragraph("", fmt::format("Under {}, no other barrier is shown to be faster.",
                                          listed(no_news)));
}

std::string describe_winners(const std::vector<Group>& groups) {
  std::vector<std::string> patterns{"back-to-back"};
  std::map<std::pair<std::size_t, Placement>, std::map<std::ptrdiff_t, Wins>> settings;
  for (const Group& group : groups) {
    Win win{group.baseline, winners_of(group)};
    for (const CaseResult* each : win.cases) win.labels.push_back(label_in(group, *each));
    const TeamSet& team_set = *group.baseline->team_set;
    const std::string& pattern = group.baseline->planned->pattern.name;
    if (std::ranges::count(patterns, pattern) == 0) patterns.push_back(pattern);
    const auto place = std::ranges::find(patterns, pattern) - patterns.begin();
    settings[{team_set.teams.size(), team_set.placement}][place].push_back(std::move(win));
  }
  std::string text;
  for (auto& [setting, by_pattern] : settings) {
    std::vector<Wins> in_order;
    for (auto& [place, wins] : by_pattern) {
      std::ranges::stable_sort(wins, {}, &Win::ranks);
      in_order.push_back(std::move(wins));
    }
    text += describe_patterns(in_order, settings.size() > 1 || patterns.size() > 1);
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

constexpr std::string_view stalled_times = "stalled times show the machine's load, not the barrier";

/// A line for each pattern that has rank counts without a winner.
std::string describe_stalls(const Results& results) {
  std::map<std::string, std::set<int>> counts_by_pattern;
  for (const Group& group : groups_of(results)) {
    if (group.is_stalled())
      counts_by_pattern[group.baseline->planned->pattern.name].insert(
          group.baseline->team_set->team_size());
  }
  std::string text;
  for (const auto& [pattern, counts] : counts_by_pattern) {
    Labels words;
    for (const int count : counts) words.push_back(std::to_string(count));
    text += paragraph(
        "", fmt::format("No winner at {} ranks ({}): {}.", listed(words), pattern, stalled_times));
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
  const std::vector<Group> groups = telling_groups(results);
  if (groups.empty()) return fmt::format("\nNo winner: {}.\n", why_no_winner(results));
  const Group& largest = largest_of(groups);
  const bool waits = largest.baseline->team_set->team_size() > 1;
  return "\n" + describe_winners(groups) + describe_stalls(results) +
         slower_than_allreduce(groups) + (waits ? how_to_get(largest, results.environment) : "");
}

}  // namespace barrier_bench::internal
