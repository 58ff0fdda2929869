// Programs that must fare no worse under the drop-in than on the library. Rank 0 prints one number.
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "program.hpp"

namespace {

/// Sends `count` messages before each barrier. Returns how many the probes after it did not find.
double probes(int count) {
  const int next = (rank_in() + 1) % size_of();
  int missed = 0;
  for (int step = 0; step < 3000; ++step) {
    std::vector<MPI_Request> requests(count);
    for (int tag = 0; tag < count; ++tag)
      MPI_Isend(&step, 1, MPI_INT, next, tag, MPI_COMM_WORLD, &requests[tag]);
    barriers(MPI_COMM_WORLD, 1);
    for (int tag = count - 1; tag >= 0; --tag) {
      int found = 0;
      int received = 0;
      MPI_Message message = MPI_MESSAGE_NULL;
      if (step % 2 == 0) {
        MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
      } else {
        MPI_Improbe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &found, &message, MPI_STATUS_IGNORE);
      }
      missed += found == 0 ? 1 : 0;
      if (found != 0 && step % 2 == 1) {
        MPI_Mrecv(&received, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
      } else {
        MPI_Recv(&received, 1, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      }
    }
    MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE);
    barriers(MPI_COMM_WORLD, 1);
  }
  MPI_Allreduce(MPI_IN_PLACE, &missed, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return missed;
}

using BarrierCall = int (*)(MPI_Comm);

/// Returns the time of `step` with the drop-in over its time with the library's barrier. The two
/// take turns in short stretches, so that both meet the same machine. Each gets about `steps`.
double time_over_the_librarys(int steps, const std::function<void(BarrierCall)>& step) {
  constexpr int stretches = 21;
  const auto time_stretch = [&](BarrierCall barrier) {
    const double start = MPI_Wtime();
    for (int left = steps / stretches + 1; left > 0; --left) step(barrier);
    return MPI_Wtime() - start;
  };
  std::array<double, stretches> ratios{};
  for (double& ratio : ratios) {
    const double with_library = time_stretch(PMPI_Barrier);
    ratio = time_stretch(MPI_Barrier) / with_library;
  }
  std::ranges::sort(ratios);
  return ratios[stretches / 2];
}

/// Times a barrier and a probe that has nothing to find.
double empty_probes(int count) {
  return time_over_the_librarys(count, [](BarrierCall barrier) {
    int found = 0;
    barrier(MPI_COMM_WORLD);
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  });
}

/// Times a barrier on each of the communicators in turn.
double in_turn(const std::vector<MPI_Comm>& communicators, int turns) {
  return time_over_the_librarys(turns, [&](BarrierCall barrier) {
    for (MPI_Comm communicator : communicators) barrier(communicator);
  });
}

/// Times barriers on the rows and the columns of a grid that is two ranks wide.
double grid(int turns) {
  std::vector<MPI_Comm> row_and_column(2);
  MPI_Comm_split(MPI_COMM_WORLD, rank_in() / 2, 0, row_and_column.data());
  MPI_Comm_split(MPI_COMM_WORLD, rank_in() % 2, 0, &row_and_column[1]);
  return in_turn(row_and_column, turns);
}

/// Times two million barriers, over so many communicators.
double duplicates(int count) {
  std::vector<MPI_Comm> all(count);
  for (MPI_Comm& each : all) each = duplicate();
  return in_turn(all, 2'000'000 / count);
}

/// Returns by how many MiB this rank has grown.
double memory_of_duplicates(int count) {
  const auto peak_mebibytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) / 1024;
  };
  std::vector<MPI_Comm> all(count);
  for (MPI_Comm& each : all) each = duplicate();
  const double before = peak_mebibytes();
  for (int turn = 0; turn < 600; ++turn) {
    for (MPI_Comm each : all) barriers(each, 1);
  }
  return peak_mebibytes() - before;
}

void limit(decltype(RLIMIT_AS) resource, rlim_t bytes) {
  const rlimit both{bytes, RLIM_INFINITY};
  require(setrlimit(resource, &both) == 0, "a limit can be set");
}

double file_size(int bytes) {
  limit(RLIMIT_FSIZE, bytes);
  require_a_real_barrier(MPI_COMM_WORLD);
  return 0;
}

/// MPICH 5 maps 1 MiB when a message first arrives before its receive, and crashes if it cannot,
/// with or without the drop-in. This gets that over with on the last rank.
void send_one_message_early() {
  const int last = size_of() - 1;
  int message = 0;
  if (rank_in() == 0) MPI_Send(&message, 1, MPI_INT, last, 0, MPI_COMM_WORLD);
  if (rank_in() != last) return;
  MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Recv(&message, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/// After so many barriers, the last rank may grow by only 256 KiB more.
double address_space(int barriers_before) {
  send_one_message_early();
  barriers(MPI_COMM_WORLD, barriers_before);
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  if (rank_in() == size_of() - 1) limit(RLIMIT_AS, pages * getpagesize() + (256U << 10U));
  barriers(MPI_COMM_WORLD, 70'000);
  require_a_real_barrier(MPI_COMM_WORLD);
  return 0;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::map<std::string, double (*)(int)> scenarios{
      {"probes", probes},
      {"empty-probes", empty_probes},
      {"grid", grid},
      {"duplicates", duplicates},
      {"memory-of-duplicates", memory_of_duplicates},
      {"file-size", file_size},
      {"address-space", address_space}};
  start_mpi(std::getenv("WITH_THREADS") != nullptr ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
  const double number = scenarios.at(argv[1])(std::stoi(argv[2]));
  if (rank_in() == 0) std::printf("%.2f\n", number);
  return MPI_Finalize();
}
