// Correct MPI programs that a careless replacement of MPI_Barrier would hang or break. It knows
// nothing of barrier-bench, and runs the scenario that its first argument names.
#include <mpi.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "program.hpp"

namespace {

std::atomic<int> yields = 0;
/// As if another process took the CPU.
std::atomic<bool> long_yields = false;
char** arguments = nullptr;

int number(int index) { return std::stoi(arguments[2 + index]); }

/// One rank's operation is pending inside the barrier, while the other blocks on its counterpart.
void pending_messages() {
  barriers();
  std::vector<char> data(16 << 20, static_cast<char>(rank_in()));
  const auto bytes = static_cast<int>(data.size());
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank_in() == 0) MPI_Irecv(data.data(), bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
  if (rank_in() == 1) MPI_Ssend(data.data(), bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
  barriers(MPI_COMM_WORLD, 1);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  require(data.back() == 1, "the message arrives");

  if (rank_in() == 0) MPI_Isend(data.data(), bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD, &request);
  if (rank_in() == 1)
    MPI_Recv(data.data(), bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  barriers(MPI_COMM_WORLD, 1);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void one_sided() {
  alignas(16) int cell = 0;
  MPI_Win window = MPI_WIN_NULL;
  MPI_Win_create(&cell, sizeof cell, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  barriers();
  if (rank_in() == 1) {
    const int value = 42;
    std::this_thread::sleep_for(20ms);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Put(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Win_unlock(0, window);
  }
  barriers(MPI_COMM_WORLD, 1);
  MPI_Win_free(&window);
  require(rank_in() != 0 || cell == 42, "the put arrives");
}

/// Rank 0 is always the last to arrive, so it never waits, and calls nothing but MPI_Barrier.
void never_waiting() {
  barriers(MPI_COMM_WORLD, 2000);
  static volatile int value = 0;
  const int sent = 7;
  MPI_Request request = MPI_REQUEST_NULL;
  if (rank_in() == 0)
    MPI_Irecv(const_cast<int*>(&value), 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
  for (int turn = 0; turn < 30; ++turn) {
    if (rank_in() == 0) std::this_thread::sleep_for(2ms);
    if (rank_in() == 1 && turn == 25) MPI_Isend(&sent, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    barriers(MPI_COMM_WORLD, 1);
  }
  require(rank_in() == 1 || value == sent, "a rank that never waits still makes progress");
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/// The buffer holds one turn's messages. They are received while their sender is off its CPU, so
/// it has room for the next only if it hears of that before it leaves the barrier.
void buffered() {
  constexpr int messages = 40;
  constexpr int bytes = 1 << 14;
  std::vector<char> data(bytes);
  std::vector<char> buffer(std::size_t{messages} * (bytes + MPI_BSEND_OVERHEAD));
  MPI_Buffer_attach(buffer.data(), static_cast<int>(buffer.size()));
  barriers();
  long_yields = rank_in() == 0;
  for (int turn = 0; turn < 3; ++turn) {
    if (rank_in() == 1) std::this_thread::sleep_for(10ms);
    for (int left = messages; left > 0; --left) {
      if (rank_in() == 0) MPI_Bsend(data.data(), bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
      if (rank_in() == 1)
        MPI_Recv(data.data(), bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    barriers(MPI_COMM_WORLD, 1);
  }
  long_yields = false;
  void* address = nullptr;
  int size = 0;
  MPI_Buffer_detach(static_cast<void*>(&address), &size);
}

void wildcard() {
  int value = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  require_a_real_barrier(MPI_COMM_WORLD);
  const int sent = 7;
  MPI_Send(&sent, 1, MPI_INT, 1 - rank_in(), 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  require(value == sent, "a wildcard receives only the program's messages");
}

/// MPI hands out a freed handle again, here for other ranks.
void split_and_freed() {
  for (const int colour : {rank_in() / 2, 0, rank_in() % 2, rank_in() / 2}) {
    MPI_Comm part = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, colour, 0, &part);
    require_a_real_barrier(part);
    MPI_Comm_free(&part);
  }
}

void duplicates(int count, int barriers_each, bool keep) {
  for (; count > 0; --count) {
    MPI_Comm copy = duplicate();
    barriers(copy, barriers_each);
    if (!keep) MPI_Comm_free(&copy);
  }
}

void threads() {
  std::array<MPI_Comm, 4> communicators{duplicate(), duplicate(), duplicate(), duplicate()};
  for (MPI_Comm communicator : communicators) barriers(communicator, 63);  // The next sets up.
  {
    // Opposite orders on the two ranks: one lock round the set-up would deadlock.
    std::vector<std::jthread> running;
    for (int index = 0; index < 4; ++index) {
      running.emplace_back(require_a_real_barrier,
                           communicators[rank_in() == 0 ? index : 3 - index]);
      if (index == 0) std::this_thread::sleep_for(20ms);
    }
  }
  for (MPI_Comm& communicator : communicators) MPI_Comm_free(&communicator);
}

void self_and_inter() {
  barriers(MPI_COMM_SELF);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank_in() / 2, 0, &half);
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank_in() < 2 ? 2 : 0, 0, &inter);
  barriers(inter);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&half);
}

int errors = 0;
void count_error(MPI_Comm* /*communicator*/, int* /*code*/, ...) { ++errors; }

void invalid() {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(count_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  barriers();
  // Libraries differ in what they return, and in how often they call the handler.
  const auto outcome = [](int (*barrier)(MPI_Comm)) {
    errors = 0;
    int kind = MPI_SUCCESS;
    MPI_Error_class(barrier(MPI_COMM_NULL), &kind);
    return std::pair(kind, errors);
  };
  const auto expected = outcome(PMPI_Barrier);
  require(expected.second > 0, "the library reports an invalid handle");
  for (int call = 0; call < 10; ++call) {
    require(outcome(MPI_Barrier) == expected, "an invalid handle is reported as by the library");
  }
  MPI_Errhandler_free(&handler);
}

void out_of_contexts() {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  std::vector<MPI_Comm> communicators;
  for (MPI_Comm next = duplicate(); next != MPI_COMM_NULL; next = duplicate())
    communicators.push_back(next);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  require_a_real_barrier(MPI_COMM_WORLD);
  for (MPI_Comm& communicator : communicators) MPI_Comm_free(&communicator);
}

void leaves_no_trace() {
  static int copies = 0;
  int key = MPI_KEYVAL_INVALID;
  const auto copy = [](MPI_Comm, int, void*, void*, void*, int* flag) -> int {
    ++copies;
    *flag = 0;
    return MPI_SUCCESS;
  };
  MPI_Comm_create_keyval(copy, MPI_COMM_NULL_DELETE_FN, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, nullptr);
  std::array<cpu_set_t, 2> cpus{};
  sched_getaffinity(0, sizeof cpus[0], cpus.data());
  barriers();
  sched_getaffinity(0, sizeof cpus[1], &cpus[1]);
  require(CPU_EQUAL(cpus.data(), &cpus[1]), "ranks stay where they were");
  require(copies == 0, "the program's attribute callbacks are not run");
}

/// How often this thread has gone to sleep.
long sleeps() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

/// A rank that naps may begin to do so before its first yield is due.
void yields_when_kept_waiting() {
  barriers();
  yields = 0;
  const long sleeps_before = sleeps();
  if (rank_in() == 1) std::this_thread::sleep_for(500ms);
  barriers(MPI_COMM_WORLD, 1);
  const bool has_napped = sleeps() > sleeps_before + 10;
  require(rank_in() == 1 || yields > 0 || has_napped, "a long wait yields or naps");
}

void barrier_inside_finalize() {
  when_freed(MPI_COMM_SELF,
             [](MPI_Comm, int, void*, void*) { return MPI_Barrier(MPI_COMM_WORLD); });
  barriers();
}

/// Rank 1 serves until a callback inside rank 0's MPI_Finalize tells it to stop.
void goodbye() {
  if (rank_in() == 0) {
    when_freed(MPI_COMM_SELF, [](MPI_Comm, int, void*, void*) {
      return MPI_Send(nullptr, 0, MPI_INT, 1, 7, MPI_COMM_WORLD);
    });
  }
  barriers();
  if (rank_in() == 1) MPI_Recv(nullptr, 0, MPI_INT, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/// The ranks' callbacks come on different sides of any attribute that the barriers between set.
void barrier_inside_free() {
  const auto callback = [](MPI_Comm communicator, int, void*, void*) {
    return MPI_Barrier(communicator);
  };
  for (const int count : {70, 0, 70}) {
    MPI_Comm copy = duplicate();
    if (rank_in() == 0) when_freed(copy, callback);
    barriers(copy, count);
    if (rank_in() == 1) when_freed(copy, callback);
    MPI_Comm_free(&copy);
  }
}

/// After MPI_Comm_disconnect the two jobs are independent, so the worker may end alone.
void spawn() {
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Comm_get_parent(&inter);
  const bool is_worker = inter != MPI_COMM_NULL;
  if (!is_worker)
    MPI_Comm_spawn(arguments[0], arguments + 1, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter,
                   MPI_ERRCODES_IGNORE);
  barriers(inter);
  MPI_Comm both = MPI_COMM_NULL;
  MPI_Intercomm_merge(inter, is_worker ? 1 : 0, &both);
  int worker = getpid();
  MPI_Bcast(&worker, 1, MPI_INT, 1, both);
  require_a_real_barrier(both);
  MPI_Comm_free(&both);
  MPI_Comm_disconnect(&inter);
  while (!is_worker && kill(worker, 0) == 0) std::this_thread::sleep_for(10ms);
}

void session() {
  Session session;
  require_a_real_barrier(session.all);
  MPI_Comm_free(&session.all);
  session.end();
}

/// Rank 0 is elsewhere for a second. Rank 1 prints the share of a CPU that it used meanwhile.
void idle() {
  barriers(MPI_COMM_WORLD, number(0));
  const std::clock_t start = std::clock();
  if (rank_in() == 0) std::this_thread::sleep_for(1s);
  barriers(MPI_COMM_WORLD, 1);
  if (rank_in() == 1)
    std::printf("%f\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}

/// Prints the mappings of our shared memory.
/// Each line is one write, or two ranks' would mingle.
void mappings() {
  barriers();
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find("/dev/shm/barrier-bench") != std::string::npos)
      std::fputs((line + "\n").c_str(), stdout);
  }
  std::fflush(stdout);
}

/// Writes to a file until its disk is full, once the library has used the memory that it needs.
void filling() {
  for (int turn = 0; turn < 2000; ++turn) {
    int value = 0;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
  if (rank_in() == 0) {
    const std::string page(4096, 'x');
    for (std::ofstream file(arguments[2]); file;) file << page << std::flush;
  }
  require_a_real_barrier(MPI_COMM_WORLD);
}

}  // namespace

extern "C" int sched_yield() noexcept {
  ++yields;
  if (long_yields) std::this_thread::sleep_for(30ms);
  return static_cast<int>(syscall(SYS_sched_yield));
}

int main(int /*argc*/, char** argv) {
  const std::map<std::string, void (*)()> scenarios{
      {"world", [] { require_a_real_barrier(MPI_COMM_WORLD); }},
      {"barriers", [] { barriers(MPI_COMM_WORLD, number(0)); }},
      {"tuning",
       [] { barriers(MPI_COMM_WORLD, number(0)), require_a_real_barrier(MPI_COMM_WORLD); }},
      {"duplicates", [] { duplicates(number(0), number(1), /*keep=*/false); }},
      {"kept-duplicates", [] { duplicates(number(0), number(1), /*keep=*/true); }},
      {"goodbye", goodbye},
      {"inside-free", barrier_inside_free},
      {"spawn", spawn},
      {"session-beside-world", session},
      {"idle", idle},
      {"mappings", mappings},
      {"filling", filling},
      {"pending-messages", pending_messages},
      {"one-sided", one_sided},
      {"never-waiting", never_waiting},
      {"buffered", buffered},
      {"wildcard", wildcard},
      {"split-and-freed", split_and_freed},
      {"threads", threads},
      {"self-and-inter", self_and_inter},
      {"invalid", invalid},
      {"out-of-contexts", out_of_contexts},
      {"leaves-no-trace", leaves_no_trace},
      {"yields", yields_when_kept_waiting},
      {"inside-finalize", barrier_inside_finalize},
  };
  const std::string name = argv[1];
  arguments = argv;
  if (name == "session") return session(), 0;
  int provided = 0;
  const bool has_threads = name == "threads" || std::getenv("WITH_THREADS") != nullptr;
  MPI_Init_thread(nullptr, nullptr, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  scenarios.at(name)();
  MPI_Finalize();
}
