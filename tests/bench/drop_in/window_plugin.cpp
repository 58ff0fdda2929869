// A barrier that owns an MPI window, and frees it in its destructor.
#include <cstdio>

#include "barrier_bench/team.hpp"

namespace {

class Fence final : public barrier_bench::Barrier {
 public:
  explicit Fence(const barrier_bench::Team& team) {
    void* base = nullptr;
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, team.communicator, static_cast<void*>(&base), &window_);
  }
  Fence(const Fence&) = delete;
  Fence& operator=(const Fence&) = delete;
  ~Fence() override {
    MPI_Win_free(&window_);
    std::fputs("the window is freed\n", stderr);
  }

  void wait() override { MPI_Win_fence(0, window_); }

 private:
  MPI_Win window_ = MPI_WIN_NULL;
};

const barrier_bench::RegisterBarrier fence({.name = "fence",
                                            .transport = barrier_bench::Transport::mpi,
                                            .make = barrier_bench::construct<Fence>});

}  // namespace
