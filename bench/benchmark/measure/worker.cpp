#include "benchmark/measure/worker.hpp"

#include <fmt/format.h>

#include "benchmark/measure/mapping.hpp"
#include "benchmark/measure/rank_checker.hpp"
#include "benchmark/measure/stand_ins.hpp"
#include "benchmark/measure/timing.hpp"

namespace barrier_bench::internal {
namespace {

// The address alone is worth a quarter of a barrier's time, so each round uses other cache lines.
constexpr int slots = 64;

std::size_t slot_bytes(const Seating& ranks) {
  return std::size_t{2} * default_padding(ranks.locality);
}

std::size_t offset_for(int turn, const TeamSet& team_set) {
  return static_cast<std::size_t>(turn % slots) * slot_bytes(team_set);
}

bool sleeps(const Plan& plan) {
  return plan.sampling.checks_every_wait ||
         std::ranges::count(plan.cases, Wait::sleep, &Case::wait) > 0;
}

}  // namespace

Worker::Worker(const Communicators& world, const Machine& machine, SampleLog& log,
               const Library& library, const PvarReader& pvars)
    : world_(world),
      machine_(machine),
      plan_(log.plan),
      library_(library),
      pvars_(pvars),
      steps_per_ns_(from_first_rank(world.all(), measure_steps_per_ns())) {
  together(world.all(), [&] {
    for (std::size_t index = 0; index < log.cases.size(); ++index) prepare(index, log.cases[index]);
  });
  for (std::size_t index = 0; index < log.cases.size(); ++index) {
    const TeamSet& team_set = plan_.team_set_of(plan_.cases[index]);
    if (team_set.nodes > 1 || team_set.teams.size() > 1) share_obstacle(log.cases[index]);
  }
  for (const TeamSet& team_set : plan_.team_sets) {
    connect(team_set, team_set.teams.size());
    connect(team_set, 1);
  }
  skip_what_does_not_fit(log);
  together(world.all(), [&] { allocate_memory(); });
}

Worker::~Worker() {
  while (!kept_barriers_.empty()) kept_barriers_.erase(kept_barriers_.begin());
}

void Worker::prepare(std::size_t index, CaseLog& log) {
  const Case& planned = plan_.cases[index];
  const Seating* const mine = plan_.team_set_of(planned).team_of(world_.rank());
  if (mine == nullptr) return;
  const Seating& team = *mine;
  try {
    if (planned.runs_on_threads()) {
      if (world_.rank() == team.ranks.front()) log.runtime = try_stand_ins(planned, team, machine_);
      return;
    }
    if (team.nodes > 1 && planned.pattern.kind->needs_shared_clock) {
      throw Error(
          fmt::format("MPI says that the ranks are on {} nodes, which share no clock", team.nodes));
    }
    library_.require_variant(planned.spec, {team.size(), machine_.nodes_by_mpi});
    log.variables = library_.variables_for(planned.spec);
    std::shared_ptr<Assembler>& shared = assemblers_by_name_[planned.barrier_name()];
    if (!shared) shared = std::make_shared<Assembler>(planned, team, world_.rank());
    assemblers_[index] = shared;
    if (planned.spec.algorithm->schedule)
      log.checks[Check::proof] = {Finding::Result::passed, "for any timing of these ranks"};
  } catch (const WrongBarrier& error) {
    log.checks[Check::proof] = {Finding::Result::failed, error.what()};
    log.rule_out(Status::wrong, fmt::format("the proof fails: {}", error.what()));
  } catch (const Error& error) {
    log.rule_out(Status::skipped, error.what());
  }
}

/// Nodes and teams differ, so a schedule may fail its proof on one alone.
void Worker::share_obstacle(CaseLog& log) const {
  const std::string mine = log.runnable ? "" : static_cast<char>(log.status) + log.reason;
  const auto first = first_remark(world_.all(), mine);
  if (!first || !log.runnable) return;
  log.rule_out(static_cast<Status>(first->text.front()), first->text.substr(1));
  if (log.status == Status::wrong) log.checks[Check::proof] = {Finding::Result::failed, log.reason};
}

/// With a `team_count` of 1, all ranks of the team set are connected.
void Worker::connect(const TeamSet& team_set, std::size_t team_count) {
  const auto [ours, is_new] = communicators_.try_emplace({team_count, team_set.ranks});
  if (!is_new) return;
  const Seating* team = team_set.team_of(world_.rank());
  if (team != nullptr && team_count == 1) team = &team_set;
  Communicator members =
      team != nullptr && team->size() == size_of(world_.all())
          ? Communicator::duplicate(world_.all())
          : Communicator::split(world_.all(),
                                team != nullptr ? team->ranks.front() : MPI_UNDEFINED);
  if (team != nullptr)
    ours->second.emplace(std::move(members), team->nodes, world_.neighbours().front());
}

const Communicators& Worker::communicators(const TeamSet& team_set, std::size_t team_count) const {
  return communicators_.at({team_count, team_set.ranks}).value();
}

void Worker::move_to(Placement placement) {
  if (std::exchange(placement_, placement) != placement)
    machine_.topology.bind(machine_.placed.at(placement).my_cpus);
}

/// One barrier that asks for too much must not keep the others from their memory.
void Worker::skip_what_does_not_fit(SampleLog& log) {
  const double copies = static_cast<double>(machine_.placed.size()) * (sleeps(plan_) ? 2 : 1);
  std::vector<double> bytes(plan_.cases.size());
  for (const auto& [index, assembler] : assemblers_)
    bytes[index] = copies * static_cast<double>(assembler->bytes());
  combine(world_.node(), bytes, MPI_SUM);
  const auto free = static_cast<double>(free_shared_memory());
  for (double& needed : bytes) needed = needed > free ? needed : 0;
  combine(world_.all(), bytes);
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    if (bytes[index] == 0) continue;
    assemblers_.erase(index);
    log.cases[index].rule_out(
        Status::skipped,
        fmt::format(
            "it needs {:.0f} bytes, more than /dev/shm has free (in a container: --shm-size)",
            bytes[index]));
  }
}

