#include <cstdlib>
#include <cstring>
#include <string>

#include "barrier_bench/barrier.h"
#include "barrier_bench/barrier.hpp"
#include "runtime/machine/mpi.hpp"

struct BarrierBenchBarrier {
  std::unique_ptr<barrier_bench::Barrier> barrier;
};

struct BarrierBenchSplit {
  std::unique_ptr<barrier_bench::SplitBarrier> barrier;
};

namespace {

/// The text of barrier_bench_error(). It is a plain pointer: an exit handler could outlive a
/// destructor, and the loader has too little thread-local room for an array.
thread_local char* latest_error = nullptr;

void remember_error(const std::exception& error) {
  std::free(std::exchange(latest_error, strdup(error.what())));
}

/// Makes a barrier for C, which gets null in place of an exception.
template <class Handle, class Make>
Handle* create(Make make, MPI_Comm communicator, const char* name) try {
  return new Handle{make(communicator, name != nullptr && *name != '\0' ? name : "tuned")};
} catch (const std::exception& error) {
  remember_error(error);
  return nullptr;
}

/// Runs `action` on the barrier for C, which gets 1 in place of an exception.
template <class Handle, class Action>
int call(const char* function, Handle* handle, Action action) try {
  if (handle == nullptr)
    throw barrier_bench::Error(std::string(function) + " needs a barrier, not null");
  action(*handle->barrier);
  return 0;
} catch (const std::exception& error) {
  remember_error(error);
  return 1;
}

}  // namespace

barrier_bench_barrier* barrier_bench_create(MPI_Comm communicator, const char* name) {
  return create<BarrierBenchBarrier>(barrier_bench::make_barrier, communicator, name);
}

barrier_bench_barrier* barrier_bench_create_fortran(barrier_bench_fint communicator,
                                                    const char* name) {
  return barrier_bench_create(barrier_bench::internal::from_fortran(communicator), name);
}

int barrier_bench_wait(barrier_bench_barrier* barrier) {
  return call(__func__, barrier, [](auto& it) { it.wait(); });
}

void barrier_bench_free(barrier_bench_barrier* barrier) { delete barrier; }

barrier_bench_split* barrier_bench_split_create(MPI_Comm communicator, const char* name) {
  return create<BarrierBenchSplit>(barrier_bench::make_split_barrier, communicator, name);
}

barrier_bench_split* barrier_bench_split_create_fortran(barrier_bench_fint communicator,
                                                        const char* name) {
  return barrier_bench_split_create(barrier_bench::internal::from_fortran(communicator), name);
}

int barrier_bench_split_arrive(barrier_bench_split* barrier) {
  return call(__func__, barrier, [](auto& it) { it.arrive(); });
}

int barrier_bench_split_test(barrier_bench_split* barrier, int* passed) {
  return call(__func__, barrier, [passed](auto& it) {
    if (passed == nullptr)
      throw barrier_bench::Error("test needs a place for its answer, not null");
    *passed = it.test() ? 1 : 0;
  });
}

int barrier_bench_split_wait(barrier_bench_split* barrier) {
  return call(__func__, barrier, [](auto& it) { it.wait(); });
}

void barrier_bench_split_free(barrier_bench_split* barrier) { delete barrier; }

const char* barrier_bench_error() { return latest_error != nullptr ? latest_error : ""; }
