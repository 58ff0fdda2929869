// Barriers that tell on standard error what the benchmark has done to them.
#include <sched.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <set>
#include <thread>

#include "barrier_bench/team.hpp"
#include "barrier_bench/threads.hpp"

namespace barrier_bench {
namespace {

class Librarys final : public Barrier {
 public:
  explicit Librarys(const Team& team) : communicator_(team.communicator) {}
  void wait() override {
    fence_processor();
    MPI_Barrier(communicator_);
  }

 private:
  MPI_Comm communicator_;
};

int own_cpus() {
  cpu_set_t mask;
  sched_getaffinity(0, sizeof mask, &mask);
  return CPU_COUNT(&mask);
}

int running_threads() {
  int count = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string status;
    std::getline(std::ifstream(task.path() / "stat"), status);
    count += static_cast<int>(status.find(") R ") != std::string::npos);
  }
  return count;
}

constexpr int words_each = 3;

/// It is built anew for each sample, and so sees a rank between other cases.
std::unique_ptr<Barrier> make_spy(const Team& team) {
  std::set<std::uintptr_t> long_lines;
  for (int word = 0; word < words_each * team.size; ++word) {
    long_lines.insert(
        reinterpret_cast<std::uintptr_t>(&team.word(word / words_each, word % words_each)) / 256);
  }
  int level = 0;
  MPI_Query_thread(&level);
  std::fprintf(stderr, "spy: lines=%zu rank=%d cpu=%d of=%d threads=%d funneled=%d\n",
               long_lines.size(), team.rank, sched_getcpu(), own_cpus(), running_threads(),
               static_cast<int>(level == MPI_THREAD_FUNNELED));
  return std::make_unique<Librarys>(team);
}

const RegisterBarrier spy({.name = "spy",
                           .words = [](const Participant&) { return words_each; },
                           .make = make_spy});

struct Open final : Barrier {
  void wait() override {}
};

const RegisterThreads open_threads({
    .name = "open-threads",
    .run =
        [](int count, const ThreadBody& body) {
          std::vector<std::jthread> threads(count);
          for (int thread = 0; thread < count; ++thread) {
            threads[thread] = std::jthread([&body, thread] {
              Open open;
              body(thread, open);
              std::fprintf(stderr, "thread %d ended on CPU %d of %d\n", thread, sched_getcpu(),
                           own_cpus());
            });
          }
        },
});

}  // namespace
}  // namespace barrier_bench
