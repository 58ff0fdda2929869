#include "benchmark/analysis/pauses.hpp"

#include "runtime/timing/own_pauses.hpp"

namespace barrier_bench::internal {
namespace {

/// A case's samples, each with the time in which noise could get into its figure.
struct Exposure {
  std::vector<LoopTime> loops;
  double ns_per_episode = 0;
};

/// For how long noise could have held up a case's samples, and for how long they were held up.
Exposure exposure_of(const CaseLog& log, const NoiseLog& noise) {
  Exposure exposure;
  double exposed_ns = 0;
  double episodes = 0;
  for (const Sample& sample : log.samples) {
    // Noise early in a long delay is over before the late rank arrives.
    const double each_ns = std::min(sample.episode_ns, sample.quiet_ns + noise.mean_hold_up_ns());
    const auto count = static_cast<double>(sample.episodes);
    exposure.loops.push_back({count * each_ns, count * sample.held_up_ns});
    exposed_ns += count * each_ns;
    episodes += count;
  }
  exposure.ns_per_episode = exposed_ns / std::max(episodes, 1.0);
  return exposure;
}

}  // namespace

std::vector<Pauses> pauses_in(const SampleLog& log) {
  // More would sharpen nothing, and a run of thousands of cases would take minutes over them.
  const std::size_t enough_loops = 30 * static_cast<std::size_t>(log.plan.rounds);
  std::map<std::pair<std::size_t, std::string>, std::map<std::size_t, Exposure>> groups;
  for (std::size_t index = 0; index < log.cases.size(); ++index) {
    const Case& planned = log.plan.cases[index];
    groups[{planned.team_set, planned.pattern.name}][index] =
        exposure_of(log.cases[index], log.team_sets[planned.team_set].noise);
  }

  std::vector<Pauses> pauses(log.cases.size());
  for (const auto& [scene, cases] : groups) {
    const std::vector<LoopTime>& probes = log.team_sets[scene.first].noise.probes;
    if (probes.empty()) continue;
    // Cases that were held up no more than the probes show the noise too, and there are many.
    std::set<std::size_t> calm;
    for (const auto& [index, exposure] : cases) {
      if (!find_own_pauses(exposure.loops, probes)) calm.insert(index);
    }
    for (const auto& [index, exposure] : cases) {
      std::vector<LoopTime> noise_alone = probes;
      for (const std::size_t other : calm) {
        if (noise_alone.size() > enough_loops) break;
        if (other != index)
          std::ranges::copy(cases.at(other).loops, std::back_inserter(noise_alone));
      }
      if (const auto own = find_own_pauses(exposure.loops, noise_alone))
        pauses[index] = {own->share * exposure.ns_per_episode,
                         own->margin * exposure.ns_per_episode};
    }
  }
  return pauses;
}

}  // namespace barrier_bench::internal
