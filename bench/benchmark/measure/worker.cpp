#include "benchmark/measure/worker.hpp"

#include "benchmark/measure/pair_timing.hpp"
#include "benchmark/measure/rank_checker.hpp"
#include "benchmark/measure/stand_ins.hpp"
#include "benchmark/measure/timing.hpp"

namespace barrier_bench::internal {

Worker::Worker(const Communicators& world, const Machine& machine, SampleLog& log,
               const Library& library, const PvarReader& pvars)
    : world_(world),
      machine_(machine),
      plan_(log.plan),
      library_(library),
      pvars_(pvars),
      steps_per_ns_(from_first_rank(world.all(), measure_steps_per_ns())),
      cases_(world, machine, library, log),
      communicators_(world, plan_),
      memory_(world, machine, plan_, cases_.most_bytes()),
      barriers_(plan_) {}

std::vector<Reply> Worker::perform(const Order& order) {
  const TeamSet& team_set = order.team_set_in(plan_);
  move_to(team_set.placement);
  if (order.runs_on_threads(plan_)) return run_on_threads(order);
  if (order.runs_a_case()) return {run_case(order)};
  if (order.kind == Order::Kind::map_pair)
    return {time_pair_for_map(order, team_set, world_, memory_)};
  if (order.kind == Order::Kind::core_to_core)
    return {time_farthest_pair(order, team_set, world_, memory_)};
  return {Reply{probe_noise(communicators_.of_all_teams(team_set).all())}};
}

void Worker::move_to(Placement placement) {
  if (std::exchange(placement_, placement) != placement)
    machine_.topology.bind(machine_.placed.at(placement).my_cpus);
}

std::unique_ptr<Barrier> Worker::build_barrier(const Order& order) {
  const TeamSet& team_set = order.team_set_in(plan_);
  const auto progress = [this] {
    engine_.advance();
    leave_failed_check();
  };
  return cases_.assembler(order.subject)
      .build(
          communicators_.of_my_team(team_set), memory_.for_barriers(team_set), progress,
          {LaunchMemory::offset_in_round(order.round, team_set), order.wait, order.initial_value});
}

Reply Worker::run_case(const Order& order) {
  const Case& planned = plan_.cases[order.subject];
  const TeamSet& team_set = plan_.team_set_of(planned);
  const ControlOverride variant = library_.switch_to(planned.spec);
  Barrier* built = nullptr;
  const std::string failure = failure_of(
      [&] { built = &barriers_.barrier_for(order, [&] { return build_barrier(order); }); });
  // Agreeing on whether any build failed also has all teams start together.
  if (const auto obstacle = first_remark(communicators_.of_all_teams(team_set).all(), failure)) {
    barriers_.abandon(order.subject);
    return {.obstacle = obstacle->text};
  }
  Barrier& barrier = *built;

  if (order.kind == Order::Kind::count_pvars) {
    const Inside inside(control_block()[world_.rank()], 0);
    return {.pvar_values = pvars_.observe([&] { barrier.wait(); }, order.count)};
  }
  Reply reply = check_or_time(order, barrier, world_.rank());
  reply.choice = cases_.assembler(order.subject).choice();
  return reply;
}

std::vector<Reply> Worker::run_on_threads(const Order& order) {
  const Seating& team = *order.team_set_in(plan_).team_of(world_.rank());
  std::vector<Reply> replies(team.size());
  run_stand_ins(plan_.cases[order.subject], team, machine_, [&](int member, Barrier& barrier) {
    replies[member] = check_or_time(order, barrier, team.ranks[member]);
  });
  return replies;
}

Reply Worker::check_or_time(const Order& order, Barrier& barrier, int rank) const {
  const Case& planned = plan_.cases[order.subject];
  const Seating& team = *plan_.team_set_of(planned).team_of(rank);
  const Batch batch{planned.pattern.values,
                    order.count,
                    order.round,
                    team,
                    team.member(rank).value(),
                    plan_.sampling.seed,
                    steps_per_ns_,
                    order.per_stretch,
                    order.delay_ns};
  if (order.kind != Order::Kind::time) return {.fault = check(order, barrier, batch, rank)};
  const Inside inside(control_block()[rank], 0);
  return {time_barrier(barrier, *planned.pattern.kind, batch, order.start_age,
                       planned.runs_on_threads())};
}

std::string Worker::check(const Order& order, Barrier& barrier, const Batch& batch,
                          int rank) const {
  const Case& planned = plan_.cases[order.subject];
  const TeamSet& team_set = plan_.team_set_of(planned);
  const Seating& team = batch.team;
  const Algorithm& algorithm = *planned.spec.algorithm;
  // Our barriers must order streaming stores. Others are as strong as their library makes them.
  const bool streams =
      algorithm.schedule || (!algorithm.baseline && algorithm.transport == Transport::shm);
  const bool may_crash = algorithm.is_plugin() && !planned.runs_on_threads();
  const bool in_one_memory = team.nodes == 1 && planned.spec.transport() == Transport::shm;
  std::optional<DeadlockWatch> watch;
  if (in_one_memory) {
    watch.emplace(control_block(), team, rank, order.serial,
                  memory_.for_barriers(team_set).value().all_zones());
  }
  const auto check_with = [&](Mailbox&& mail) {
    return check_barrier(
        {barrier, streams, may_crash, order, batch, mail, watch, world_, control_block()});
  };
  if (team.nodes > 1)
    return check_with(MailboxAcrossNodes(communicators_.of_my_team(team_set).all()));
  return check_with(MailboxInMemory(control_block(), team, batch.member, [&] {
    if (watch) watch->note_idle_poll();
    if (!planned.runs_on_threads()) engine_.advance();
  }));
}

}  // namespace barrier_bench::internal
