#include "runtime/tuning/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace barrier_bench::internal {
namespace {

/// Budgets are for each doubling of the ranks.
Rules scaled(Rules rules, int ranks) {
  rules.budget_ns *= std::max(1.0, std::log2(ranks));
  return rules;
}

constexpr Rules quick{.trial_ns = 15e3, .turns = 3, .budget_ns = 1e6};
constexpr Rules quick_and_late{.kind = Trial::Kind::late, .turns = 3, .budget_ns = 1e6};
constexpr Rules of_shapes{.trial_ns = 50e3, .turns = 5, .finalists = 6, .budget_ns = 12e6};
constexpr Rules of_polls{.trial_ns = 50e3, .turns = 4, .finalists = 10, .budget_ns = 20e6};
constexpr Rules after_late_arrival{.kind = Trial::Kind::late, .turns = 9, .budget_ns = 16e6};
constexpr Rules of_finalists{.trial_ns = 200e3, .turns = 16, .finalists = 4, .budget_ns = 16e6};
constexpr Rules of_halves{.trial_ns = 200e3, .turns = 16, .finalists = 8, .budget_ns = 40e6};
constexpr Rules of_challenge{.trial_ns = 10e3, .turns = 3, .finalists = 3, .budget_ns = 2e6};

/// Without a map, each level is taken to be this much slower than the one inside it.
constexpr double level_factor = 2.5;

AlgorithmSpec polling(AlgorithmSpec shape, const std::string& poll) {
  shape.given["poll"] = poll;
  return shape;
}

std::vector<AlgorithmSpec> leaders(std::span<const Placing> placings, std::size_t count) {
  std::vector<AlgorithmSpec> specs;
  for (const Placing& placing : placings) {
    if (specs.size() < count) specs.push_back(placing.spec);
  }
  return specs;
}

/// Infinite for one that is not among them.
double score_of(const AlgorithmSpec& spec, const std::vector<Placing>& placings) {
  const auto found =
      std::ranges::find(placings, spec.name(), [](auto& each) { return each.spec.name(); });
  return found == placings.end() ? HUGE_VAL : found->score;
}

void add_once(std::vector<AlgorithmSpec>& list, const AlgorithmSpec& spec) {
  if (std::ranges::count(list, spec.name(), &AlgorithmSpec::name) == 0) list.push_back(spec);
}

/// The two best shapes, each with every way of polling.
std::vector<AlgorithmSpec> all_polls_of_best(const std::vector<Placing>& shapes) {
  std::vector<AlgorithmSpec> best;
  for (const Placing& placing : shapes) {
    if (best.size() < 2) add_once(best, polling(placing.spec, Poll().name));
  }
  std::vector<AlgorithmSpec> candidates{shapes.front().spec};
  for (const AlgorithmSpec& shape : best) {
    for (const Poll& poll : all_polls()) add_once(candidates, polling(shape, poll.name));
  }
  return candidates;
}

/// A long gap between polls can win the empty loop, and then oversleep the last rank's arrival.
/// Gives those that keep up with a plain barrier there, scored against it, and that one too.
std::vector<Placing> prompt_among(const std::vector<AlgorithmSpec>& candidates, const Rules& rules,
                                  Races& races) {
  constexpr double tolerance = 1.1;
  std::vector<AlgorithmSpec> field{polling(Catalogue().parse_one("dissemination"), Poll().name)};
  for (const AlgorithmSpec& spec : candidates) add_once(field, spec);
  std::vector<Placing> placings = races.run(field, rules);
  const double plain = score_of(field.front(), placings);
  for (Placing& placing : placings) placing.score /= plain;
  std::erase_if(placings, [&](const Placing& each) { return each.score > tolerance; });
  return placings;
}

/// Goes down the ranking until some are prompt. Their times after a late arrival settle a close
/// final.
Winner best_all_round(std::span<const Placing> ranking, int ranks, Races& races) {
  std::vector<AlgorithmSpec> field;
  std::map<std::string, double> late;
  for (int tries = 3; tries > 0 && !ranking.empty() && field.size() < 2; --tries) {
    const std::vector<AlgorithmSpec> next = leaders(ranking, of_polls.finalists);
    ranking = ranking.subspan(next.size());
    for (const Placing& placing : prompt_among(next, scaled(after_late_arrival, ranks), races)) {
      add_once(field, placing.spec);
      late[placing.spec.name()] = placing.score;
    }
  }
  std::vector<Placing> finalists = races.run(field, scaled(of_finalists, ranks));
  finalists.resize(std::min(finalists.size(), of_finalists.finalists));
  const auto cost = [&](const Placing& each) {
    return each.score * std::sqrt(late[each.spec.name()]);
  };
  return races.declare(std::ranges::min(finalists, {}, cost).spec, field);
}

}  // namespace

AlgorithmSpec first_guess(int ranks, bool spins) {
  const Catalogue catalogue;
  // Where ranks leave their CPUs, each step of a schedule would wait for one to come back.
  if (!spins) return catalogue.parse_one("counter");
  // A lone waiter contends with nobody, so it may keep the line that it will add to next.
  return catalogue.parse_one(ranks == 2 ? "counter:poll=rmw" : "dissemination");
}

