#include "measure/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "runtime/limits.hpp"
#include "runtime/text.hpp"
#include "values.hpp"

namespace barrier_bench {
namespace {

// MPICH has 2,048 communicators, and a case over mpi or a rank count takes one.
constexpr std::size_t most_communicators = 1800;
constexpr std::size_t most_samples = 400'000;
constexpr int default_rounds = 100;
// There a barrier can take whole time slices, and precision would measure only the scheduler.
constexpr int oversubscribed_rounds = 10;

/// In the order of Wait.
constexpr std::array wait_names{"spin", "yield", "sleep", "auto"};

std::vector<std::optional<Wait>> parse_waits(std::string_view list) {
  std::vector<std::optional<Wait>> waits;
  for (const std::string& name : split(list, ',')) {
    const std::size_t index = index_of_name("wait", name, {wait_names.begin(), wait_names.end()});
    waits.push_back(same_name(name, "auto") ? std::nullopt
                                            : std::optional(static_cast<Wait>(index)));
  }
  return waits;
}

void require_at_most(double count, std::size_t limit, std::string_view what) {
  if (count <= static_cast<double>(limit)) return;
  throw Error(fmt::format("this run has {:.0f} {}, and the limit is {}; split it into several",
                          count, what, limit));
}

std::vector<Contender> read_contenders(const Options& options, const Catalogue& catalogue) {
  const std::string algorithms = options.algorithms.value_or("all");
  const std::vector<std::string> transports = split(options.transports, ',');
  std::vector<Contender> contenders;
  for (const Choice& choice : catalogue.parse(algorithms)) {
    for (const std::string& name : transports) {
      const Transport transport = parse_transport(name);
      if (choice.runs_on(transport)) contenders.push_back({choice, transport});
    }
    require_at_most(static_cast<double>(contenders.size()), most_cases, "cases or more");
  }
  if (contenders.empty()) {
    throw Error(fmt::format(
        "nothing is selected: '{}' does not run over {}. Transports are shm and mpi; --list shows "
        "which algorithms and parameters go with which",
        algorithms, options.transports));
  }
  return contenders;
}

Contender read_baseline(const std::string& text, const Catalogue& catalogue) {
  const auto [choice, transport] = catalogue.parse_one(text);
  if (transport) return {choice, *transport};
  if (choice.runs_on(Transport::shm) && choice.runs_on(Transport::mpi)) {
    throw Error(fmt::format("--baseline needs a transport: {0}/shm or {0}/mpi", choice.name()));
  }
  return {choice, choice.runs_on(Transport::shm) ? Transport::shm : Transport::mpi};
}

/// A sample is at least a few barriers long, and must not be taken for a hang.
void require_room_for_samples(const Options& options, const std::vector<Pattern>& patterns) {
  std::int64_t needed_ns = std::max<std::int64_t>(4 * options.min_time_ns, 100'000'000);
  for (const Pattern& pattern : patterns) needed_ns = std::max(needed_ns, 10 * pattern.duration_ns);
  if (options.timeout_ns >= needed_ns) return;
  throw Error(fmt::format("--timeout {} leaves no room for samples of this length; use {} or more",
                          format_duration(options.timeout_ns), format_duration(needed_ns)));
}

Seating make_seating(const Machine& machine, Placement placement, int ranks) {
  const Survey& survey = machine.surveys.at(placement);
  Seating seating{placement,
                  ranks,
                  {survey.cpus.begin(), survey.cpus.begin() + ranks},
                  {survey.bindings.begin(), survey.bindings.begin() + ranks},
                  survey.locality(ranks),
                  survey.oversubscribed(ranks),
                  std::nullopt};
  if (machine.nodes > 1 || seating.oversubscribed) return seating;
  std::size_t widest = 0;
  for (int rank = 1; rank < ranks; ++rank) {
    const std::size_t level = common_level(seating.locality, 0, rank);
    if (level >= widest) seating.farthest = rank;
    widest = std::max(widest, level);
  }
  return seating;
}

class PlanBuilder {
 public:
  PlanBuilder(const Axes& axes, Plan& plan) : axes_(axes), plan_(plan) {}

