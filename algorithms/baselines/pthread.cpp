// The C library's barrier, shared between processes. glibc's sleeps in the kernel.
#include <pthread.h>

#include <system_error>

#include "barrier_bench/team.hpp"

namespace barrier_bench {
namespace {

class Pthread final : public Barrier {
 public:
  // The pthread barrier is never destroyed: it holds nothing but its bytes, and no rank knows that
  // it is the last.
  explicit Pthread(const Team& team) : barrier_(static_cast<pthread_barrier_t*>(team.memory(0))) {
    if (team.rank != 0) return;
    pthread_barrierattr_t attributes;
    pthread_barrierattr_init(&attributes);
    pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    const int error = pthread_barrier_init(barrier_, &attributes, static_cast<unsigned>(team.size));
    pthread_barrierattr_destroy(&attributes);
    if (error != 0) throw std::system_error(error, std::generic_category(), "pthread_barrier_init");
  }

  void wait() override { pthread_barrier_wait(barrier_); }

 private:
  pthread_barrier_t* barrier_;
};

const RegisterBarrier pthread_registration({
    .name = "pthread",
    .summary = "A process-shared pthread_barrier_wait",
    .bytes = [](const Participant& self) { return self.rank == 0 ? sizeof(pthread_barrier_t) : 0; },
    .make = construct<Pthread>,
    .baseline = true,
});

}  // namespace
}  // namespace barrier_bench
