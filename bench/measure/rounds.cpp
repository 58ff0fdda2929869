#include "measure/rounds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "measure/checks.hpp"
#include "runtime/clock.hpp"

namespace barrier_bench {
namespace {

/// A case or a hand-over, and how many iterations make a sample of it.
class Sampler {
 public:
  Sampler(Order::Kind kind, std::size_t subject, std::int64_t most_iterations)
      : order_{.kind = kind, .subject = subject, .count = fewest_iterations},
        most_iterations_(most_iterations) {}

  [[nodiscard]] const Order& order() const { return order_; }

  /// Takes samples, and throws them away, until their length has settled.
  void calibrate(Director& director) {
    for (std::int64_t before = 0; order_.count > 2 * before;) {
      before = order_.count;
      sample(director, 0);
    }
  }

  struct Taken {
    std::int64_t iterations;
    std::vector<Reply> replies;
  };

  Taken sample(Director& director, int round) {
    order_.slot = round;
    Taken taken{order_.count, director.give(order_)};
    // The next length follows the machine's speed, but not one sample that was held up.
    const double pace_ns =
        slowest(taken.replies, &Reply::Figures::elapsed_ns) / static_cast<double>(order_.count);
    const double usual_ns = std::min(pace_ns, std::exchange(last_pace_ns_, pace_ns));
    const double wanted =
        static_cast<double>(director.plan().min_time_ns) / std::max(usual_ns, 0.1);
    order_.count = std::clamp(static_cast<std::int64_t>(std::ceil(wanted)), fewest_iterations,
                              std::min(most_iterations_, 20 * order_.count));
    return taken;
  }

 private:
  static constexpr std::int64_t fewest_iterations = 2;

  Order order_;
  std::int64_t most_iterations_;
  double last_pace_ns_ = INFINITY;
};

std::vector<Sampler> make_samplers(const Plan& plan, const Logbook& logbook) {
  // Rank 0 collects two clock readings for each rank and barrier: 16 MB at most.
  constexpr std::int64_t most_stamped_calls = 1 << 20;
  constexpr std::int64_t most_iterations = std::int64_t{1} << 40;
  std::vector<Sampler> samplers;
  for (std::size_t index = 0; index < plan.cases.size(); ++index) {
    const Case& spec = plan.cases[index];
    if (!logbook.records[index].runnable) continue;
    samplers.emplace_back(Order::Kind::time, index,
                          spec.pattern.stamps_calls()
                              ? most_stamped_calls / plan.seating_of(spec).ranks
                              : most_iterations);
  }
  for (std::size_t index = 0; index < plan.seatings.size(); ++index) {
    if (!plan.seatings[index].farthest) continue;
    samplers.emplace_back(Order::Kind::hand_over, index, most_iterations);
  }
  return samplers;
}

/// In a pass of its own, so that reading them costs no sample anything.
void count_pvars(Director& director, const Order& timed) {
  constexpr std::int64_t most_barriers = 1000;
  if (timed.kind != Order::Kind::time || director.worker().pvars().empty()) return;
  const Order order{.kind = Order::Kind::count_pvars,
                    .subject = timed.subject,
                    .count = std::min(timed.count, most_barriers)};
  std::vector<std::vector<double>> by_rank;
  for (Reply& reply : director.give(order)) by_rank.push_back(std::move(reply.pvar_values));
  director.logbook().records[timed.subject].pvars = director.worker().pvars().label(by_rank);
}

void run_round(Director& director, std::vector<Sampler>& samplers, int round) {
  Logbook& logbook = director.logbook();
  std::vector<Benchmark> benchmarks;
  for (Sampler& sampler : samplers) {
    const std::size_t subject = sampler.order().subject;
    const bool is_case = sampler.order().kind == Order::Kind::time;
    benchmarks.push_back({is_case ? std::optional(subject) : std::nullopt, [&, subject, is_case] {
                            const auto [iterations, replies] = sampler.sample(director, round);
                            return is_case ? logbook.add_sample(subject, round, iterations, replies)
                                           : logbook.add_hand_over(subject, iterations, replies);
                          }});
  }
  logbook.rows.run_round(round, benchmarks);
  logbook.finished_rounds = round + 1;
}

}  // namespace

void check_and_time(Director& director) {
  const Plan& plan = director.plan();
  check_cases(director, brief());

  std::vector<Sampler> samplers = make_samplers(plan, director.logbook());
  for (Sampler& sampler : samplers) {
    if (director.should_stop()) return;
    director.listeners().progress(fmt::format("finding the length of samples: {} of {}",
                                              &sampler - samplers.data() + 1, samplers.size()));
    sampler.calibrate(director);
    count_pvars(director, sampler.order());
  }

  std::mt19937 random(plan.seed);
  const std::int64_t start = now_ns();
  for (int round = 0; round < plan.rounds && !director.should_stop(); ++round) {
    std::ranges::shuffle(samplers, random);
    run_round(director, samplers, round);
    director.listeners().round_finished();
    const double seconds_left = ns_since(start) / 1e9 / (round + 1) * (plan.rounds - round - 1);
    director.listeners().progress(
        fmt::format("round {} of {}, about {:.0f} s left", round + 1, plan.rounds, seconds_left));
  }
}

}  // namespace barrier_bench
