// A plain MPI program that knows nothing of barrier-bench: it times a loop of MPI_Barrier.
//
//   barrier_loop [BARRIERS [WORK_NS]]
//
// With WORK_NS, each rank works before each barrier for a random time of 0 to twice that.
// Prints the nanoseconds per iteration of the loop, as the median of eleven batches.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <random>
#include <string>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int barriers = argc > 1 ? std::stoi(argv[1]) : 20'000;
  const int work_ns = argc > 2 ? std::stoi(argv[2]) : 0;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  std::mt19937 random(static_cast<unsigned>(rank));
  std::uniform_int_distribution any_work(0, 2 * work_ns);
  for (int warm_up = 0; warm_up < 10; ++warm_up) MPI_Barrier(MPI_COMM_WORLD);

  std::array<double, 11> batches{};
  for (double& nanoseconds : batches) {
    const double start = MPI_Wtime();
    for (int iteration = 0; iteration < barriers; ++iteration) {
      if (work_ns > 0) {
        using Clock = std::chrono::steady_clock;
        const auto end = Clock::now() + std::chrono::nanoseconds(any_work(random));
        while (Clock::now() < end) continue;
      }
      MPI_Barrier(MPI_COMM_WORLD);
    }
    nanoseconds = (MPI_Wtime() - start) * 1e9 / barriers;
  }
  std::ranges::sort(batches);
  if (rank == 0) std::printf("%.1f ns\n", batches[batches.size() / 2]);
  MPI_Finalize();
}
