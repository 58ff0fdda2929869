#include "runtime/model/prediction.hpp"

#include <fmt/format.h>

#include "runtime/catalogue/parameters.hpp"

namespace barrier_bench::internal {

std::optional<Modelled> model_of(const AlgorithmSpec& spec, const Locality& locality,
                                 std::size_t signals_per_rank) {
  const Algorithm& algorithm = *spec.algorithm;
  const Transport transport = spec.transport();
  const bool shm = transport == Transport::shm;
  const bool is_known = shm ? algorithm.schedule || algorithm.accesses
                            : algorithm.schedule && transport == Transport::mpi;
  if (!is_known || !spec.runs_on(transport)) return std::nullopt;
  const Parameters parameters = spec.resolved(transport, locality);
  Modelled modelled{transport, {}, Spacing::of(parameters, locality)};
  if (algorithm.schedule) {
    const TeamSchedule schedule = spec.schedule_on(locality);
    if (count_signals(schedule) > signals_per_rank * schedule.size())
      throw Error("it has too many signals");
    modelled.wiring = wire(schedule, prove(schedule), shm ? flags_in(parameters) : Flags{});
    return modelled;
  }
  modelled.wiring.words = spec.words_on(locality);
  for (Participant self{0, ranks_in(locality), locality, parameters}; self.rank < self.size;
       ++self.rank)
    modelled.wiring.accesses.push_back(algorithm.accesses(self));
  return modelled;
}

PairTime pair_times(Transport transport, const Seating& team, const LatencyMap& map) {
  return [transport, &cpus = team.cpus, &map](int one, int other) {
    const double core_to_core_ns = map.core_to_core.at(cpus[one], cpus[other]);
    if (transport == Transport::shm) return core_to_core_ns;
    const double message_ns = map.message.at(cpus[one], cpus[other]);
    return std::isnan(message_ns) ? usual_message_ns(core_to_core_ns) : message_ns;
  };
}

void require_in_map(const LatencyMap& map, std::vector<int> cpus) {
  std::ranges::sort(cpus);
  cpus.erase(std::ranges::unique(cpus).begin(), cpus.end());
  for (auto row = cpus.begin(); row != cpus.end(); ++row) {
    for (auto column = cpus.begin(); column != row; ++column) {
      if (map.core_to_core.has(*row, *column)) continue;
      throw Error(
          fmt::format("the map of latencies lacks CPUs {} and {}: it has nothing in row {}, column "
                      "{}. Use fewer "
                      "ranks or --cpus, or a map of all CPUs",
                      *row, *column, *row + 1, *column + 1));
    }
  }
}

std::optional<Prediction> predict(const AlgorithmSpec& spec, const Seating& team,
                                  const LatencyMap& map) {
  if (team.oversubscribed) return std::nullopt;
  const std::optional<Modelled> modelled = model_of(spec, team.locality);
  if (!modelled) return std::nullopt;
  return modelled->predict(pair_times(spec.transport(), team, map), Detail::full);
}

std::optional<double> bound_ns(const Seating& team, const LatencyMap& map) {
  if (team.oversubscribed) return std::nullopt;
  return bound_ns(team.size(), pair_times(Transport::shm, team, map));
}

}  // namespace barrier_bench::internal
