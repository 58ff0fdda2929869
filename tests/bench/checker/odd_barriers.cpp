// Barriers that are right, in ways that might mislead a checker.
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <barrier_bench/team.hpp>
#include <chrono>
#include <climits>
#include <thread>

using namespace barrier_bench;
using enum std::memory_order;

namespace {

/// A count that only grows.
struct Counting : Barrier {
  explicit Counting(const Team& team)
      : count(team.word(0, 0)), waiter(team.waiter), size(team.size), target(team.initial_value) {}
  void count_in(std::memory_order order = release) {
    target += size;
    count.fetch_add(1, order);
  }
  [[nodiscard]] bool is_over(std::memory_order order = acquire) const {
    return reached(count.load(order), target);
  }
  void wait() override {
    count_in();
    waiter.wake(count);
    waiter.await(count, target);
  }

  Word& count;
  Waiter waiter;
  std::uint32_t size;
  std::uint32_t target;
};

template <void (*before)(), void (*after)()>
struct Fenced : Counting {
  using Counting::Counting;
  void wait() override {
    before();
    count_in(relaxed);
    while (!is_over(relaxed)) yield_processor();
    after();
  }
};

void release_fence() { std::atomic_thread_fence(release); }
void acquire_fence() { std::atomic_thread_fence(acquire); }

/// Each process has its own static variables.
struct WithStatics : Counting {
  explicit WithStatics(const Team& team) : Counting(team) { targets = {team.initial_value}; }
  void wait() override {
    static thread_local const auto calls = std::make_shared<std::atomic<int>>();
    ++*calls;
    targets.back() += size;
    count.fetch_add(1, release);
    waiter.wake(count);
    waiter.await(count, targets.back());
  }
  static inline std::vector<std::uint32_t> targets;
};

struct OwnFutex : Counting {
  using Counting::Counting;
  void wait() override {
    count_in();
    syscall(SYS_futex, &count, FUTEX_WAKE, INT_MAX, 0, 0, 0);
    for (std::uint32_t seen = 0; !reached(seen = count.load(acquire), target);)
      syscall(SYS_futex, &count, FUTEX_WAIT, seen, 0, 0, 0);
  }
};

struct OwnAtomic : Counting {
  using Counting::Counting;
  void wait() override {
    target += size;
    reinterpret_cast<std::atomic<std::uint32_t>&>(count).fetch_add(1, release);
    while (!is_over()) yield_processor();
  }
};

/// Its short sleeps are pauses, which nobody needs to end.
struct BacksOff : Counting {
  using Counting::Counting;
  void wait() override {
    count_in();
    for (int pauses = 1; !is_over(); pauses = std::min(2 * pauses, 4096)) {
      for (int left = pauses; left > 0; --left) pause_processor();
      if (pauses == 4096) count.sleep_while(count.load(relaxed), 20'000);
    }
  }
};

struct CallsMpi : Counting {
  explicit CallsMpi(const Team& team) : Counting(team) {
    int ranks = 0;
    MPI_Comm_size(team.communicator, &ranks);
    size = ranks;
  }
};

struct ForTwo : Counting {
  explicit ForTwo(const Team& team) : Counting(team) {
    if (team.size != 2) throw Error("it is for two ranks");
  }
};

/// The last rank sets up a word of the first, which must be there by then.
struct SetsUpItsWords : Counting {
  explicit SetsUpItsWords(const Team& team) : Counting(team) {
    if (team.rank == team.size - 1) count.store(77, relaxed);
    target = 77;
  }
};

/// Its words are an index, so it would crash on others than it expects.
struct Indexing : Counting {
  explicit Indexing(const Team& team) : Counting(team) { target = 0; }
  void wait() override {
    if (count.load(relaxed) - target > size) std::abort();
    Counting::wait();
  }
};

/// For over a second, one rank waits while nothing changes.
struct SlowOnce : Counting {
  explicit SlowOnce(const Team& team) : Counting(team), is_first(team.rank == 0) {}
  void wait() override {
    // Only the job's own ranks have MPI.
    static bool has_slept = [] {
      int has_mpi = 0;
      MPI_Initialized(&has_mpi);
      return has_mpi == 0;
    }();
    if (is_first && !std::exchange(has_slept, true))
      std::this_thread::sleep_for(std::chrono::milliseconds(1600));
    Counting::wait();
  }
  bool is_first;
};

struct OwnStructure : Barrier {
  explicit OwnStructure(const Team& team)
      : count(*static_cast<std::atomic<std::uint64_t>*>(team.memory(0))), size(team.size) {}
  void wait() override {
    target += size;
    for (++count; count < target;) yield_processor();
  }
  std::atomic<std::uint64_t>& count;
  std::uint64_t size;
  std::uint64_t target = 0;
};

template <class SomeBarrier>
BarrierAlgorithm named(const char* name) {
  return {.name = name,
          .words = [](const Participant& self) { return self.rank == 0 ? 1 : 0; },
          .make = construct<SomeBarrier>};
}

const std::array all{
    RegisterBarrier(named<Fenced<release_fence, acquire_fence>>("fences")),
    RegisterBarrier(named<Fenced<fence_processor, fence_processor>>("processor-fences")),
    RegisterBarrier(named<WithStatics>("statics")),
    RegisterBarrier(named<OwnFutex>("own-futex")),
    RegisterBarrier(named<OwnAtomic>("own-atomic")),
    RegisterBarrier(named<BacksOff>("backs-off")),
    RegisterBarrier(named<CallsMpi>("calls-mpi")),
    RegisterBarrier(named<ForTwo>("for-two")),
    RegisterBarrier(named<SetsUpItsWords>("sets-up")),
    RegisterBarrier(named<Indexing>("indexing")),
    RegisterBarrier(named<SlowOnce>("slow-once")),
    RegisterBarrier({.name = "own-structure",
                     .bytes = [](const Participant&) { return sizeof(std::uint64_t); },
                     .make = construct<OwnStructure>}),
};

}  // namespace
