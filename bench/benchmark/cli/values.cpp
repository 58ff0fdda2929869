#include "benchmark/cli/values.hpp"

#include <fmt/format.h>

#include <set>

#include "runtime/limits.hpp"
#include "support/parsed_name.hpp"

namespace barrier_bench::internal {
namespace {

const PatternParameter& parameter_of(const PatternKind& kind, std::string_view key) {
  return kind.parameters[index_of_name(kind.name + " parameter", key, names_of(kind.parameters))];
}

void read_patterns(const std::string& item, std::vector<Pattern>& patterns) {
  const std::vector<PatternKind>& kinds = registered<PatternKind>();
  const PatternKind& kind =
      kinds[index_of_name("pattern", split(item, ':').front(), names_of(kinds))];
  const auto read = [&](const std::string& key, const std::string& text) {
    return parameter_of(kind, key).scale.read_each(key + " of " + kind.name, text);
  };
  for (const ParsedName& parsed : parse_item(item, read)) {
    Pattern& pattern =
        patterns.emplace_back(Pattern{&kind, to_string({kind.name, parsed.values}), {}});
    for (const PatternParameter& parameter : kind.parameters) {
      const auto given = parsed.values.find(parameter.name);
      pattern.values[parameter.key()] = given == parsed.values.end()
                                            ? parameter.default_value
                                            : parameter.scale.read(parameter.name, given->second);
      if (parameter.key() == kind.delay_key) pattern.has_given_delay = given != parsed.values.end();
    }
  }
}

}  // namespace

RankCounts parse_rank_counts(std::string_view item) {
  if (same_name(item, "pow2")) return {RankCounts::Kind::powers_of_two};
  if (same_name(item, "all")) return {RankCounts::Kind::all};
  const Scale counts{Scale::Of::count, 1, INT32_MAX};
  return {RankCounts::Kind::range, counts.read_range("--ranks, unless it is pow2 or all,", item)};
}

std::vector<int> parse_team_counts(std::string_view list) {
  std::vector<int> counts;
  for (const std::string& item : split(list, ',')) {
    const Range range = Scale{Scale::Of::count, 1, most_ranks}.read_range("--teams", item);
    for (auto count = range.first; count <= range.last; ++count)
      counts.push_back(static_cast<int>(count));
    require_few_cases(static_cast<double>(counts.size()), list);
  }
  return counts;
}

CpuSet parse_cpus(std::string_view list) {
  std::set<int> cpus;
  for (const std::string& item : split(list, ',')) {
    const Range range = Scale{Scale::Of::count, 0, 65535}.read_range("each of --cpus", item);
    for (auto cpu = range.first; cpu <= range.last; ++cpu) cpus.insert(static_cast<int>(cpu));
  }
  return {cpus.begin(), cpus.end()};
}

std::vector<Pattern> parse_patterns(std::string_view list) {
  std::vector<Pattern> patterns;
  for (const std::string& item : split_items(list, names_of(registered<PatternKind>()))) {
    read_patterns(item, patterns);
    require_few_cases(static_cast<double>(patterns.size()), list);
  }
  return patterns;
}

AlgorithmSpec parse_baseline(std::string_view text, const Catalogue& catalogue) {
  AlgorithmSpec named = catalogue.parse_one(text);
  if (!named.given_transport && named.runs_on(Transport::shm) && named.runs_on(Transport::mpi))
    throw Error(fmt::format("--baseline needs a transport: {0}/shm or {0}/mpi", named.name()));
  return named;
}

}  // namespace barrier_bench::internal
