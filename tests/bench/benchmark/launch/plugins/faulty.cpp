// Barriers with known faults and costs, for the harness to find.
#include <sys/time.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <thread>

#include "../../../../algorithms/ordering/bits.hpp"
#include "barrier_bench/schedule.hpp"
#include "barrier_bench/team.hpp"

namespace barrier_bench {
namespace {

void spin_for(std::chrono::nanoseconds time) {
  const auto end = std::chrono::steady_clock::now() + time;
  while (std::chrono::steady_clock::now() < end) continue;
}

/// From now on a timer takes half of this rank's time, which the kernel books as running.
void start_dawdling() {
  std::signal(SIGALRM, [](int) { spin_for(std::chrono::microseconds(500)); });
  const itimerval timer{.it_interval = {0, 1000}, .it_value = {0, 1000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

class Faulty final : public Barrier {
 public:
  explicit Faulty(const Team& team)
      : arrivals_(team.word(0, 0)),
        waiter_(team.waiter),
        fault_(team.text("fault")),
        amount_(team.integer("amount")),
        rank_(team.rank),
        size_(static_cast<std::uint32_t>(team.size)) {
    if (++builds == 1 && fault_ == "dawdles" && rank_ == amount_) start_dawdling();
    if (fault_ == "cannot-start" && rank_ == amount_) throw Error("no luck today");
    if (fault_ == "loud") std::puts("faulty was built");
  }

  void wait() override {
    if (fault_ == "no-wait") return;
    if (fault_ == "crashes" && rank_ == amount_) std::raise(SIGSEGV);
    if (fault_ == "throws" && rank_ == amount_) throw Error("no luck today");
    ++episode_;
    const std::uint32_t ticket = arrivals_.fetch_add(1, std::memory_order_acq_rel);
    std::uint32_t target = episode_ * size_;
    if (fault_ == "rare" && episode_ % 50 == 0) return;
    // Lets ranks out in groups that are one short, and so strands the last.
    if (fault_ == "strands") target = (ticket / (size_ - 1) + 1) * (size_ - 1);
    waiter_.wake(arrivals_);
    waiter_.await(arrivals_, target);

    if (fault_ == "sleeps" && rank_ == 0)
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    if (fault_ == "slow-exit") spin_for(std::chrono::nanoseconds(amount_));
    if (fault_ == "pauses" && episode_ % 2000 == 0) spin_for(std::chrono::nanoseconds(amount_));
    const bool hangs = fault_ == "hangs" || (fault_ == "moody" && std::filesystem::exists("hang"));
    while (hangs && rank_ == 1 && builds > amount_) {
      std::this_thread::sleep_for(std::chrono::seconds(1));
    }
  }

 private:
  /// The harness builds a barrier about nine times in its checks, and then for each sample.
  static inline int builds = 0;

  Word& arrivals_;
  Waiter waiter_;
  std::string fault_;
  int amount_;
  int rank_;
  std::uint32_t size_;
  std::uint32_t episode_ = 0;
};

BarrierAlgorithm faulty(const char* name) {
  return {.name = name,
          .parameters = {{.name = "fault",
                          .default_value = "none",
                          .choices = {"none", "no-wait", "rare", "strands", "slow-exit", "hangs",
                                      "moody", "dawdles", "loud", "pauses", "cannot-start",
                                      "crashes", "throws", "sleeps"}},
                         {.name = "amount", .default_value = 0, .maximum = 1'000'000'000},
                         {.name = "words", .default_value = 1, .minimum = 1, .maximum = 65536}},
          .words = [](const Participant& self) { return self.integer("words"); },
          .make = construct<Faulty>};
}

const RegisterBarrier plainly_named(faulty("faulty"));
const RegisterBarrier awkwardly_named(faulty("=1+1<script>$é$\""));

const RegisterBarrier bits({.name = "bits",
                            .words = [](const Participant& self) { return self.rank == 0 ? 2 : 0; },
                            .make = construct<Bits>});

/// Its wait() is right, whatever the fault of its phases.
class Phases final : public SplittableBarrier {
 public:
  explicit Phases(const Team& team)
      : arrivals_(team.word(0, 0)),
        waiter_(team.waiter),
        fault_(team.text("fault")),
        size_(static_cast<std::uint32_t>(team.size)) {}

  void wait() override {
    count_in();
    waiter_.await(arrivals_, target_);
  }
  void arrive() override { fault_ == "arrive" ? wait() : count_in(); }
  bool test() override {
    return fault_ == "test" || reached(arrivals_.load(std::memory_order_acquire), target_);
  }
  void complete() override {
    if (fault_ != "complete") waiter_.await(arrivals_, target_);
  }

 private:
  void count_in() {
    target_ += size_;
    arrivals_.fetch_add(1, std::memory_order_release);
    waiter_.wake(arrivals_);
  }

  Word& arrivals_;
  Waiter waiter_;
  std::string fault_;
  std::uint32_t size_;
  std::uint32_t target_ = 0;
};

const RegisterSplittable<Phases> phases({
    .name = "phases",
    .parameters = {{.name = "fault",
                    .default_value = "none",
                    .choices = {"none", "arrive", "test", "complete"}}},
    .words = [](const Participant&) { return 1; },
});

/// Right by the rules of C++, which know no streaming stores. For two ranks.
class Unfenced final : public Barrier {
 public:
  explicit Unfenced(const Team& team)
      : mine_(team.word(team.rank, 0)),
        theirs_(team.word(1 - team.rank, 0)),
        waiter_(team.waiter) {}

  void wait() override {
    // Unoptimised, std::atomic makes every store a fence.
    __atomic_store_n(reinterpret_cast<std::uint32_t*>(&mine_), ++episode_, __ATOMIC_RELEASE);
    waiter_.wake(mine_);
    waiter_.await(theirs_, episode_);
  }

 private:
  Word& mine_;
  Word& theirs_;
  Waiter waiter_;
  std::uint32_t episode_ = 0;
};

const RegisterBarrier unfenced({.name = "unfenced",
                                .words = [](const Participant&) { return 1; },
                                .make = construct<Unfenced>});

/// Is a barrier only for ranks that sit in two packages.
const RegisterSchedule two_packages({
    .name = "two-packages",
    .schedule = [](const Participant& self) -> Schedule {
      const auto package = std::ranges::find(self.locality, "Package", &Level::name);
      if (package == self.locality.end() || package->leader != std::vector{0, 0, 2}) return {};
      const std::vector others{(self.rank + 1) % 3, (self.rank + 2) % 3};
      return {{others, others}};
    },
});

/// Sends a message that nobody receives, and waits for nothing.
class Stray final : public Barrier {
 public:
  explicit Stray(const Team& team)
      : communicator_(team.communicator), next_((team.rank + 1) % team.size) {}
  void wait() override { MPI_Send(nullptr, 0, MPI_BYTE, next_, 0, communicator_); }

 private:
  MPI_Comm communicator_;
  int next_;
};

const RegisterBarrier stray({.name = "stray",
                             .transport = Transport::mpi,
                             .make = construct<Stray>});

const RegisterSchedule no_release({
    .name = "no-release",
    .schedule = [](const Participant& self) -> Schedule {
      Step gather;
      for (int rank = 1; rank < self.size; ++rank) gather.await.push_back(rank);
      return {self.rank == 0 ? gather : Step{.signal = {0}}};
    },
});

}  // namespace
}  // namespace barrier_bench
