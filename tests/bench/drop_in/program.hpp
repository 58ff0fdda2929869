// What the programs that try the drop-in have in common. They know nothing of barrier-bench.
#pragma once

#include <mpi.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <utility>

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
#define HAS_SESSIONS
#endif

// Without any drop-in, MPICH 4.0 crashes when MPI starts anew, and Open MPI 5.0 crashes or hangs.
#if defined(OPEN_MPI) || (defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40100000)
constexpr bool can_start_twice = false;
#else
constexpr bool can_start_twice = true;
#endif

using namespace std::chrono_literals;

/// The exit status of a scenario that this library cannot run.
constexpr int impossible = 77;

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", what);
  std::_Exit(3);
}

inline int rank_in(MPI_Comm communicator = MPI_COMM_WORLD) {
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  return rank;
}

inline int size_of(MPI_Comm communicator = MPI_COMM_WORLD) {
  int size = 0;
  MPI_Comm_size(communicator, &size);
  return size;
}

/// `handler` runs as late as the library allows, and so after the destructors of whatever is made
/// later. From 4.1 on, MPICH leaves its launcher in an exit handler of its own.
inline void start_mpi(int thread_level, void (*handler)() = nullptr) {
#if defined(OPEN_MPI) || (defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40100000)
  if (handler != nullptr) std::atexit(std::exchange(handler, nullptr));
#endif
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, thread_level, &provided);
  if (handler != nullptr) std::atexit(handler);
}

/// By default enough for a take-over.
inline void barriers(MPI_Comm communicator = MPI_COMM_WORLD, int count = 70) {
  for (; count > 0; --count)
    require(MPI_Barrier(communicator) == MPI_SUCCESS, "the barrier succeeds");
}

inline MPI_Comm duplicate(MPI_Comm original = MPI_COMM_WORLD) {
  MPI_Comm communicator = MPI_COMM_NULL;
  MPI_Comm_dup(original, &communicator);
  return communicator;
}

/// Has one rank come late, and compares the ranks' clocks.
inline void checked_barrier(MPI_Comm communicator, int late, std::chrono::microseconds delay) {
  const auto now = [] { return std::chrono::steady_clock::now().time_since_epoch().count(); };
  if (rank_in(communicator) == late) std::this_thread::sleep_for(delay);
  std::array<long, 2> latest{now(), 0};
  barriers(communicator, 1);
  latest[1] = -now();
  MPI_Allreduce(MPI_IN_PLACE, latest.data(), 2, MPI_LONG, MPI_MAX, communicator);
  require(latest[0] <= -latest[1], "every exit follows every entry");
}

inline void require_a_real_barrier(MPI_Comm communicator) {
  barriers(communicator);
  checked_barrier(communicator, 0, 20ms);
}

inline void when_freed(MPI_Comm communicator, MPI_Comm_delete_attr_function* callback) {
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, callback, &key, nullptr);
  MPI_Comm_set_attr(communicator, key, nullptr);
}

/// With a communicator of all ranks.
struct Session {
#ifdef HAS_SESSIONS
  explicit Session(const char* processes = "mpi://WORLD") {
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &handle);
    MPI_Group_from_session_pset(handle, processes, &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
    MPI_Group_free(&group);
  }
  void end() { MPI_Session_finalize(&handle); }

  MPI_Session handle = MPI_SESSION_NULL;
#else
  explicit Session(const char* /*processes*/ = nullptr) { std::exit(impossible); }
  void end() {}
#endif
  MPI_Comm all = MPI_COMM_NULL;
};
