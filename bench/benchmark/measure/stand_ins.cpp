#include "benchmark/measure/stand_ins.hpp"

#include <atomic>
#include <future>

namespace barrier_bench::internal {
namespace {

/// Runs the algorithm's threads from a new thread. That starts out with all of the job's CPUs,
/// since a runtime that finds fewer CPUs than threads waits in another way.
void run_apart(const Case& planned, const Seating& team, const Machine& machine,
               const ThreadBody& body) {
  std::async(std::launch::async, [&] {
    machine.topology.bind(machine.given_cpus);
    planned.spec.algorithm->threads.run(team.size(), body);
  }).get();
}

}  // namespace

void run_stand_ins(const Case& planned, const Seating& team, const Machine& machine,
                   const ThreadBody& body) {
  std::atomic<int> absent = team.size();
  std::vector<std::string> failures(team.size());
  run_apart(planned, team, machine, [&](int member, Barrier& barrier) {
    const Seat& seat = team.seats[member];
    machine.topology.bind(seat.pinned ? CpuSet{seat.cpu} : machine.masks.at(seat.rank));
    for (--absent; absent > 0;) std::this_thread::yield();
    failures[member] = failure_of([&] { body(member, barrier); });
  });
  for (const std::string& failure : failures) {
    if (!failure.empty()) throw Error(failure);
  }
}

std::string try_stand_ins(const Case& planned, const Seating& team, const Machine& machine) {
  planned.spec.require_available(planned.form);
  if (team.nodes > 1) throw Error("threads cannot stand in for ranks on several nodes");
  const std::string failure =
      failure_of([&] { run_apart(planned, team, machine, [](int, Barrier&) {}); });
  if (!failure.empty()) throw Error(failure);
  const ThreadsAlgorithm& threads = planned.spec.algorithm->threads;
  return threads.runtime ? threads.runtime() : "";
}

}  // namespace barrier_bench::internal
