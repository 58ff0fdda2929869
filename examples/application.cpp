// An application that makes its own barrier.
//
//   c++ -std=c++20 -O2 application.cpp $(pkg-config --cflags --libs barrier-bench) -o application
//   mpiexec -n 2 ./application [NAME]
#include <barrier_bench/barrier.hpp>
#include <cstdio>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int status = 0;
  try {
    // Inside a block, because the barrier must be gone before MPI_Finalize.
    const auto barrier = barrier_bench::make_barrier(MPI_COMM_WORLD, argc > 1 ? argv[1] : "tuned");
    for (int step = 0; step < 100; ++step) barrier->wait();
    std::puts("passed 100 barriers");
  } catch (const barrier_bench::Error& error) {
    std::puts(error.what());
    status = 2;
  }
  MPI_Finalize();
  return status;
}
