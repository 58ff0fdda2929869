#include "benchmark/measure/stand_ins.hpp"

#include <atomic>
#include <future>

namespace barrier_bench::internal {
namespace {

/// Each team's first thread is a new one. It starts out with all of the job's CPUs, since a runtime
/// that finds fewer CPUs than threads waits in another way.
void run_teams(const Case& planned, const TeamSet& team_set, const Machine& machine,
               const StandIn& body) {
  const int size = team_set.team_size();
  std::vector<std::future<void>> teams;
  for (int first = 0; first < team_set.size(); first += size) {
    teams.push_back(std::async(std::launch::async, [&, first] {
      machine.topology.bind(machine.given_cpus);
      planned.spec.algorithm->threads.run(
          size, [&](int thread, Barrier& barrier) { body(first + thread, barrier); });
    }));
  }
  for (std::future<void>& team : teams) team.get();
}

}  // namespace

void run_stand_ins(const Case& planned, const TeamSet& team_set, const Machine& machine,
                   const StandIn& body) {
  std::atomic<int> absent = team_set.size();
  std::vector<std::string> failures(team_set.size());
  run_teams(planned, team_set, machine, [&](int place, Barrier& barrier) {
    const Seat& seat = team_set.seats[place];
    machine.topology.bind(seat.pinned ? CpuSet{seat.cpu} : machine.masks.at(seat.rank));
    for (--absent; absent > 0;) std::this_thread::yield();
    failures[place] = failure_of([&] { body(place, barrier); });
  });
  for (const std::string& failure : failures) {
    if (!failure.empty()) throw Error(failure);
  }
}

std::string try_stand_ins(const Case& planned, const TeamSet& team_set, const Machine& machine) {
  planned.spec.require_available(planned.form);
  if (team_set.nodes > 1) throw Error("threads cannot stand in for ranks on several nodes");
  const std::string failure =
      failure_of([&] { run_teams(planned, team_set, machine, [](int, Barrier&) {}); });
  if (!failure.empty()) throw Error(failure);
  const ThreadsAlgorithm& threads = planned.spec.algorithm->threads;
  return threads.runtime ? threads.runtime() : "";
}

}  // namespace barrier_bench::internal
