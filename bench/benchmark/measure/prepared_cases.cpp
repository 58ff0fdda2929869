#include "benchmark/measure/prepared_cases.hpp"

#include <fmt/format.h>

#include "benchmark/measure/launch_memory.hpp"
#include "benchmark/measure/stand_ins.hpp"

namespace barrier_bench::internal {

PreparedCases::PreparedCases(const Communicators& world, const Machine& machine,
                             const Library& library, SampleLog& log)
    : world_(world), machine_(machine), library_(library), plan_(log.plan) {
  together(world.all(), [&] {
    for (std::size_t index = 0; index < log.cases.size(); ++index) prepare(index, log.cases[index]);
  });
  for (std::size_t index = 0; index < log.cases.size(); ++index) {
    const TeamSet& team_set = plan_.team_set_of(plan_.cases[index]);
    if (team_set.nodes > 1 || team_set.teams.size() > 1) share_obstacle(log.cases[index]);
  }
  skip_what_does_not_fit(log);
}

std::size_t PreparedCases::most_bytes() const {
  std::size_t bytes = 0;
  for (const auto& [index, assembler] : by_case_) bytes = std::max(bytes, assembler->bytes());
  return bytes;
}

void PreparedCases::prepare(std::size_t index, CaseLog& log) {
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
    std::shared_ptr<Assembler>& shared = by_barrier_name_[planned.barrier_name()];
    if (!shared) shared = std::make_shared<Assembler>(planned, team, world_.rank());
    by_case_[index] = shared;
    if (planned.spec.algorithm->schedule)
      log.checks[Check::proof] = {Finding::Result::passed, "for any timing of these ranks"};
  } catch (const WrongBarrier& error) {
    log.checks[Check::proof] = {Finding::Result::failed, error.what()};
    log.rule_out(Status::wrong, fmt::format("the proof fails: {}", error.what()));
  } catch (const Error& error) {
    log.rule_out(Status::skipped, error.what());
  }
}

void PreparedCases::share_obstacle(CaseLog& log) const {
  // The status travels as the first byte of the reason.
  const std::string mine = log.runnable ? "" : static_cast<char>(log.status) + log.reason;
  const auto first = first_remark(world_.all(), mine);
  if (!first || !log.runnable) return;
  log.rule_out(static_cast<Status>(first->text.front()), first->text.substr(1));
  if (log.status == Status::wrong) log.checks[Check::proof] = {Finding::Result::failed, log.reason};
}

void PreparedCases::skip_what_does_not_fit(SampleLog& log) {
  const auto copies = static_cast<double>(LaunchMemory::copies(machine_, plan_));
  std::vector<double> bytes(plan_.cases.size());
  for (const auto& [index, assembler] : by_case_)
    bytes[index] = copies * static_cast<double>(assembler->bytes());
  combine(world_.node(), bytes, MPI_SUM);
  const auto free = static_cast<double>(free_shared_memory());
  for (double& needed : bytes) needed = needed > free ? needed : 0;
  combine(world_.all(), bytes);
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    if (bytes[index] == 0) continue;
    by_case_.erase(index);
    log.cases[index].rule_out(
        Status::skipped,
        fmt::format(
            "it needs {:.0f} bytes, more than /dev/shm has free (in a container: --shm-size)",
            bytes[index]));
  }
}

}  // namespace barrier_bench::internal
