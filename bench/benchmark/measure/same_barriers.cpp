#include "benchmark/measure/same_barriers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/catalogue/parameters.hpp"

namespace barrier_bench::internal {
namespace {

/// A text that is equal for two schedules if they send the same messages in the same order.
std::string as_messages(const TeamSchedule& schedule) {
  std::string text;
  for (const Schedule& steps : schedule) {
    for (const auto& [signal, await] : steps) {
      if (!signal.empty() || !await.empty()) text += fmt::format("{}{}", signal, await);
    }
    text += '\n';
  }
  return text;
}

/// A text that is equal for two barriers if they touch the same flags in the same way.
std::string as_flags(const TeamSchedule& schedule, const Parameters& parameters,
                     const Locality& locality) {
  const Wiring wiring = wire(schedule, prove(schedule), flags_in(parameters));
  std::string text =
      fmt::format("{} {}", to_string(parameters.at("poll")), fences_only_stores(parameters));
  for (int rank = 0; rank < std::ssize(schedule); ++rank) {
    text +=
        fmt::format("\n{}", wiring.words.offsets(rank, Spacing::of(parameters, locality).padding));
    for (const WordAccess& access : wiring.accesses[rank]) {
      text += fmt::format("({} {} {} {})", static_cast<int>(access.kind), access.owner,
                          access.index, access.swept);
    }
  }
  return text;
}

/// All that the ranks do in a barrier, as text to compare. Empty if that is settled only as they
/// run.
std::string behaviour(AlgorithmSpec spec, const TeamSet& team_set) {
  if (spec.algorithm->prepare) return {};
  const Parameters parameters = spec.given = spec.resolved(spec.transport(), team_set.locality);
  if (!spec.algorithm->schedule) return spec.full_name();
  std::string text(to_string(spec.transport()));
  for (const Seating& team : team_set.teams) {
    if (spec.transport() != Transport::shm) {
      text += as_messages(spec.schedule_on(team.locality));
      continue;
    }
    std::map<int, std::vector<int>> by_node;
    for (int member = 0; member < team.size(); ++member)
      by_node[team.seats[member].node].push_back(member);
    for (const auto& [node, members] : by_node)
      text += as_flags(spec.schedule_on(team.among(members).locality), parameters, team.locality);
  }
  return text;
}

}  // namespace

void mark_same_barriers(SampleLog& log) {
  std::map<std::string, std::size_t> first_with;
  for (std::size_t index = 0; index < log.cases.size(); ++index) {
    const Case& planned = log.plan.cases[index];
    if (index > 0 && planned.team_set != log.plan.cases[index - 1].team_set) first_with.clear();
    if (!log.cases[index].runnable) continue;
    const std::string does = behaviour(planned.spec, log.plan.team_set_of(planned));
    if (does.empty()) continue;
    const auto [first, is_new] = first_with.try_emplace(
        fmt::format("{} {} {}", planned.pattern.name, planned.wait_name(), does), index);
    if (!is_new) log.cases[index].same_as = first->second;
  }
}

}  // namespace barrier_bench::internal
