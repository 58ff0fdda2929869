#include "runtime/model/search.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "runtime/catalogue/parameters.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// A barrier with more signals keeps its ranks too busy to win, and is slow to play through.
constexpr std::size_t most_signals_per_rank = 64;

/// The radices that are worth trying for `count` ranks: up to the first that covers them all.
std::vector<int> radices_for(int count) {
  std::vector<int> radices;
  for (const int radix : {2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 64}) {
    if (radices.empty() || radices.back() < count) radices.push_back(radix);
  }
  return radices;
}

/// The most groups of `inner` in one of `outer`. Without `inner`, each rank is a group.
int widest(const Level& outer, const Level* inner) {
  std::vector<int> groups(outer.leader.size());
  for (int rank = 0; rank < std::ssize(groups); ++rank)
    groups[outer.leader[rank]] += inner == nullptr || inner->leader[rank] == rank ? 1 : 0;
  return std::ranges::max(groups);
}

/// The descriptions of `layered` that differ from `text` at one level.
std::vector<Value> other_levels(const std::string& text, const Locality& locality) {
  const std::vector<const Level*> levels = joining_levels(locality);
  std::vector<std::string> entries = split(text, '-');
  entries.resize(levels.size(), std::string(entries.back()));
  std::vector<Value> others;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    std::vector<std::string> changed = entries;
    for (const int radix :
         radices_for(widest(*levels[level], level > 0 ? levels[level - 1] : nullptr))) {
      for (const char way : {'x', 'g'}) {
        changed[level] = way + std::to_string(radix);
        others.emplace_back(fmt::format("{}", fmt::join(changed, "-")));
      }
    }
  }
  return others;
}

/// One hill climb: where it stands, and which parameters it must not change.
struct Climb {
  AlgorithmSpec at;
  /// The parameters that the user gave.
  Parameters fixed;

  /// The values that the search tries for one parameter.
  [[nodiscard]] std::vector<Value> values_for(const Parameter& parameter, const Value& current,
                                              const Locality& locality) const {
    if (parameter.name == poll_parameter().name) return {};  // The model does not know it.
    if (parameter.name == padding_parameter().name) return {default_padding(locality), word_bytes};
    if (at.algorithm->name == "layered" && parameter.name == "levels")
      return other_levels(std::get<std::string>(current), locality);
    std::vector<Value> values(parameter.choices.begin(), parameter.choices.end());
    if (!std::holds_alternative<int>(current)) return values;
    for (const int radix : radices_for(ranks_in(locality))) {
      if (radix >= parameter.minimum && radix <= parameter.maximum) values.emplace_back(radix);
    }
    return values;
  }

  /// The barriers that differ from `at` in one parameter.
  [[nodiscard]] std::vector<AlgorithmSpec> neighbours(Transport transport,
                                                      const Locality& locality) const {
    const Parameters current = at.resolved(transport, locality);
    const Parameters defaults = AlgorithmSpec{at.algorithm}.resolved(transport, locality);
    std::vector<AlgorithmSpec> found;
    for (const Parameter& parameter : at.algorithm->parameters_on(transport)) {
      if (fixed.contains(parameter.name)) continue;
      for (const Value& value : values_for(parameter, current.at(parameter.name), locality)) {
        Parameters& given = found.emplace_back(at).given;
        given[parameter.name] = value;
        if (value == defaults.at(parameter.name)) given.erase(parameter.name);
      }
    }
    return found;
  }
};

void add_to_hash(std::uint64_t& hash, std::uint64_t value) {
  hash = (hash + value + 1) * 0x9e3779b97f4a7c15U;
  hash ^= hash >> 32U;
}

void add_to_hash(std::uint64_t& hash, const WordAccesses& accesses) {
  add_to_hash(hash, accesses.size());
  for (const WordAccess& access : accesses) {
    for (const int part : {static_cast<int>(access.kind), access.owner, access.index, access.writes,
                           access.swept ? 1 : 0})
      add_to_hash(hash, part);
    add_to_hash(hash, access.if_last);
    add_to_hash(hash, access.otherwise);
  }
}

/// A hash that is the same for barriers that differ in name alone. It fits a double.
double fingerprint(const Modelled& barrier) {
  std::uint64_t hash = 0;
  const Wiring& wiring = barrier.wiring;
  std::size_t start = 0;
  for (int rank = 0; rank < std::ssize(wiring.accesses); ++rank) {
    add_to_hash(hash, wiring.accesses[rank]);
    const std::vector<std::size_t> offsets = wiring.words.offsets(rank, barrier.spacing.padding);
    std::for_each(offsets.begin(), offsets.end() - 1,
                  [&](auto each) { add_to_hash(hash, start + each); });
    start += offsets.back();
  }
  return static_cast<double>(hash >> 12U);
}

/// The predicted times of all barriers that the climbs have met.
class Search {
 public:
  Search(Transport transport, const Locality& locality, const PairTime& pair_ns,
         const Searchers& searchers)
      : transport_(transport), locality_(locality), pair_ns_(pair_ns), searchers_(searchers) {}

