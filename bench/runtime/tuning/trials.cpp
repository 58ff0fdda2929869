#include "runtime/tuning/trials.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/execute/program_barrier.hpp"
#include "runtime/machine/clock.hpp"
#include "runtime/machine/mpi.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// The library's own barrier. The PMPI names bypass the drop-in and any profiler.
class PmpiBarrier final : public SplittableBarrier {
 public:
  explicit PmpiBarrier(MPI_Comm ranks) : ranks_(ranks) {}

  void wait() override { check_mpi(PMPI_Barrier(ranks_)); }
  void arrive() override { check_mpi(PMPI_Ibarrier(ranks_, &request_)); }
  bool test() override {
    int passed = 0;
    check_mpi(PMPI_Test(&request_, &passed, MPI_STATUS_IGNORE));
    return passed != 0;
  }
  void complete() override { check_mpi(PMPI_Wait(&request_, MPI_STATUS_IGNORE)); }

 private:
  MPI_Comm ranks_;
  MPI_Request request_ = MPI_REQUEST_NULL;
};

/// A barrier's name without its way of polling.
std::string without_poll(AlgorithmSpec spec) {
  spec.given.erase("poll");
  return spec.name();
}

template <class Body>
LoopTime time_loop(const Trial& trial, Body body) {
  // A quarter as many barriers come first, as a warm-up.
  for (int left = trial.barriers / 4 + 1; left > 0; --left) body();
  Stretches stretches;
  stretches.time(now_ns, trial.barriers, iterations_per_stretch(trial.expected_ns), body);
  return stretches.total();
}

/// For the split form, the time includes a microsecond or two of work between the two calls.
LoopTime time_loop(Barrier& barrier, Form form, const Trial& trial) {
  if (form == Form::whole) return time_loop(trial, [&] { barrier.wait(); });
  return time_loop(trial, [&phases = *barrier.split_form()] {
    phases.arrive();
    compute(1, 1000);
    phases.complete();
  });
}

/// Collective. Sums the times from the last rank's entry to the last exit, with one rank late each
/// time.
LoopTime time_after_late_arrival(Barrier& barrier, MPI_Comm ranks, const Trial& trial) {
  const int rank = rank_in(ranks);
  const int size = size_of(ranks);
  const int count = trial.barriers;
  // The delays are uneven, so as not to fall in step with the others' polls.
  const auto delay_ns = [&](int episode) {
    return std::llround(trial.delay_ns()) + 37LL * episode;
  };
  std::vector<double> entries_then_exits(2 * static_cast<std::size_t>(count));
  barrier.wait();
  for (int episode = 0; episode < count; ++episode) {
    const bool is_late = (trial.address + episode * std::max(size / count, 1)) % size == rank;
    std::int64_t entry = now_ns();
    for (const std::int64_t end = entry + delay_ns(episode); is_late && entry < end;)
      entry = now_ns();
    barrier.wait();
    entries_then_exits[count + episode] = static_cast<double>(now_ns());
    entries_then_exits[episode] = static_cast<double>(entry);
  }
  combine(ranks, entries_then_exits);

  std::vector<double> times_ns(count);
  for (int episode = 0; episode < count; ++episode)
    times_ns[episode] = entries_then_exits[count + episode] - entries_then_exits[episode];
  // The slowest eighth may have met a timer tick, which is too short to count as a hold-up.
  std::ranges::sort(times_ns);
  times_ns.resize(count - count / 8);
  Stretches each_alone;
  for (const double ns : times_ns) each_alone.add(ns);
  return {each_alone.total().quiet_ns * count / static_cast<double>(times_ns.size())};
}

}  // namespace

PreparedBarrier& Trials::prepared(const AlgorithmSpec& spec) {
  std::unique_ptr<PreparedBarrier>& known = prepared_[without_poll(spec)];
  if (!known) known = spec.prepare(rank_, locality_);
  return *known;
}

std::vector<std::string> Trials::drop_what_cannot_run(std::vector<AlgorithmSpec>& list,
                                                      const BuildContext& context) {
  std::vector<double> needed(list.size());
  std::ranges::transform(list, needed.begin(), [&](const AlgorithmSpec& spec) {
    const Algorithm& algorithm = *spec.algorithm;
    double bytes_needed = is_mpi_barrier(spec) ? 0 : HUGE_VAL;
    if (spec.transport() == Transport::shm && !algorithm.baseline && !algorithm.prepare)
      failure_of([&] { bytes_needed = static_cast<double>(prepared(spec).bytes()); });
    return bytes_needed;
  });
  combine(context.communicator, needed);
  std::vector<std::string> dropped;
  for (std::size_t index = list.size(); index-- > 0;) {
    if (needed[index] <= static_cast<double>(room())) continue;
    dropped.push_back(list[index].name());
    list.erase(list.begin() + static_cast<std::ptrdiff_t>(index));
  }
  return dropped;
}

std::unique_ptr<Barrier> Trials::build(const AlgorithmSpec& spec, BuildContext context,
                                       int address) {
  if (is_mpi_barrier(spec)) return std::make_unique<PmpiBarrier>(context.communicator);
  for (std::byte*& zone : context.zones)
    zone += static_cast<std::size_t>(address) * address_bytes();
  const auto poll = spec.given.find("poll");
  context.poll =
      poll == spec.given.end() ? Poll() : poll_named(std::get<std::string>(poll->second));
  return prepared(spec).build(context);
}

std::unique_ptr<Barrier> Trials::build_as_in_use(const AlgorithmSpec& spec, BuildContext context,
                                                 int address) {
  if (!context.program_pace) return build(spec, std::move(context), address);
  auto wrapper = std::make_unique<ProgramBarrier>(*context.program_pace);
  context.waiting.progress = wrapper->progress();
  wrapper->wrap(build(spec, std::move(context), address));
  return wrapper;
}

RunTrial Trials::timer(const BuildContext& context) {
  return [this, &context, start = now_ns()](const AlgorithmSpec& spec, Trial trial) {
    const std::unique_ptr<Barrier> barrier = build_as_in_use(spec, context, trial.address);
    const LoopTime time = trial.kind == Trial::Kind::late
                              ? time_after_late_arrival(*barrier, context.communicator, trial)
                              : time_loop(*barrier, context.form, trial);
    std::array figures{time.quiet_ns / trial.barriers, ns_since(start), time.held_up_ns};
    combine(context.communicator, figures);
    return TrialTime{figures[0], figures[1], figures[2]};
  };
}

int Trials::best_address(const AlgorithmSpec& spec, const BuildContext& context,
                         const Trial& trial) {
  std::array<double, addresses> times_ns{};
  for (int address = 0; address < addresses; ++address)
    times_ns.at(address) =
        time_loop(*build_as_in_use(spec, context, address), Form::whole, trial).quiet_ns;
  combine(context.communicator, times_ns);
  return static_cast<int>(std::ranges::min_element(times_ns) - times_ns.begin());
}

}  // namespace barrier_bench::internal
