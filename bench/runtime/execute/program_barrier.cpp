#include "runtime/execute/program_barrier.hpp"

namespace barrier_bench::internal {

// Not inline: GCC would guess that the inner barrier is a ProgramBarrier too, and test that guess.
[[gnu::noinline]] void ProgramBarrier::wait() { pass(); }

[[gnu::noinline]] void ProgramBarrier::check_and_review() {
  if (check()) std::exchange(review_, nullptr)();
}

}  // namespace barrier_bench::internal