  /// Collective. Predicts those of `specs` that are new, each searcher a share of them.
  void judge(const std::vector<AlgorithmSpec>& specs) {
    std::vector<const AlgorithmSpec*> fresh;
    for (const AlgorithmSpec& spec : specs) {
      if (ns_by_name_.try_emplace(spec.name(), HUGE_VAL).second) fresh.push_back(&spec);
    }
    // A fingerprint and a time for each. Both stay negative for what cannot be predicted.
    std::vector<double> figures(2 * fresh.size(), -1);
    for (auto index = searchers_.rank; index < std::ssize(fresh); index += searchers_.size)
      failure_of([&] { predict_into(*fresh[index], &figures[2 * std::ptrdiff_t{index}]); });
    if (!fresh.empty()) searchers_.maximize(figures);

    for (std::size_t index = 0; index < fresh.size(); ++index) {
      const double hash = figures[2 * index];
      const double ns = figures[2 * index + 1];
      if (ns < 0) continue;
      ns_by_name_[fresh[index]->name()] = ns_by_fingerprint_[hash] = ns;
      if (listed_.insert(hash).second) found_.emplace(ns, *fresh[index]);
    }
  }

  [[nodiscard]] double ns(const AlgorithmSpec& judged) const {
    return ns_by_name_.at(judged.name());
  }

  [[nodiscard]] std::vector<AlgorithmSpec> ranking() const {
    std::vector<AlgorithmSpec> specs;
    specs.reserve(found_.size());
    for (const auto& [ns, spec] : found_) specs.push_back(spec);
    return specs;
  }

 private:
  /// Stores a barrier's fingerprint and its predicted time in `figures`, if it has a model.
  void predict_into(const AlgorithmSpec& spec, double* figures) {
    const auto barrier = model_of(spec.over(transport_), locality_, most_signals_per_rank);
    if (!barrier) return;
    figures[0] = fingerprint(*barrier);
    const auto [known, is_new] = ns_by_fingerprint_.try_emplace(figures[0]);
    if (is_new) known->second = barrier->predict(pair_ns_, Detail::rough).ns;
    figures[1] = known->second;
  }

  Transport transport_;
  const Locality& locality_;
  const PairTime& pair_ns_;
  const Searchers& searchers_;
  std::map<std::string, double> ns_by_name_;
  std::map<double, double> ns_by_fingerprint_;
  std::set<double> listed_;
  /// Among equals, the one that was met first comes first.
  std::multimap<double, AlgorithmSpec> found_;
};

}  // namespace

std::vector<const Level*> joining_levels(const Locality& locality) {
  std::vector<const Level*> levels;
  for (const Level& level : locality) {
    if (widest(level, levels.empty() ? nullptr : levels.back()) > 1) levels.push_back(&level);
  }
  return levels;
}

std::vector<AlgorithmSpec> search(const std::vector<AlgorithmSpec>& starts, Transport transport,
                                  const Locality& locality, const PairTime& pair_ns,
                                  const Searchers& searchers) {
  std::vector<Climb> climbs;
  climbs.reserve(starts.size());
  for (const AlgorithmSpec& start : starts) climbs.push_back({start, start.given});
  for (const AlgorithmSpec& start : starts) {
    // A gather pays only together with other changes, which single steps would not find.
    if (start.algorithm->name != "layered" || start.given.contains("levels")) continue;
    for (const char* const levels : {"g4-x4", "g4"})
      climbs.emplace_back(Climb{start, start.given}).at.given["levels"] = levels;
  }
  Search all(transport, locality, pair_ns, searchers);
  std::vector<AlgorithmSpec> batch;
  std::ranges::transform(climbs, std::back_inserter(batch), &Climb::at);
  all.judge(batch);

  while (!climbs.empty()) {
    batch.clear();
    for (const Climb& climb : climbs)
      std::ranges::move(climb.neighbours(transport, locality), std::back_inserter(batch));
    all.judge(batch);
    std::vector<Climb> rising;
    for (Climb climb : climbs) {
      const double before_ns = all.ns(climb.at);
      for (const AlgorithmSpec& neighbour : climb.neighbours(transport, locality)) {
        if (all.ns(neighbour) < all.ns(climb.at)) climb.at = neighbour;
      }
      if (all.ns(climb.at) < before_ns) rising.push_back(climb);
    }
    climbs = std::move(rising);
  }
  return all.ranking();
}

std::vector<AlgorithmSpec> best_barriers(const std::vector<AlgorithmSpec>& starts,
                                         Transport transport, const Seating& team,
                                         const LatencyMap& map, std::size_t count) {
  // Rough predictions may be some percent off.
  constexpr std::size_t spare = 16;
  std::multimap<double, AlgorithmSpec> finalists;
  for (const AlgorithmSpec& spec :
       search(starts, transport, team.locality, pair_times(transport, team, map))) {
    if (finalists.size() < count + spare)
      finalists.emplace(predict(spec.over(transport), team, map).value().ns, spec);
  }
  std::vector<AlgorithmSpec> best;
  for (const auto& [ns, spec] : finalists) {
    if (best.size() < count) best.push_back(spec);
  }
  return best;
}

}  // namespace barrier_bench::internal
