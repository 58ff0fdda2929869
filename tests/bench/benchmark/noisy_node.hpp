// A big node that is made up: each barrier's true time is known, and each core has noise of its
// own.
#pragma once

#include <random>

#include "bench/benchmark/made_up.hpp"
#include "benchmark/measure/checks.hpp"
#include "benchmark/plan/pacing.hpp"
#include "runtime/tuning/budget.hpp"

namespace barrier_bench::internal {

/// Carries out orders on the fake clock. A barrier gets on only while no core of its team is
/// interrupted, which is the worst that noise can do to it.
class NoisyNode final : public MadeUpDirector {
 public:
  /// Each core loses a quarter of a percent of its time, so 256 together lose about half.
  static constexpr double noise_share = 0.0025;
  static constexpr double interruption_ns = 300e3;
  static constexpr double core_to_core_ns = 120;

  NoisyNode(const std::string& words, int cores, std::uint32_t seed = 1)
      : MadeUpDirector(plan_on(machine_of(cores), words, seed)),
        machine(machine_of(cores)),
        random_(seed) {
    // Other tests may have run the clock so far that a double could not hold its nanoseconds.
    fake_now_ns = 0;
  }

  /// A rough cost by the family of the barrier, in which the winner changes with the rank count.
  [[nodiscard]] double true_ns(std::size_t index) const {
    const Case& planned = plan.cases[log.cases[index].same_as.value_or(index)];
    const std::string& name = planned.spec.algorithm->name;
    const double ranks = plan.team_set_of(planned).team_size();
    const double steps = std::log2(ranks);
    const double signal_ns =
        planned.spec.transport() == Transport::shm ? 30 + 25 * steps : 400 + 90 * steps;
    const std::map<std::string, double> signals{
        {"counter", 0.3 * ranks},        {"all-to-all", 0.9 + 0.12 * ranks},
        {"layered", 1 + 0.7 * steps},    {"tuned", 1.2 + 0.84 * steps},
        {"dissemination", 1 + steps},    {"linear", 1 + 0.4 * ranks},
        {"sense-reversal", 0.4 * ranks}, {"pthread", 60 + 4 * ranks}};
    const double lag = planned.pattern.name == "late" ? 1.2 : 1;
    return lag * signal_ns * (signals.contains(name) ? signals.at(name) : 1 + 2 * steps);
  }

  std::vector<Reply> carry_out(Order order) override {
    const TeamSet& team_set = order.team_set_in(plan);
    std::vector<Reply> replies(team_set.size());
    // Rank 0 wakes and tells each rank, and takes each reply. Then all ranks meet.
    now_ = static_cast<double>(fake_now_ns) + 40e3 + 6e3 * team_set.size();
    start_noise(order.kind == Order::Kind::core_to_core ? 2 : team_set.size());
    work(1);
    const double start = now_;
    if (order.kind == Order::Kind::probe_noise) probe(replies);
    if (order.kind == Order::Kind::core_to_core)
      replies = {2, {.times = {loop(order, 2 * core_to_core_ns, 0)}}};
    if (order.runs_a_case()) run_case(order, team_set, replies);
    for (Reply& reply : replies) reply.times.wall_ns = now_ - start;
    for (const Interruption& each : interruptions_) {
      if (each.start >= start) replies[each.member].times.preempted_ns += each.end - each.start;
    }
    fake_now_ns = std::llround(now_);
    return replies;
  }

  Machine machine;
  /// How long a case pauses in each 2,000th call since it was built.
  std::map<std::size_t, double> pause_ns;

 private:
  struct Interruption {
    double start;
    double end;
    int member;
  };

  static Machine machine_of(int cores) {
    const int l3s = std::max(cores / 16, 1);
    Machine machine{load_topology("pack:2 l3:" + std::to_string(l3s) + " core:8 pu:1")};
    machine.placed.emplace(Placement::compact,
                           Placed{pinned_to(&machine.topology, first_ranks(cores))});
    return machine;
  }

  static Plan plan_on(const Machine& machine, const std::string& words, std::uint32_t seed) {
    const Request request = request_for(words + " --seed " + std::to_string(seed));
    return make_plan(request.axes.or_all_of(Catalogue()), request.sampling, machine);
  }

  void start_noise(int cores) {
    cores_ = cores;
    interruptions_.clear();
    quiet_from_ = 0;
    next_start_ = now_ - 2 * interruption_ns + time_to_next();
  }

  double time_to_next() {
    return std::exponential_distribution(cores_ * noise_share / interruption_ns)(random_);
  }