/// Each placement has memory of its own, because a page stays on the NUMA node that it came from.
void Worker::allocate_memory() {
  MPI_Comm node = world_.node();
  control_memory_.emplace(node,
                          rank_in(node) == 0 ? ControlBlock::bytes(size_of(world_.all())) : 0);
  std::size_t bytes = 0;
  for (const auto& each : assemblers_) bytes = std::max(bytes, each.second->bytes());
  for (const auto& each : machine_.placed) {
    move_to(each.first);
    barrier_memory_[each.first].emplace(node, bytes + slots * slot_bytes(each.second),
                                        /*mirrored=*/sleeps(plan_));
  }
}

Barrier& Worker::barrier_for(const Order& order, const Communicators& team) {
  // Any other order in between may have overwritten the memory, also while this rank slept.
  const bool still_built = built_for_.subject == order.subject && built_for_.round == order.round &&
                           built_for_.serial + 1 == order.serial;
  built_for_ = order;
  const Case& planned = plan_.cases[order.subject];
  const bool is_kept = planned.spec.transport() != Transport::shm;
  std::unique_ptr<Barrier>& barrier = is_kept ? kept_barriers_[order.subject] : barrier_;
  if (barrier && (is_kept || still_built)) return *barrier;

  barrier.reset();
  const TeamSet& team_set = plan_.team_set_of(planned);
  const auto progress = [this] {
    engine_.advance();
    leave_failed_check();
  };
  barrier = assemblers_.at(order.subject)
                ->build(team, barrier_memory_.at(team_set.placement), progress,
                        {offset_for(order.round, team_set), order.wait, order.initial_value});
  return *barrier;
}

std::vector<Reply> Worker::perform(const Order& order) {
  const TeamSet& team_set = order.team_set_in(plan_);
  move_to(team_set.placement);
  if (order.runs_on_threads(plan_)) return run_on_threads(order);
  if (order.runs_a_case()) return {run_case(order)};
  if (order.kind == Order::Kind::map_pair) return {map_pair(order)};
  if (order.kind == Order::Kind::core_to_core) return {core_to_core(order)};
  return {Reply{probe_noise(communicators(team_set, 1).all())}};
}

/// Times the order's round trips on one cache line, which lies on the pages of the rank `home`.
LoopTime Worker::pass_line(const Order& order, const std::vector<int>& pair, int home, int line) {
  const TeamSet& team_set = order.team_set_in(plan_);
  const bool serves = world_.rank() == pair.front();
  const Segment& memory = barrier_memory_.at(team_set.placement).value();
  return time_core_to_core(
      world_.all(), serves ? pair.back() : pair.front(), serves,
      memory.zone(team_set.seats[home].place_in_node) + offset_for(line, team_set), order.count,
      order.per_stretch);
}