  /// The cases that are ranked together: those of the latest seating under one pattern.
  void add_group(const Pattern& pattern) {
    const std::size_t first = plan_.cases.size();
    for (const Contender& contender : axes_.contenders) {
      const std::size_t waits = contender.choice.algorithm->baseline ? 1 : axes_.waits.size();
      for (std::size_t wait = 0; wait < waits; ++wait) add(contender, axes_.waits[wait], pattern);
    }
    if (!axes_.baseline) return;

    const Contender& wanted = *axes_.baseline;
    const auto is_baseline = [&](const Case& spec) {
      return spec.choice.algorithm == wanted.choice.algorithm &&
             spec.transport == wanted.transport &&
             spec.choice.resolved(spec.transport) == wanted.choice.resolved(wanted.transport);
    };
    std::size_t baseline = first;
    while (baseline < plan_.cases.size() && !is_baseline(plan_.cases[baseline])) ++baseline;
    if (baseline == plan_.cases.size()) add(wanted, axes_.waits.front(), pattern);
    for (std::size_t index = first; index < plan_.cases.size(); ++index) {
      plan_.cases[index].baseline = baseline;
    }
  }

 private:
  void add(const Contender& contender, std::optional<Wait> wait, const Pattern& pattern) {
    const Seating& seating = plan_.seatings.back();
    Case spec{{}, contender.choice, contender.transport, plan_.seatings.size() - 1, {}, pattern,
              {}};
    if (!contender.choice.algorithm->baseline) {
      spec.wait = wait.value_or(seating.oversubscribed ? Wait::yield : Wait::spin);
    }
    spec.name =
        fmt::format("{}/{}/ranks:{}/{}/{}/{}", spec.choice.name(), to_string(spec.transport),
                    seating.ranks, to_string(seating.placement), spec.wait_name(), pattern.name);
    if (const int count = ++times_named_[spec.name]; count > 1) {
      spec.name += fmt::format("#{}", count);
    }
    plan_.cases.push_back(std::move(spec));
  }

  const Axes& axes_;
  Plan& plan_;
  std::map<std::string, int> times_named_;
};

}  // namespace

std::string_view Case::wait_name() const {
  return wait ? wait_names.at(static_cast<std::size_t>(*wait)) : "library";
}

Axes read_axes(const Options& options, const Catalogue& catalogue, int launched) {
  if (launched > most_ranks) {
    throw Error(fmt::format("{} ranks were launched, and the limit is {}", launched, most_ranks));
  }
  Axes axes{.contenders = read_contenders(options, catalogue),
            .baseline = {},
            .ranks = parse_rank_counts(options.ranks.value_or(std::to_string(launched)), launched,
                                       launched, fmt::format("only {} were launched", launched)),
            .placements = parse_placements(options.placements),
            .waits = parse_waits(options.waits),
            .patterns = parse_patterns(options.patterns)};
  if (options.baseline) axes.baseline = read_baseline(*options.baseline, catalogue);
  require_room_for_samples(options, axes.patterns);

  double cases = 0;
  for (const Contender& contender : axes.contenders) {
    cases += contender.choice.algorithm->baseline ? 1 : static_cast<double>(axes.waits.size());
  }
  for (const std::size_t size : {axes.ranks.size(), axes.placements.size(), axes.patterns.size()}) {
    cases *= static_cast<double>(size);
  }
  require_at_most(cases, most_cases, "cases");
  require_at_most(cases * options.rounds.value_or(0), most_samples, "samples (cases x rounds)");
  return axes;
}

Plan make_plan(const Axes& axes, const Options& options, const Machine& machine,
               std::uint32_t seed) {
  Plan plan{{}, {}, 0, options.min_time_ns, options.timeout_ns, seed};
  PlanBuilder builder(axes, plan);
  for (const int ranks : axes.ranks) {
    for (const Placement placement : axes.placements) {
      plan.seatings.push_back(make_seating(machine, machine.resolve(placement), ranks));
      for (const Pattern& pattern : axes.patterns) builder.add_group(pattern);
    }
  }
  const auto over_mpi = std::ranges::count(plan.cases, Transport::mpi, &Case::transport);
  require_at_most(static_cast<double>(over_mpi + std::ssize(axes.ranks)), most_communicators,
                  "cases over mpi and rank counts");

  const bool oversubscribed = std::ranges::any_of(plan.seatings, &Seating::oversubscribed);
  plan.rounds = options.rounds.value_or(oversubscribed ? oversubscribed_rounds : default_rounds);
  return plan;
}

}  // namespace barrier_bench
