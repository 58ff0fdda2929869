// The fastest of a short list, timed on the ranks' real CPUs when the barrier is first built.
//
// First every shape is tried with every way of reading a flag, then the winner with every gap
// between reads. All ranks go by the slowest rank's times, so all come to the same choice.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/catalogue.hpp"
#include "runtime/clock.hpp"
#include "runtime/mpi.hpp"

namespace barrier_bench {
namespace {

constexpr double trial_ns = 100'000;
constexpr int most_trials = 7;
/// For each of the two stages, and each doubling of the ranks.
constexpr double stage_budget_ns = 18e6;
/// A later candidate must win by this much, since less can come from its address alone.
constexpr double margin = 1.07;

std::vector<Choice> short_list(int size) {
  std::string names = "counter";
  // All flags in one cache line.
  if (size <= 16) names += ",all-to-all:flags=pull:padding=4";
  // Once a radix takes in all ranks, a larger one makes the same barrier.
  for (int radix = 2; radix == 2 || (radix <= 8 && radix / 2 < size); radix *= 2) {
    for (const char* const shape :
         {"hierarchical:flags=pull", "dissemination", "tournament:flags=pull"}) {
      names += fmt::format(",{}:radix={}", shape, radix);
    }
  }
  if (size > 4) names += ",combining-tree";
  return Catalogue().parse(names);
}

class Tuned final : public Blueprint {
 public:
  explicit Tuned(const Participant& self)
      : rank_(self.rank), size_(self.size), locality_(self.locality), shapes_(short_list(size_)) {
    for (const Choice& shape : shapes_) cover(footprint_, fit(shape)->footprint());
  }

  [[nodiscard]] Footprint footprint() const override { return footprint_; }
  [[nodiscard]] std::string chosen() const override { return chosen_; }

  std::unique_ptr<Barrier> build(const Site& site) override {
    if (!winner_) {
      const Choice best = tune(site);
      chosen_ = best.name();
      winner_ = fit(best);
    }
    return winner_->build(site);
  }

 private:
  struct Candidate {
    Choice choice;
    std::unique_ptr<Blueprint> blueprint{};
    std::vector<double> times_ns{};

    [[nodiscard]] double median_ns() const { return times_ns[(times_ns.size() - 1) / 2]; }
  };

  [[nodiscard]] std::unique_ptr<Blueprint> fit(const Choice& choice) const {
    return choice.fit(Transport::shm, rank_, size_, locality_);
  }

  static Choice polling(Choice choice, const std::string& poll) {
    choice.given["poll"] = poll;
    return choice;
  }

  [[nodiscard]] Choice tune(const Site& site) const {
    const bool spins =
        site.waiting.wait == Wait::spin || site.waiting.wait == Wait::spin_then_yield;
    if (!spins || size_ == 1) return race(shapes_, site);

    // Prefetch leads in both stages, and so wins ties: it loses least if the ranks later move
    // nearer or farther.
    constexpr const char* favourite = "prefetch-32t";
    std::vector<Choice> choices;
    for (const Choice& shape : shapes_) {
      for (const char* const poll : {favourite, "load-32t", "rmw-32t"}) {
        choices.push_back(polling(shape, poll));
      }
    }
    const Choice leader = race(choices, site);

    const Poll& leading = poll_named(std::get<std::string>(leader.given.at("poll")));
    choices = {polling(leader, favourite)};
    for (const Poll::Read read : {Poll::Read::prefetch, Poll::Read::load, Poll::Read::rmw}) {
      if (read != Poll::Read::prefetch && read != leading.read) continue;
      for (const Poll& poll : all_polls()) {
        if (poll.read == read && poll.name != favourite) {
          choices.push_back(polling(leader, poll.name));
        }
      }
    }
    return race(choices, site);
  }

  /// Returns the time that the slowest rank has spent since `start_ns`.
  double try_once(Candidate& candidate, const Site& site, std::int64_t start_ns) const {
    if (!candidate.blueprint) candidate.blueprint = fit(candidate.choice);
    const std::unique_ptr<Barrier> barrier = candidate.blueprint->build(site);
    const double guess_ns = candidate.times_ns.empty() ? trial_ns / 16 : candidate.median_ns();
    const auto count = static_cast<int>(std::clamp(trial_ns / guess_ns, 4.0, 4096.0));
    for (int left = count / 4; left > 0; --left) barrier->wait();
    const std::int64_t begin = now_ns();
    for (int left = count; left > 0; --left) barrier->wait();

    std::array figures{ns_since(begin) / count, ns_since(start_ns)};
    maximize(site.communicator, figures);
    candidate.times_ns.insert(std::ranges::upper_bound(candidate.times_ns, figures[0]), figures[0]);
    return figures[1];
  }

  /// Takes turns among the candidates, until each has had its trials or the budget is spent.
  [[nodiscard]] Choice race(const std::vector<Choice>& choices, const Site& site) const {
    std::vector<Candidate> candidates;
    candidates.reserve(choices.size());
    for (const Choice& choice : choices) candidates.push_back({choice});

    const double budget_ns = stage_budget_ns * std::max(1.0, std::log2(size_));
    const std::int64_t start = now_ns();
    for (std::size_t trial = 0; trial < most_trials * candidates.size(); ++trial) {
      if (try_once(candidates[trial % candidates.size()], site, start) > budget_ns) break;
    }

    const Candidate* best = candidates.data();
    for (const Candidate& candidate : candidates) {
      if (!candidate.times_ns.empty() && candidate.median_ns() * margin < best->median_ns()) {
        best = &candidate;
      }
    }
    return best->choice;
  }

  int rank_;
  int size_;
  const Locality& locality_;
  std::vector<Choice> shapes_;
  Footprint footprint_;
  std::string chosen_;
  std::unique_ptr<Blueprint> winner_;
};

const RegisterAlgorithm registration({
    .name = "tuned",
    .summary = "The fastest of a short list, timed where it runs",
    .transports = {Transport::shm},
    .fit = [](const Participant& self,
              Transport /*transport*/) { return std::make_unique<Tuned>(self); },
});

}  // namespace
}  // namespace barrier_bench
