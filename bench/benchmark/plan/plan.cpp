#include "benchmark/plan/plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/limits.hpp"

namespace barrier_bench::internal {
namespace {

// MPICH has 2,048 communicators. A case over mpi or a rank count takes one, and a window another.
// On several nodes a rank count takes three, and with several teams twice as many.
constexpr std::size_t most_communicators = 1800;
constexpr std::size_t most_samples = 400'000;
constexpr int default_rounds = 100;
// On shared CPUs a barrier can take whole time slices, and more rounds would measure only the
// scheduler.
constexpr int oversubscribed_rounds = 10;

void require_at_most(double count, std::size_t limit, std::string_view what) {
  if (count <= static_cast<double>(limit)) return;
  throw Error(fmt::format("this run has {:.0f} {}, and the limit is {}; split it into several",
                          count, what, limit));
}

/// Each algorithm over each of the transports that it has and that were asked for.
std::vector<AlgorithmSpec> contenders_of(const Axes& axes) {
  std::vector<AlgorithmSpec> contenders;
  std::vector<std::string> names;
  for (const AlgorithmSpec& spec : axes.algorithms) {
    // Threads are in a run only where they were asked for, so -t is not for them.
    const bool own = spec.given_transport || spec.transport() == Transport::threads;
    names.push_back(spec.name());
    for (const Transport transport : own ? std::vector{spec.transport()} : axes.transports) {
      if (spec.runs_on(transport)) contenders.push_back(spec.over(transport));
    }
    require_at_most(static_cast<double>(contenders.size()), most_cases, "cases or more");
  }
  if (!contenders.empty()) return contenders;
  throw Error(
      fmt::format("nothing is selected: '{}' does not run over {}. --list shows the transports and "
                  "parameters of each",
                  fmt::join(names, ","), to_string(axes.transports.front())));
}

struct TeamSizes {
  int team_count;
  int team_size;
};

std::vector<TeamSizes> team_sizes_of(const Axes& axes, int launched) {
  const std::string beyond =
      fmt::format("only {} {} launched", launched, launched == 1 ? "was" : "were");
  std::vector<TeamSizes> all_sizes;
  for (const int team_count : axes.teams) {
    for (const int team_size : axes.rank_counts(team_count, launched, launched, beyond))
      all_sizes.push_back({team_count, team_size});
    require_at_most(static_cast<double>(all_sizes.size()), most_cases, "cases or more");
  }
  if (all_sizes.empty()) throw Error("--ranks pow2 starts at teams of 2 ranks, but " + beyond);
  return all_sizes;
}

/// A sample is at least a few barriers long, and must not be taken for a hang.
void require_room_for_samples(const Sampling& sampling, const std::vector<Pattern>& patterns) {
  std::int64_t needed_ns = std::max<std::int64_t>(4 * sampling.min_time_ns, 100'000'000);
  for (const Pattern& pattern : patterns) {
    for (const auto& [key, value] : pattern.values) {
      if (key.ends_with("_ns")) needed_ns = std::max(needed_ns, 10 * value);
    }
  }
  if (sampling.timeout_ns >= needed_ns) return;
  throw Error(fmt::format("--timeout {} leaves no room for samples of this length; use {} or more",
                          format_duration(sampling.timeout_ns), format_duration(needed_ns)));
}

void add_case(Plan& plan, const AlgorithmSpec& contender, std::optional<Wait> wait,
              const Pattern& pattern) {
  const TeamSet& team_set = plan.team_sets.back();
  Case& added = plan.cases.emplace_back(
      Case{{contender, Wait::spin, pattern.kind->form}, plan.team_sets.size() - 1, pattern});
  if (!added.spec.algorithm->baseline)
    added.wait = wait.value_or(team_set.oversubscribed ? Wait::yield : Wait::spin);
  const std::size_t teams = team_set.teams.size();
  added.name = fmt::format("{}/ranks:{}{}/{}/{}/{}", added.spec.full_name(), team_set.team_size(),
                           teams > 1 ? fmt::format("/teams:{}", teams) : "",
                           to_string(team_set.placement), added.wait_name(), pattern.name);
}

/// How many ways of waiting are timed. A baseline has only its own.
std::size_t wait_count_of(const AlgorithmSpec& contender, const Axes& axes) {
  return contender.algorithm->baseline ? 1 : axes.waits.size();
}

/// Adds the cases that are ranked together, with their baseline: those of the latest team set under
/// one pattern.
void add_group(Plan& plan, const Axes& axes, const std::vector<AlgorithmSpec>& contenders,
               const Pattern& pattern) {
  const std::size_t first = plan.cases.size();
  for (const AlgorithmSpec& contender : contenders) {
    for (std::size_t wait = 0; wait < wait_count_of(contender, axes); ++wait)
      add_case(plan, contender, axes.waits[wait], pattern);
  }
  if (!axes.baseline) return;

  const bool has_form =
      pattern.kind->form == Form::whole || axes.baseline->algorithm->form == Form::split;
  const AlgorithmSpec& wanted = has_form ? *axes.baseline : axes.split_baseline.value();
  const auto is_baseline = [&](const Case& each) {
    const Transport transport = wanted.transport();
    return each.spec.algorithm == wanted.algorithm && each.spec.transport() == transport &&
           each.spec.resolved(transport) == wanted.resolved(transport);
  };
  std::size_t baseline = first;
  while (baseline < plan.cases.size() && !is_baseline(plan.cases[baseline])) ++baseline;
  if (baseline == plan.cases.size()) add_case(plan, wanted, axes.waits.front(), pattern);
  for (std::size_t index = first; index < plan.cases.size(); ++index)
    plan.cases[index].baseline = baseline;
}

/// The plan with only the cases that `takes` accepts, and their baselines.
Plan filtered(const Plan& whole, const std::function<bool(const std::string&)>& takes) {
  std::set<std::size_t> kept;
  for (std::size_t index = 0; index < whole.cases.size(); ++index) {
    if (takes(whole.cases[index].name))
      kept.insert({index, whole.cases[index].baseline.value_or(index)});
  }
  if (kept.empty())
    throw Error(
        "no case's name matches --benchmark_filter; --benchmark_list_tests without it shows them");
  Plan plan{whole.sampling, whole.rounds, whole.asks_for_one_rank};
  std::map<std::size_t, std::size_t> team_sets;
  for (const std::size_t index : kept) {
    Case& each = plan.cases.emplace_back(whole.cases[index]);
    const auto [place, is_new] = team_sets.try_emplace(each.team_set, plan.team_sets.size());
    if (is_new) plan.team_sets.push_back(whole.team_set_of(each));
    each.team_set = place->second;
    if (each.baseline) each.baseline = std::distance(kept.begin(), kept.find(*each.baseline));
  }
  return plan;
}

}  // namespace

Axes Axes::or_all_of(const Catalogue& catalogue) const {
  Axes axes = *this;
  if (algorithms.empty()) axes.algorithms = catalogue.parse("all");
  return axes;
}

std::vector<int> Axes::rank_counts(int team_count, int available, int most,
                                   std::string_view beyond) const {
  using enum RankCounts::Kind;
  const int share = std::max(available / team_count, 1);
  std::vector<int> counts;
  const auto add = [&](std::int64_t first, std::int64_t last) {
    if (last * team_count > most) {
      throw Error(team_count == 1 ? fmt::format("--ranks asks for {}, but {}; choose from 1..{}",
                                                last, beyond, most)
                                  : fmt::format("{} teams of {} take {} ranks, but {}", team_count,
                                                counted(last, "rank"), last * team_count, beyond));
    }
    for (auto count = first; count <= last; ++count) counts.push_back(static_cast<int>(count));
    require_few_cases(static_cast<double>(counts.size()), "--ranks");
  };
  if (ranks.empty()) add(share, share);
  for (const RankCounts& item : ranks) {
    if (item.kind == range) add(item.range.first, item.range.last);
    // `pow2,all` must not measure a power of two twice.
    if (item.kind == all && std::ranges::count(counts, available) == 0) add(available, available);
    for (int count = 2; item.kind == powers_of_two && count <= share; count *= 2) add(count, count);
  }
  return counts;
}

Plan make_plan(const Axes& axes, const Sampling& sampling, const Machine& machine) {
  const int launched = machine.size();
  require_at_most(launched, most_ranks, "ranks");
  const std::vector<AlgorithmSpec> contenders = contenders_of(axes);
  const std::vector<TeamSizes> all_sizes = team_sizes_of(axes, launched);
  require_room_for_samples(sampling, axes.patterns);
  double cases = 0;
  for (const AlgorithmSpec& contender : contenders)
    cases += static_cast<double>(wait_count_of(contender, axes));
  cases *= static_cast<double>(all_sizes.size() * axes.placements.size() * axes.patterns.size());
  require_at_most(cases, most_cases, "cases");
  require_at_most(cases * sampling.rounds.value_or(0), most_samples, "samples (cases x rounds)");

  Plan plan{sampling};
  plan.asks_for_one_rank = std::ranges::any_of(axes.ranks, [](const RankCounts& item) {
    return item.kind == RankCounts::Kind::range && item.range.first == 1;
  });
  for (const auto [team_count, team_size] : all_sizes) {
    for (const Placement asked : axes.placements) {
      const Placement placement = machine.resolve(asked);
      plan.team_sets.push_back(form_teams(machine.topology, machine.placed.at(placement), placement,
                                          team_size, team_count));
      for (const Pattern& pattern : axes.patterns) add_group(plan, axes, contenders, pattern);
    }
  }
  std::map<std::string, int> times_named;
  for (Case& each : plan.cases) {
    if (const int count = ++times_named[each.name]; count > 1)
      each.name += fmt::format("#{}", count);
  }
  if (axes.filter) plan = filtered(plan, axes.filter);
  int communicators = 0;
  for (const Case& each : plan.cases) {
    const Transport transport = each.spec.transport();
    communicators += transport == Transport::mpi ? 1 : transport == Transport::rma ? 2 : 0;
  }
  for (const TeamSizes& sizes : all_sizes)
    communicators += (machine.nodes_by_mpi > 1 ? 3 : 1) * (sizes.team_count > 1 ? 2 : 1);
  require_at_most(communicators, most_communicators,
                  "communicators, for cases over mpi or rma and for rank counts");

  const bool oversubscribed = std::ranges::any_of(plan.team_sets, &Seating::oversubscribed);
  plan.rounds = sampling.rounds.value_or(oversubscribed ? oversubscribed_rounds : default_rounds);
  return plan;
}

}  // namespace barrier_bench::internal