std::vector<AlgorithmSpec> quick_list(int ranks) {
  std::string names = "dissemination";
  if (ranks > 2) names += ",dissemination:radix=4,tournament:flags=pull:radix=4";
  // One cache line is best while few contend for it, if they hold back as suits the machine.
  if (ranks > 16) return Catalogue().parse(names + ",combining-tree");
  for (const char* const poll : {"rmw", "rmw-32t", "prefetch-32t", "prefetch-4", "prefetch-8"})
    names += fmt::format(",counter:poll={}", poll);
  return Catalogue().parse(names + ",all-to-all:flags=pull:padding=4:poll=prefetch-32t");
}

Winner tune_quickly(const std::vector<AlgorithmSpec>& list, int ranks, Races& races) {
  // So short a race is noisy, and its loop is not quite the program's.
  constexpr double margin = 1.15;
  const AlgorithmSpec guess = first_guess(ranks, /*spins=*/true);
  std::vector<Placing> placings = races.run(list, scaled(quick, ranks));
  const double to_beat = score_of(guess, placings) / margin;
  std::erase_if(placings, [&](const Placing& each) { return each.score >= to_beat; });
  if (placings.empty()) return races.declare(guess);

  const std::vector<AlgorithmSpec> best = leaders(placings, 2);
  const std::vector<Placing> prompt = prompt_among(best, scaled(quick_and_late, ranks), races);
  for (const AlgorithmSpec& spec : best) {
    if (score_of(spec, prompt) < HUGE_VAL) return races.declare(spec);
  }
  return races.declare(guess);
}

std::vector<AlgorithmSpec> short_list(const Locality& locality, Form form,
                                      const Searchers& searchers) {
  const Catalogue catalogue;
  const int ranks = ranks_in(locality);
  std::vector<AlgorithmSpec> list = catalogue.parse("dissemination,counter");
  if (ranks > 2 && ranks <= 16)
    list.push_back(catalogue.parse_one("all-to-all:flags=pull:padding=4"));
  // The model knows nothing of work between the halves. These need no help from a rank that works.
  if (form == Form::split) list.push_back(catalogue.parse_one("sense-reversal"));
  if (form == Form::split && ranks > 2 && ranks <= 64)
    list.push_back(catalogue.parse_one("all-to-all:flags=pull-swept"));

  const std::vector<const Level*> levels = joining_levels(locality);
  const PairTime hand_over_ns = [&](int one, int other) {
    double ns = 1;
    for (auto level = levels.begin(); (*level)->leader[one] != (*level)->leader[other]; ++level)
      ns *= level_factor;
    return ns;
  };
  const std::vector<AlgorithmSpec> starts = catalogue.parse(
      "dissemination,counter,layered,grouped-counter,combining-tree,tournament,all-to-all");
  // Of several algorithms, since the model is unvalidated.
  constexpr int from_model = 7;
  constexpr int of_one_algorithm = 3;
  std::map<std::string, int> taken;
  int count = 0;
  for (const AlgorithmSpec& spec :
       search(starts, Transport::shm, locality, hand_over_ns, searchers)) {
    if (++taken[spec.algorithm->name] <= of_one_algorithm && ++count <= from_model)
      add_once(list, spec);
  }
  return list;
}

Winner tune(const std::vector<AlgorithmSpec>& list, int ranks, bool spins, Races& races) {
  if (!spins || ranks == 1) {
    std::vector<AlgorithmSpec> shapes{first_guess(ranks, spins)};
    for (const AlgorithmSpec& shape : list) add_once(shapes, shape);
    return races.declare(races.run(shapes, scaled(of_shapes, ranks)).front().spec);
  }
  std::vector<AlgorithmSpec> shapes;
  for (const char* const poll : {"load-32t", "prefetch-32t", "rmw-32t"}) {
    for (const AlgorithmSpec& shape : list) shapes.push_back(polling(shape, poll));
  }
  const std::vector<Placing> polls = races.run(
      all_polls_of_best(races.run(shapes, scaled(of_shapes, ranks))), scaled(of_polls, ranks));
  return best_all_round(polls, ranks, races);
}

Winner tune_halves(const std::vector<AlgorithmSpec>& list, int ranks, Races& races) {
  // Most of a trial's time is work. Where CPUs are near, what is left is less than the noise.
  constexpr double margin = 1.03;
  const std::vector<Placing> placings = races.run(list, scaled(of_halves, ranks));
  const bool is_beaten = placings.front().score * margin < score_of(list.front(), placings);
  return races.declare(is_beaten ? placings.front().spec : list.front());
}

void challenge(Winner& winner, int ranks, Races& races) {
  constexpr double margin = 1.25;
  std::vector<AlgorithmSpec> field{winner.spec};
  for (const AlgorithmSpec& rival : winner.rivals) add_once(field, rival);
  const std::vector<Placing> placings = races.run(field, scaled(of_challenge, ranks));
  if (placings.front().score * margin >= score_of(winner.spec, placings)) return;
  winner.spec = placings.front().spec;
  winner.choice.chosen = winner.spec.name();
}

}  // namespace barrier_bench::internal
