#include "runtime/execute/program_barrier.hpp"

namespace barrier_bench::internal {

// Or GCC takes the barrier inside for another of these, and tests that at length.
[[gnu::noinline]] void ProgramBarrier::wait() { pass(); }

[[gnu::noinline]] void ProgramBarrier::look_and_review() {
  if (look()) std::exchange(review_, nullptr)();
}

}  // namespace barrier_bench::internal