  /// They last from half of the usual length to one and a half.
  void interrupt() {
    const double end =
        next_start_ + interruption_ns * std::uniform_real_distribution(0.5, 1.5)(random_);
    interruptions_.push_back({next_start_, end, static_cast<int>(random_() % cores_)});
    quiet_from_ = std::max(quiet_from_, end);
    next_start_ += time_to_next();
  }

  /// Moves the clock on until all cores have run together for so long. Returns the time that took.
  double work(double ns) {
    const double start = now_;
    for (now_ = std::max(now_, quiet_from_); next_start_ < now_ + ns;
         now_ = std::max(now_, quiet_from_)) {
      ns -= std::max(next_start_ - now_, 0.0);
      now_ = std::max(now_, next_start_);
      interrupt();
    }
    return (now_ += ns) - start;
  }

  void probe(std::vector<Reply>& replies) {
    const double start = now_;
    now_ += probe_length_ns;
    work(20e3);
    for (Reply& reply : replies) reply.times.readings = {std::llround(start), std::llround(now_)};
    for (const auto& [from, to, member] : interruptions_) {
      std::vector<std::int64_t>& readings = replies[member].times.readings;
      if (from >= start) readings.insert(readings.end(), {std::llround(from), std::llround(to)});
    }
  }

  /// The time of the next `calls` of a barrier that has had `age_`.
  double pass(std::int64_t calls, double barrier_ns, double each_pause_ns) {
    const std::int64_t pauses = (age_ + calls) / 2000 - age_ / 2000;
    const double paused_ns = static_cast<double>(pauses) * each_pause_ns;
    age_ += calls;
    now_ += paused_ns;
    return paused_ns + work(static_cast<double>(calls) * barrier_ns);
  }

  LoopTime loop(const Order& order, double episode_ns, double each_pause_ns) {
    pass(warm_up_for(order.count), episode_ns, each_pause_ns);
    Stretches stretches;
    const std::int64_t count = std::max<std::int64_t>(order.count / order.per_stretch, 1);
    for (std::int64_t stretch = 0; stretch < count; ++stretch) {
      const std::int64_t episodes = (order.count + stretch) / count;
      stretches.add(pass(episodes, episode_ns, each_pause_ns), episodes);
    }
    return stretches.total();
  }

  /// To rank 0 it looks as if the first rank were always the late one.
  void time_late(const Order& order, double barrier_ns, std::vector<Reply>& replies) {
    Stretches stretches;
    std::vector<std::int64_t> readings;
    for (std::int64_t episode = -warm_up_for(order.count); episode < order.count; ++episode) {
      const double entry = now_ += static_cast<double>(order.delay_ns);
      const double ns = work(barrier_ns);
      if (episode < 0) continue;
      stretches.add(static_cast<double>(order.delay_ns) + ns);
      readings.insert(readings.end(), {std::llround(entry), std::llround(now_)});
    }
    const RankTimes times{stretches.total(), readings};
    for (Reply& reply : replies) reply.times = times;
  }

  void run_case(const Order& order, const TeamSet& team_set, std::vector<Reply>& replies) {
    const Case& planned = plan.cases[order.subject];
    // Each address is a little faster or slower than the next.
    const double barrier_ns = true_ns(order.subject) * std::normal_distribution(1.0, 0.02)(random_);
    const auto count = static_cast<double>(order.count);
    if (planned.spec.algorithm->prepare) {
      const bool has_raced = !raced_.insert(planned.team_set).second;
      now_ += (has_raced ? quick_effort : full_effort).for_ranks(team_set.size());
    }
    if (order.kind != Order::Kind::time) {
      if (order.kind == Order::Kind::check_late) now_ += count * listening_ns;
      work(count * (barrier_ns + 300 + 60.0 * team_set.size()));
      return;
    }
    const double each_pause_ns = pause_ns[order.subject];
    age_ = 0;
    pass(order.start_age, barrier_ns, each_pause_ns);
    if (planned.pattern.kind->times_each_call) return time_late(order, barrier_ns, replies);
    const LoopTime time = loop(order, barrier_ns, each_pause_ns);
    for (Reply& reply : replies) reply.times.loop = time;
  }

  std::mt19937 random_;
  double now_ = 0;
  int cores_ = 0;
  double next_start_ = 0;
  double quiet_from_ = 0;
  std::vector<Interruption> interruptions_;
  std::int64_t age_ = 0;
  std::set<std::size_t> raced_;
};

}  // namespace barrier_bench::internal