/// On a mesh, some lines take half as long again as others. A sample takes in several, so that
/// another address is not mistaken for a machine that has changed its speed.
Reply Worker::core_to_core(const Order& order) {
  constexpr int lines = 8;
  const std::vector<int>& pair = order.team_set_in(plan_).farthest;
  Order on_line = order;
  on_line.count = order.count / lines + 1;
  const double scale =
      static_cast<double>(order.count) / static_cast<double>(lines * on_line.count);
  Reply reply;
  for (int line = 0; line < lines; ++line) {
    const LoopTime time = pass_line(on_line, pair, pair.front(), order.round * lines + line);
    reply.times.loop.quiet_ns += scale * time.quiet_ns;
    reply.times.loop.held_up_ns += scale * time.held_up_ns;
  }
  return reply;
}

/// The readings are the times of `count` round trips: on each line at the first rank, on each at
/// the second, and of messages.
Reply Worker::map_pair(const Order& order) {
  const std::vector pair{order.first, order.second};
  Reply reply;
  for (const int home : pair) {
    for (int line = 0; line < lines_per_home; ++line) {
      const LoopTime time = pass_line(order, pair, home, order.round * lines_per_home + line);
      reply.times.readings.push_back(std::llround(time.quiet_ns));
    }
  }
  const bool serves = world_.rank() == order.first;
  reply.times.readings.push_back(std::llround(
      time_messages(world_.all(), serves ? order.second : order.first, serves, order.count)));
  return reply;
}

Reply Worker::run_case(const Order& order) {
  const Case& planned = plan_.cases[order.subject];
  const TeamSet& team_set = plan_.team_set_of(planned);
  const Communicators& team = communicators(team_set, team_set.teams.size());
  const ControlOverride variant = library_.switch_to(planned.spec);
  Barrier* built = nullptr;
  const std::string failure = failure_of([&] { built = &barrier_for(order, team); });
  // Agreeing on that also has all teams start together.
  if (const auto obstacle = first_remark(communicators(team_set, 1).all(), failure)) {
    // Freeing a barrier over MPI may take all its ranks, and some have none.
    std::ignore = kept_barriers_[order.subject].release();
    return {.obstacle = obstacle->text};
  }
  Barrier& barrier = *built;

  if (order.kind == Order::Kind::count_pvars) {
    const Inside inside(control_block()[world_.rank()], 0);
    return {.pvar_values = pvars_.observe([&] { barrier.wait(); }, order.count)};
  }
  Reply reply = check_or_time(order, barrier, world_.rank());
  reply.choice = assemblers_.at(order.subject)->choice();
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
  const TeamSet& team_set = plan_.team_set_of(planned);
  const Seating& team = *team_set.team_of(rank);
  const Batch batch{planned.pattern.values,
                    order.count,
                    order.round,
                    team,
                    team.member(rank).value(),
                    plan_.sampling.seed,
                    steps_per_ns_,
                    order.per_stretch,
                    order.delay_ns};
  if (order.kind == Order::Kind::time) {
    const Inside inside(control_block()[rank], 0);
    return {time_barrier(barrier, *planned.pattern.kind, batch, order.start_age,
                         planned.runs_on_threads())};
  }
  // The others are as strong as their library makes them.
  const Algorithm& algorithm = *planned.spec.algorithm;
  const bool streams =
      algorithm.schedule || (!algorithm.baseline && algorithm.transport == Transport::shm);
  const bool may_crash = algorithm.is_plugin() && !planned.runs_on_threads();
  const bool in_one_memory = team.nodes == 1 && planned.spec.transport() == Transport::shm;
  std::optional<DeadlockWatch> watch;
  if (in_one_memory) {
    watch.emplace(control_block(), team, rank, order.serial,
                  barrier_memory_.at(team_set.placement).value().all_zones());
  }
  const auto check_with = [&](Mail&& mail) {
    return Reply{.fault = check_barrier({barrier, streams, may_crash, order, batch, mail, watch,
                                         world_, control_block()})};
  };
  if (team.nodes > 1)
    return check_with(MailAcrossNodes(communicators(team_set, team_set.teams.size()).all()));
  return check_with(MailInMemory(control_block(), team, batch.member, [&] {
    if (watch) watch->note_look();
    if (!planned.runs_on_threads()) engine_.advance();
  }));
}

}  // namespace barrier_bench::internal
