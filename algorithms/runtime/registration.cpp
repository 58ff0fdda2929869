// Turns each kind of declaration into an Algorithm. This runs before main, or inside dlopen,
// where nothing may throw: the Catalogue checks the declarations later.
#include "runtime/catalogue.hpp"
#include "runtime/executors.hpp"
#include "runtime/parameters.hpp"
#include "runtime/proof.hpp"

namespace barrier_bench {
namespace {

std::vector<std::shared_ptr<const Algorithm>>& registry() {
  // Never destroyed: under the preload, a program may call MPI from its own static destructors.
  static auto* const algorithms = new std::vector<std::shared_ptr<const Algorithm>>;
  return *algorithms;
}

void add(Algorithm algorithm, const void* registration) {
  algorithm.origin = registration;
  registry().push_back(std::make_shared<const Algorithm>(std::move(algorithm)));
}

Algorithm from_barrier(BarrierAlgorithm declared) {
  Algorithm algorithm{.name = std::move(declared.name),
                      .summary = std::move(declared.summary),
                      .parameters = std::move(declared.parameters),
                      .transports = {declared.transport}};
  if (!declared.make) return algorithm;
  algorithm.fit = [words = std::move(declared.words), make = std::move(declared.make)](
                      const Participant& self, Transport transport) {
    std::vector<int> counts;
    if (transport == Transport::shm) {
      for (Participant owner = self; std::ssize(counts) < self.size;) {
        owner.rank = static_cast<int>(counts.size());
        counts.push_back(words ? words(owner) : 0);
      }
    }
    return make_blueprint(self, std::move(counts), make);
  };
  return algorithm;
}

}  // namespace

const std::vector<std::shared_ptr<const Algorithm>>& registered_algorithms() { return registry(); }

RegisterAlgorithm::RegisterAlgorithm(Algorithm algorithm) { add(std::move(algorithm), this); }

RegisterSchedule::RegisterSchedule(ScheduleAlgorithm algorithm) {
  Algorithm entry{.name = std::move(algorithm.name),
                  .summary = std::move(algorithm.summary),
                  .parameters = std::move(algorithm.parameters),
                  .shm_parameters = {padding_parameter(), poll_parameter(), flags_parameter()},
                  .transports = {Transport::shm, Transport::mpi},
                  .schedule = algorithm.schedule};
  if (algorithm.schedule) {
    entry.fit = [rule = std::move(algorithm.schedule)](const Participant& self,
                                                       Transport transport) {
      const TeamSchedule schedule = schedule_all_ranks(rule, self);
      const Proof proof = prove(schedule);
      return transport == Transport::shm ? shm_executor(self, schedule, proof)
                                         : mpi_executor(schedule[self.rank]);
    };
  }
  add(std::move(entry), this);
}

RegisterBarrier::RegisterBarrier(BarrierAlgorithm algorithm) {
  Algorithm entry = from_barrier(std::move(algorithm));
  if (entry.transports.front() == Transport::shm)
    entry.shm_parameters = {padding_parameter(), poll_parameter()};
  add(std::move(entry), this);
}

RegisterBaseline::RegisterBaseline(BarrierAlgorithm algorithm, std::string if_unavailable) {
  Algorithm entry = from_barrier(std::move(algorithm));
  entry.baseline = true;
  if (!entry.fit) entry.unavailable = std::move(if_unavailable);
  add(std::move(entry), this);
}

}  // namespace barrier_bench
