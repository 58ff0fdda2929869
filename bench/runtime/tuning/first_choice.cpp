#include "runtime/tuning/first_choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "runtime/catalogue/parameters.hpp"

namespace barrier_bench::internal {
namespace {

/// In the model, a step with up to so many partners is quicker than two with fewer.
constexpr int widest_step = 12;

/// The least radix, of at most `most`, that joins `count` groups in as few steps as possible.
int radix_for(int count, int most) {
  // Several steps are best kept narrower than one.
  int steps = 1;
  while (std::pow(steps == 1 ? most : 8, steps) < count) ++steps;
  int radix = 2;
  while (std::pow(radix, steps) < count) ++radix;
  return radix;
}

/// How one level joins the groups of the level below.
struct Join {
  /// The most groups that it joins into one.
  int width = 1;
  /// The most further signals that one rank would send in an exchange, since a small group must
  /// serve all the counterparts in a large one.
  int extra_signals = 0;
};

/// `active` are the ranks that take part; `group_of` has the leaders of the level below.
Join join_at(const Level& level, const std::vector<int>& group_of, const std::vector<int>& active) {
  std::map<int, std::map<int, int>> sizes;
  for (const int rank : active) ++sizes[level.leader[rank]][group_of[rank]];
  Join join;
  for (const auto& [leader, groups] : sizes) {
    const auto [least, most] = std::ranges::minmax(std::views::values(groups));
    const auto width = static_cast<int>(groups.size());
    join.width = std::max(join.width, width);
    join.extra_signals =
        std::max(join.extra_signals, (radix_for(width, widest_step) - 1) * ((most - 1) / least));
  }
  return join;
}

/// How each level joins its groups, if the innermost `gathered` levels leave only their leaders to
/// go on.
std::vector<Join> joins_of(const Locality& locality, std::size_t gathered) {
  std::vector<int> active = first_ranks(ranks_in(locality));
  std::vector<int> group_of = active;
  std::vector<Join> joins;
  for (const Level* level : joining_levels(locality)) {
    joins.push_back(join_at(*level, group_of, active));
    group_of = level->leader;
    if (joins.size() <= gathered)
      std::erase_if(active, [&](int rank) { return group_of[rank] != rank; });
  }
  return joins;
}

int most_extra_signals(std::span<const Join> joins) {
  return std::ranges::max(joins, {}, &Join::extra_signals).extra_signals;
}

/// The name of a `layered` barrier with an exchange at each level. Where groups differ much in
/// size, the inner levels gather instead.
std::string layers_for(const Locality& locality) {
  // In the model, each step of a gather and its release costs about as much as so many signals.
  constexpr int signals_per_gather = 6;
  constexpr int widest_gather = 16;
  std::size_t gathered = 0;
  std::vector<Join> joins = joins_of(locality, 0);
  while (most_extra_signals(std::span(joins).subspan(gathered)) >
         signals_per_gather * (joins[gathered].width > widest_step ? 2 : 1))
    joins = joins_of(locality, ++gathered);

  std::vector<std::string> layers;
  std::string release;
  for (const Join& join : joins) {
    const bool gathers = layers.size() < gathered;
    layers.push_back(fmt::format("{}{}", gathers ? 'g' : 'x',
                                 radix_for(join.width, gathers ? widest_gather : widest_step)));
    if (gathers && release != ":release=8")
      release = join.width > widest_gather ? ":release=8" : ":release=level";
  }
  return fmt::format("layered:flags=pull-swept:levels={}{}", fmt::join(layers, "-"), release);
}

std::string name_of_first_choice(const Locality& locality, Usage use) {
  const int ranks = ranks_in(locality);
  // Where ranks leave their CPUs, each step of a schedule would wait for one to come back.
  if (!use.spins || ranks == 1) return "counter";
  // A lone waiter contends with nobody, so it may fetch the line that it will add to next.
  if (ranks == 2 && use.form == Form::whole) return "counter:poll=prefetch-48t";
  const std::vector<Join> joins = joins_of(locality, 0);
  // Up to five ranks do best in one step wherever they sit, unless one sits apart from all the
  // others.
  if (ranks <= 5 && (most_extra_signals(joins) < 3 || use.form == Form::split))
    return "all-to-all:flags=push-swept";
  // Pulling is a little faster where all pairs are equally near, but takes half as long again where
  // they are not, as on the ring of a small L3.
  if (joins.size() == 1 && ranks <= 8) return "all-to-all:flags=push-swept";
  if (joins.size() == 1 && ranks <= widest_step) return "all-to-all:flags=pull-swept";
  if (use.form == Form::split)
    return fmt::format("combining-tree:radix={}:release=flat", radix_for(ranks, 8));
  return layers_for(locality);
}

std::vector<AlgorithmSpec> without_repeats(std::vector<AlgorithmSpec> specs) {
  std::set<std::string> seen;
  std::erase_if(specs, [&](const AlgorithmSpec& spec) { return !seen.insert(spec.name()).second; });
  return specs;
}

}  // namespace

AlgorithmSpec first_choice(const Locality& locality, Usage use) {
  return Catalogue().parse_one(name_of_first_choice(locality, use));
}

std::vector<AlgorithmSpec> short_list(const Locality& locality, Usage use) {
  const int ranks = ranks_in(locality);
  std::string names = name_of_first_choice(locality, use);
  // One cache line is best while few contend for it.
  if (ranks <= 32) names += ",counter";
  if (ranks <= 16) names += ",all-to-all:flags=pull:padding=4";
  if (ranks > 5 && ranks <= 8) names += ",all-to-all:flags=pull-swept";
  if (use.form == Form::split) {
    names += ",sense-reversal";
    if (ranks > 2 && ranks <= 64) names += ",all-to-all:flags=pull-swept";
    if (ranks > 4) names += ",combining-tree:radix=4,8,16:release=flat";
  } else {
    if (ranks > 2) names += ",layered:flags=push-swept,grouped-counter,combining-tree";
    names += ",dissemination";
  }
  return without_repeats(Catalogue().parse(names));
}

std::vector<AlgorithmSpec> best_by_model(const Locality& locality, const Searchers& searchers) {
  // Without a map, each level is taken to be this much slower than the one inside it.
  constexpr double level_factor = 2.5;
  const std::vector<const Level*> levels = joining_levels(locality);
  const PairTime core_to_core_ns = [&](int one, int other) {
    double ns = 1;
    for (auto level = levels.begin(); (*level)->leader[one] != (*level)->leader[other]; ++level)
      ns *= level_factor;
    return ns;
  };
  const std::vector<AlgorithmSpec> starts = Catalogue().parse(
      "dissemination,counter,layered,grouped-counter,combining-tree,tournament,all-to-all");
  // The list takes only a few of each algorithm, since the model may overrate one.
  constexpr std::size_t from_model = 7;
  constexpr int of_one_algorithm = 3;
  std::map<std::string, int> taken;
  std::vector<AlgorithmSpec> list;
  for (AlgorithmSpec& spec : search(starts, Transport::shm, locality, core_to_core_ns, searchers)) {
    if (++taken[spec.algorithm->name] <= of_one_algorithm && list.size() < from_model)
      list.push_back(std::move(spec));
  }
  return list;
}

std::vector<AlgorithmSpec> with_both_fences(std::vector<AlgorithmSpec> barriers) {
  const auto first = std::ranges::find_if(barriers, [](const AlgorithmSpec& spec) {
    return static_cast<bool>(spec.algorithm->schedule);
  });
  if (first == barriers.end() || !fences_only_stores(first->resolved(Transport::shm)))
    return barriers;
  AlgorithmSpec twin = *first;
  twin.given[fence_parameter().name] = "lock";
  barriers.push_back(twin);
  return barriers;
}

std::vector<AlgorithmSpec> with_all_polls(const std::vector<AlgorithmSpec>& barriers) {
  // The longest gaps come last, as they oversleep a late arrival unless many contend.
  constexpr std::array gaps{"",   "-48t", "-32t", "-40t", "-24t", "-64t",
                            "-0", "-2",   "-16t", "-4",   "-8"};
  // A lower key is tried sooner: likely barriers with likely gaps come first.
  std::multimap<std::size_t, AlgorithmSpec> by_priority;
  for (std::size_t place = 0; place < barriers.size(); ++place) {
    by_priority.emplace(0, barriers[place]);
    for (std::size_t gap = 0; gap < gaps.size(); ++gap) {
      for (const std::string read : {"load", "prefetch", "rmw"}) {
        Parameters& given =
            by_priority.emplace((place + 1) * (gap + 1), barriers[place])->second.given;
        given["poll"] = read + gaps.at(gap);
        if (read + gaps.at(gap) == Poll().name) given.erase("poll");
      }
    }
  }
  std::vector<AlgorithmSpec> all;
  all.reserve(by_priority.size());
  for (auto& [priority, spec] : by_priority) all.push_back(std::move(spec));
  return without_repeats(std::move(all));
}

}  // namespace barrier_bench::internal
