#include "benchmark/launch/death_watch.hpp"

#include <cerrno>

#include "benchmark/launch/mpi_session.hpp"
#include "benchmark/launch/terminal.hpp"

namespace barrier_bench::internal {
namespace {

using namespace std::chrono_literals;

/// Locks a robust mutex for the rest of this thread's life. Whoever waits for the mutex is woken
/// when the thread dies.
void hold(pthread_mutex_t& lifeline) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&lifeline, &attributes);
  pthread_mutexattr_destroy(&attributes);
  pthread_mutex_lock(&lifeline);
}

/// Unlocks the mutex if `outcome`, the result of locking it, says that we hold it, and returns
/// `outcome`. Of a dead owner, the first to ask is told EOWNERDEAD, and later ones ENOTRECOVERABLE.
int let_go(pthread_mutex_t& lifeline, int outcome) {
  if (outcome == 0 || outcome == EOWNERDEAD) pthread_mutex_unlock(&lifeline);
  return outcome;
}

/// Aborts the launch if rank 0 dies. It sleeps for the whole run, and so costs the samples nothing.
void watch_rank_zero(pthread_mutex_t* lifeline, pthread_t main_thread) {
  const int outcome = let_go(*lifeline, pthread_mutex_lock(lifeline));
  if (outcome == 0) return;
  // The launcher gets the first chance to end the launch, and then the one rank that prints.
  const bool prints = outcome == EOWNERDEAD;
  std::this_thread::sleep_for(prints ? 2s : 6s);
  if (prints) {
    print_error(
        "rank 0 has died: it was killed, ran out of memory or crashed. With -o, the rounds that it "
        "had saved are in the .partial.json file");
  }
  abort_launch_from(main_thread);
}

}  // namespace

DeathWatch::DeathWatch(const Communicators& world, ControlBlock control_block)
    : world_(world), control_block_(control_block) {
  hold(control_block_[world.rank()].lifeline);
  synchronize(world.all());
  if (world.rank() != 0 && world.is_neighbour(0)) {
    lookout_ = std::jthread(watch_rank_zero, &control_block_[0].lifeline, pthread_self());
  }
}

DeathWatch::~DeathWatch() { pthread_mutex_unlock(&control_block_[world_.rank()].lifeline); }

std::optional<int> DeathWatch::dead_rank() const {
  for (const int rank : world_.neighbours()) {
    if (rank == 0) continue;
    pthread_mutex_t& lifeline = control_block_[rank].lifeline;
    if (let_go(lifeline, pthread_mutex_trylock(&lifeline)) == EOWNERDEAD) return rank;
  }
  return std::nullopt;
}

}  // namespace barrier_bench::internal
