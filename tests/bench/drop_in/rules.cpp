// Correct MPI programs that put the drop-in's rules to the test. The first argument names one, and
// each prints "done" on every rank that gets to its end.
#include <sys/mman.h>
#include <ucontext.h>

#include <csignal>
#include <map>
#include <string>
#include <vector>

#include "program.hpp"

#if __has_include(<mpi-ext.h>) && defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

namespace {

char** arguments = nullptr;

int number(int index) { return std::stoi(arguments[2 + index]); }

void say_done() {
  std::fputs("done\n", stdout);
  std::fflush(stdout);
}

void pending_duplicate() {
  for (int turn = 0; turn < 20; ++turn) {
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
    barriers(MPI_COMM_WORLD, 1);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&copy);
  }
}

/// MPICH then runs the communicator's callbacks inside MPI_Waitall, with its lock held.
void freed_with_requests_pending() {
  MPI_Comm copy = duplicate();
  barriers(copy, 100);
  const int sent = rank_in();
  int received = -1;
  std::array<MPI_Request, 2> requests{};
  MPI_Irecv(&received, 1, MPI_INT, 1 - sent, 0, copy, requests.data());
  MPI_Isend(&sent, 1, MPI_INT, 1 - sent, 0, copy, &requests[1]);
  MPI_Comm_free(&copy);
  std::array<MPI_Status, 2> statuses{};
  MPI_Waitall(2, requests.data(), statuses.data());
  require(received == 1 - sent, "the message arrives");
}

void exit_handler() {
  start_mpi(MPI_THREAD_SINGLE, [] {
    barriers(MPI_COMM_WORLD, number(1));
    MPI_Finalize();
    say_done();
  });
  barriers(MPI_COMM_WORLD, number(0));
  std::exit(0);
}

/// No communicator is freed, and the second gets the handle of the first.
void two_sessions() {
  for (int turn = 0; turn < 2; ++turn) {
    Session session;
    require_a_real_barrier(session.all);
    session.end();
  }
}

/// MPICH 4.0 has not connected the ranks then, and crashes if its progress engine is turned.
void lonely_session() {
  Session session("mpi://SELF");
  MPI_Comm_free(&session.all);
  session.end();
}

/// Prints how many communicators the program can have, each of which has had its barriers.
void count_communicators() {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  int count = 0;
  for (MPI_Comm next = duplicate(); next != MPI_COMM_NULL; next = duplicate(), ++count)
    barriers(next, count < 100 ? 2 : 0);
  if (rank_in() == 0) std::printf("%d\n", count);
}

/// Rank 0 writes a window as compilers do in long loops.
void streaming_stores() {
  volatile int* words = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_allocate_shared(rank_in() == 0 ? 8192 : 0, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD,
                          static_cast<void*>(&words), &window);
  MPI_Aint bytes = 0;
  int unit = 0;
  MPI_Win_shared_query(window, 0, &bytes, &unit, static_cast<void*>(&words));
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
  volatile int& word = words[256];
  const bool writes = rank_in() == 0;
  // Until the take-over. Not every library's barrier orders these stores.
  barriers(MPI_COMM_WORLD, 8);
  for (int turn = 1; turn <= number(0); ++turn) {
#if defined(__x86_64__)
    if (writes) asm volatile("movnti %1, %0" : "=m"(word) : "r"(turn));
#else
    if (writes) word = turn;
#endif
    MPI_Win_sync(window);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_sync(window);
    require(writes || word == turn, "a store before the barrier is seen after it");
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

void error_handler_stays() {
  MPI_Comm copy = duplicate();
  barriers(copy);
  barriers();
  for (MPI_Comm communicator : {copy, MPI_COMM_WORLD, MPI_COMM_SELF}) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(communicator, &handler);
    require(handler == MPI_ERRORS_ARE_FATAL, "the error handler is the program's");
  }
}

/// Rank 1 revokes the communicator, or dies.
void fault() {
#if defined(OPEN_MPI) && defined(MPIX_ERR_REVOKED)
  MPI_Comm copy = duplicate();
  MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
  barriers(copy, 100);
  if (rank_in() == 1) {
    MPI_Recv(nullptr, 0, MPI_INT, 0, 0, copy, MPI_STATUS_IGNORE);
    number(0) == 0 ? MPIX_Comm_revoke(copy) : raise(SIGKILL);
    return;
  }
  MPI_Send(nullptr, 0, MPI_INT, 1, 0, copy);
  int kind = MPI_SUCCESS;
  MPI_Error_class(MPI_Barrier(copy), &kind);
  require(kind == MPIX_ERR_REVOKED || kind == MPIX_ERR_PROC_FAILED, "the fault is reported");
#else
  std::exit(impossible);
#endif
}

void after_finalize() {
  MPI_Init(nullptr, nullptr);
  barriers();
  MPI_Finalize();
  MPI_Barrier(MPI_COMM_WORLD);
}

/// All barriers run on a stack of 32 KiB, with nothing mapped for a good way below it.
void small_stack() {
  constexpr std::size_t bytes = 32 << 10;
  constexpr std::size_t guard = 1 << 20;
  auto* const memory = static_cast<char*>(
      mmap(nullptr, guard + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  require(mprotect(memory + guard, bytes, PROT_READ | PROT_WRITE) == 0, "there is a stack");
  PMPI_Barrier(MPI_COMM_WORLD);  // A library may need more to connect its ranks.
  ucontext_t caller{};
  ucontext_t fibre{};
  getcontext(&fibre);
  fibre.uc_stack = {.ss_sp = memory + guard, .ss_flags = 0, .ss_size = bytes};
  fibre.uc_link = &caller;
  makecontext(&fibre, [] { barriers(MPI_COMM_WORLD, number(0)); }, 0);
  swapcontext(&caller, &fibre);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)()> start_mpi_themselves{
      {"exit-handler", exit_handler},
      {"two-sessions", two_sessions},
      {"lonely-session", lonely_session},
      {"after-finalize", after_finalize},
  };
  const std::map<std::string, void (*)()> others{
      {"pending-duplicate", pending_duplicate},
      {"pending-requests", freed_with_requests_pending},
      {"count-communicators", count_communicators},
      {"streaming", streaming_stores},
      {"error-handler", error_handler_stays},
      {"fault", fault},
      {"small-stack", small_stack},
  };
  const std::string name = argv[1];
  arguments = argv;
  if (start_mpi_themselves.contains(name)) {
    start_mpi_themselves.at(name)();
  } else {
    start_mpi(name == "pending-requests" ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE);
    others.at(name)();
    MPI_Finalize();
  }
  say_done();
}
