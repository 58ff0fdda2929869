// A helper of `verify`: checks a barrier on words in the model checker, and says what to mend.
//
// Arguments: the barrier, and its plug-in as built for the checker if it has one.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include "checker/helper.hpp"
#include "checker/model_run.hpp"
#include "checker/wrap_starts.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

using model::Verdict;
using Ranks = std::vector<AlgorithmSpec>;

constexpr int interleavings_each = 1000;

std::string place_of(const model::Line& line) {
  if (line.file == nullptr) return "its start";
  return fmt::format("{}:{}", std::filesystem::path(line.file).filename().string(), line.number);
}

std::string describe(const SearchSetting& setting) {
  std::string text = counted(setting.ranks, "rank");
  if (setting.team.per_cache < setting.ranks) text += " in two caches";
  if (setting.form == Form::split) text += ", split-phase";
  if (setting.team.wait == Wait::sleep) text += ", under --wait sleep";
  if (setting.team.initial_value != 0)
    text += fmt::format(", on words that start at {}", setting.team.initial_value);
  return text;
}

std::string describe(const model::Outcome& outcome, int ranks) {
  const std::string left =
      fmt::format("rank {} left episode {} from {}", outcome.rank, outcome.episode + 1,
                  place_of(outcome.ranks.at(outcome.rank).latest));
  if (outcome.verdict == Verdict::left_early)
    return fmt::format("an early exit: {}, before rank {} had entered", left, outcome.other);
  if (outcome.verdict == Verdict::raced) {
    return fmt::format("a data race: {}, and need not see what rank {} wrote before it", left,
                       outcome.other);
  }
  std::vector<std::string> waits;
  for (int rank = 0; rank < ranks; ++rank) {
    const auto& [latest, is_inside, is_asleep] = outcome.ranks.at(rank);
    if (is_inside)
      waits.push_back(
          fmt::format("rank {} {} at {}", rank, is_asleep ? "sleeps" : "waits", place_of(latest)));
  }
  return fmt::format("a deadlock: {}", fmt::join(waits, ", "));
}

/// The fewest orderings that mend the fault, as far as taking them away one by one shows.
std::vector<model::Ordering> orderings_that_mend(const Ranks& ranks, const SearchSetting& setting,
                                                 const model::Outcome& failed) {
  // A search that ends at a fault has not met all lines, so each try may add to them.
  std::vector<model::Ordering> added;
  for (model::Outcome outcome = failed; outcome.verdict != Verdict::correct;) {
    const std::size_t known = added.size();
    for (const model::Ordering& absent : outcome.absent.all()) {
      if (!model::contains(added, absent)) added.push_back(absent);
    }
    if (added.size() == known) return {};
    outcome = run_model(ranks, setting, added);
  }
  for (std::size_t index = added.size(); index-- > 0;) {
    std::vector<model::Ordering> fewer = added;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(index));
    if (run_model(ranks, setting, fewer).verdict == Verdict::correct) added = fewer;
  }
  return added;
}

/// Whether the model checker can run the barrier in this setting, and finds no fault.
bool passes(const Ranks& ranks, const SearchSetting& setting) {
  bool is_correct = false;
  failure_of([&] { is_correct = run_model(ranks, setting).verdict == Verdict::correct; });
  return is_correct;
}

/// Says what to mend, going by what makes the fault go away. Empty if nothing does.
std::string cure_for(const Ranks& ranks, const SearchSetting& setting,
                     const model::Outcome& outcome) {
  std::vector<std::string> cures;
  for (const auto& [line, is_acquire] : orderings_that_mend(ranks, setting, outcome))
    cures.push_back(
        fmt::format("{} at {}", is_acquire ? "an acquire" : "a release", place_of(line)));
  if (!cures.empty()) return fmt::format("That is gone with {}", fmt::join(cures, " and "));
  if (setting.team.initial_value != 0)
    return "That comes of a count that wraps around; compare counts with reached(), and divide "
           "none";
  if (outcome.verdict == Verdict::stuck && setting.team.wait == Wait::sleep)
    return "Ranks that spin get through, so a wake-up is lost: wake() must follow each change that "
           "can end a wait";
  SearchSetting even = setting;
  ++even.episodes;
  if (passes(ranks, even))
    return "That happens only on new words, after an odd count of episodes on earlier ones; a "
           "static variable may outlive the barrier";
  return {};
}

