#include "drop_in/agreement.hpp"

#include <algorithm>
#include <thread>

#include "drop_in/report.hpp"
#include "drop_in/settings.hpp"
#include "runtime/machine/clock.hpp"
#include "runtime/machine/job_end.hpp"
#include "runtime/machine/mpi.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

constexpr std::int64_t second_ns = 1'000'000'000;

struct Vote {
  /// On a rank without the drop-in, the program's own collective call may be taken for the answer.
  static constexpr std::uint32_t ours = 0xBA221E25;

  std::uint32_t mark;
  std::uint32_t willing;
  std::size_t settings;
};

[[noreturn]] void end_for_missing_ranks(MPI_Comm communicator) {
  say("error: some ranks lack the drop-in, or have other settings for it, so the job cannot go on. "
      "Start all ranks with the same `barrier-run`, after mpiexec");
  abort_job(has_world() ? MPI_COMM_WORLD : communicator, 2);
}

bool completes_within(MPI_Request& request, std::int64_t patience_ns) {
  for (std::int64_t before = now_ns(); patience_ns > 0; std::this_thread::yield()) {
    int done = 0;
    if (MPI_Test(&request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS) return false;
    if (done != 0) return true;
    // A job that was suspended has not been waiting.
    const std::int64_t now = now_ns();
    patience_ns -= std::min(now - std::exchange(before, now), second_ns);
  }
  return false;
}

}  // namespace

bool within_this_job(MPI_Comm communicator) {
  if (communicator == MPI_COMM_WORLD || !has_world()) return true;
  return std::ranges::count(members_of(communicator, MPI_COMM_WORLD), MPI_UNDEFINED) == 0;
}

Verdict agree(MPI_Comm communicator, bool willing) {
  const int rank = rank_in(communicator);
  const Vote mine{Vote::ours, willing ? 1U : 0U, settings().hash};
  std::vector<Vote> votes(size_of(communicator));
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(MPI_Iallgather(&mine, sizeof mine, MPI_BYTE, votes.data(), sizeof mine, MPI_BYTE,
                           communicator, &request));
  const auto all = [&](auto holds) { return std::ranges::all_of(votes, holds); };
  // Lower ranks give up first, so that mostly one speaks.
  if (!completes_within(request, (20 + std::min(rank, 4)) * second_ns) ||
      !all([](const Vote& vote) { return vote.mark == Vote::ours; })) {
    end_for_missing_ranks(communicator);
  }
  if (!all([&](const Vote& vote) { return vote.settings == mine.settings; })) {
    if (rank == 0) warn("BARRIER_BENCH_ALGORITHM differs between ranks, or another setting does");
    return Verdict::never;
  }
  if (!settings().wanted) return Verdict::never;
  return all([](const Vote& vote) { return vote.willing != 0; }) ? Verdict::take_over
                                                                 : Verdict::not_yet;
}

int napping_barrier(MPI_Comm communicator, bool first) {
  MPI_Request request = MPI_REQUEST_NULL;
  int result = MPI_Ibarrier(communicator, &request);
  Waited waited;
  for (int done = 0; result == MPI_SUCCESS; give_way(Wait::nap, /*crowded=*/false, waited)) {
    result = PMPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) break;
    if (first && waited.since_ns != 0 && now_ns() - waited.since_ns > 30 * second_ns) {
      first = false;
      say("warning: a first barrier has lasted 30 s. Under --wait nap it never ends unless all "
          "ranks have the drop-in and that setting. Still waiting");
    }
  }
  return result;
}

}  // namespace barrier_bench::internal::drop_in
