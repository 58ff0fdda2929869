// C++20's std::barrier.
#include <barrier>
#include <thread>

#include "barrier_bench/threads.hpp"

namespace barrier_bench {
namespace {

class StdBarrier final : public Barrier {
 public:
  explicit StdBarrier(int count) : barrier_(count) {}
  void wait() override { barrier_.arrive_and_wait(); }

 private:
  std::barrier<> barrier_;
};

void run_std_threads(int count, const ThreadBody& body) {
  StdBarrier barrier(count);
  std::vector<std::jthread> others;
  for (int thread = 1; thread < count; ++thread)
    others.emplace_back(body, thread, std::ref(barrier));
  body(0, barrier);
}

std::string name_cpp_library() {
#ifdef _GLIBCXX_RELEASE
  return "libstdc++ " + std::to_string(_GLIBCXX_RELEASE);
#else
  return "libc++ " + std::to_string(_LIBCPP_VERSION);
#endif
}

const RegisterThreads std_barrier_registration({
    .name = "std-barrier",
    .summary = "std::barrier, among the threads of one rank",
    .run = run_std_threads,
    .runtime = name_cpp_library,
});

}  // namespace
}  // namespace barrier_bench
