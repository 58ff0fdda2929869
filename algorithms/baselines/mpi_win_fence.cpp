// MPI_Win_fence on a shared window. Libraries make it a barrier, but the standard lets a rank
// leave it early where that harms no one-sided operation.
#include "barrier_bench/team.hpp"

namespace barrier_bench {
namespace {

bool is_one_node(const Team& team) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(team.communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int size = 0;
  MPI_Comm_size(node, &size);
  MPI_Comm_free(&node);
  return size == team.size;
}

class WindowFence final : public Barrier {
 public:
  explicit WindowFence(const Team& team) {
    // Several nodes cannot share a window.
    const auto allocate = is_one_node(team) ? MPI_Win_allocate_shared : MPI_Win_allocate;
    void* base = nullptr;
    const int code = allocate(sizeof(int), 1, MPI_INFO_NULL, team.communicator,
                              static_cast<void*>(&base), &window_);
    if (code != MPI_SUCCESS) throw Error::from_mpi(code);
  }
  WindowFence(const WindowFence&) = delete;
  WindowFence& operator=(const WindowFence&) = delete;
  ~WindowFence() override { MPI_Win_free(&window_); }

  void wait() override { MPI_Win_fence(0, window_); }

 private:
  MPI_Win window_ = MPI_WIN_NULL;
};

const RegisterBarrier fence_registration({
    .name = "mpi-win-fence",
    .summary = "MPI_Win_fence on a shared window",
    .transport = Transport::mpi,
    .make = construct<WindowFence>,
    .baseline = true,
    .guaranteed = false,
});

}  // namespace
}  // namespace barrier_bench