/// Describes the fault that the model checker found, and the ordering that would cure it, if any.
Finding failure_in(const Ranks& ranks, const SearchSetting& setting,
                   const model::Outcome& outcome) {
  std::string cure;
  // The fault stands, even if a changed barrier cannot be followed.
  failure_of([&] { cure = cure_for(ranks, setting, outcome); });
  return {Finding::Result::failed,
          fmt::format("at {}, {}{}{}", describe(setting), describe(outcome, setting.ranks),
                      cure.empty() ? "" : ". ", cure)};
}

/// The searches for one rank count. The simplest come first, since the first fault is the one that
/// is shown.
std::vector<SearchSetting> settings_at(int ranks, bool splits) {
  std::vector<SearchSetting> settings;
  for (const Wait wait : {Wait::spin, Wait::sleep}) {
    for (const Form form : {Form::whole, Form::split}) {
      for (const int per_cache : {model::most_ranks, ranks == 2 ? 1 : 2}) {
        // An odd count of episodes shows a barrier that keeps its sense from one build to the next.
        if (form == Form::whole || splits)
          settings.push_back(
              {ranks, form, {wait, 0, per_cache}, ranks == 2 ? 5 : 3, interleavings_each});
      }
    }
  }
  return settings;
}

/// Further searches, on words that soon wrap: one for each of `settings` that spins, if the barrier
/// heeds where its words start.
std::vector<SearchSetting> near_wraps(const Ranks& ranks,
                                      const std::vector<SearchSetting>& settings) {
  std::vector<SearchSetting> near;
  for (SearchSetting setting : settings) {
    if (setting.team.wait != Wait::spin) continue;
    setting.episodes = setting.ranks + 3;
    setting.interleavings /= 8;
    for (const WrapStart& start : wrap_starts(setting.ranks)) {
      setting.team.initial_value = start.far;
      if (!passes(ranks, setting)) continue;
      setting.team.initial_value = start.near;
      near.push_back(setting);
    }
  }
  return near;
}

/// Model-checks the barrier at each small rank count, and stops at the first fault.
Finding check(const std::vector<std::string>& arguments) {
  const Ranks ranks = load_for_each_rank(arguments.at(0), arguments.size() > 1 ? arguments[1] : "");
  std::vector<int> checked;
  std::string refusal;
  int interleavings = 0;
  for (int count = 2; count <= model::most_ranks; ++count) {
    const int before = interleavings;
    std::vector<SearchSetting> settings =
        settings_at(count, ranks.front().algorithm->form == Form::split);
    for (const SearchSetting& setting : near_wraps(ranks, settings)) settings.push_back(setting);
    for (const SearchSetting& setting : settings) {
      try {
        const model::Outcome outcome = run_model(ranks, setting);
        if (outcome.verdict != Verdict::correct) return failure_in(ranks, setting, outcome);
        interleavings += setting.interleavings;
      } catch (const Refused& error) {
        refusal = error.what();
      } catch (const Error& error) {
        throw Error(fmt::format("the model checker cannot follow it: {}", error.what()));
      }
    }
    if (interleavings > before) checked.push_back(count);
  }
  if (checked.empty()) throw Error("it cannot be built for 2 to 4 ranks: " + refusal);
  return {
      Finding::Result::passed,
      fmt::format("{} random interleavings at {} ranks; a search, and no proof", interleavings,
                  checked.size() == 3 ? "2 to 4" : fmt::format("{}", fmt::join(checked, " and ")))};
}

}  // namespace
}  // namespace barrier_bench::internal

int main(int argc, char** argv) {
  return barrier_bench::internal::run_helper(argc, argv, barrier_bench::internal::check);
}
