// Runs a schedule on MPI's one-sided calls. In the unified memory model the standard lets a rank
// poll one byte of its own window for a certain value. So a signal writes the episode's low byte.
// A sender can be one episode ahead, and so odd and even episodes have a byte each.
//
// A put and a flush is the fastest signal: an accumulate takes 1.4 times as long, and 2.5 times
// with atomic reads. But a flush may block until the target calls MPI. Where a rank must not
// block, it sends an accumulate with a request, and flushes once that is done.
#include <atomic>

#include "runtime/execute/executors.hpp"
#include "runtime/machine/mpi.hpp"

namespace barrier_bench::internal {
namespace {

/// An MPI window that is zeroed, and open to all ranks for as long as it lives. Making and freeing
/// it are collective.
class Window {
 public:
  Window(const BuildContext& context, std::size_t bytes) {
    check_mpi(MPI_Win_allocate(static_cast<MPI_Aint>(bytes), 1, MPI_INFO_NULL, context.communicator,
                               static_cast<void*>(&base_), &handle_));
    MPI_Win_set_errhandler(handle_, MPI_ERRORS_RETURN);
    int* model = nullptr;
    int is_set = 0;
    check_mpi(MPI_Win_get_attr(handle_, MPI_WIN_MODEL, static_cast<void*>(&model), &is_set));
    if (is_set == 0 || *model != MPI_WIN_UNIFIED)
      throw Error("rma needs the unified memory model, which this MPI library's windows lack");
    check_mpi(MPI_Win_lock_all(MPI_MODE_NOCHECK, handle_));
    std::fill_n(base_, bytes, 0);
    check_mpi(MPI_Win_sync(handle_));
    context.synchronize();
  }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() {
    MPI_Win_unlock_all(handle_);
    MPI_Win_free(&handle_);
  }

  [[nodiscard]] MPI_Win get() const { return handle_; }
  [[nodiscard]] std::uint8_t own_byte(MPI_Aint place) const {
    return std::atomic_ref(base_[place]).load(std::memory_order_acquire);
  }

 private:
  std::uint8_t* base_ = nullptr;
  MPI_Win handle_ = MPI_WIN_NULL;
};

/// One rank's part in a schedule.
struct WindowPlan {
  WordAccesses accesses;
  int own_flags;
  int padding;
};

class WindowBarrier final : public SplittableBarrier {
 public:
  WindowBarrier(WindowPlan plan, const BuildContext& context)
      : plan_(std::move(plan)),
        waiting_(context.waiting),
        fetched_(plan_.accesses.size()),
        window_(context, std::size_t{1} * std::max(plan_.own_flags, 1) * plan_.padding) {}

  void wait() override {
    start(waiting_.spins() && waiting_.wait != Wait::nap);
    complete();
  }

  void arrive() override {
    start(/*may_block=*/false);
    advance();
  }

  bool test() override {
    if (advance()) return true;
    waiting_.progress();
    check_mpi(MPI_Win_sync(window_.get()));
    return false;
  }

  void complete() override {
    for (Waited waited; !test();) pause_between_tests(waiting_, waited);
  }

 private:
  void start(bool may_block) {
    fence_processor();
    may_block_ = may_block;
    ++episode_;
    next_ = 0;
  }

  /// Makes the accesses that need no waiting. Returns whether the episode is over.
  bool advance() {
    for (; next_ < plan_.accesses.size(); ++next_) {
      const WordAccess& access = plan_.accesses[next_];
      const MPI_Aint place = MPI_Aint{access.index} * plan_.padding + episode_ % 2;
      if (access.kind == WordAccess::Kind::store) {
        signal(access.owner, place);
        continue;
      }
      deliver();
      if (window_.own_byte(place) != episode_) return false;
    }
    return deliver();
  }

  void signal(int peer, MPI_Aint place) {
    unflushed_.push_back(peer);
    if (may_block_)
      return check_mpi(
          MPI_Put(&episode_, 1, MPI_UINT8_T, peer, place, 1, MPI_UINT8_T, window_.get()));
    check_mpi(MPI_Rget_accumulate(&episode_, 1, MPI_UINT8_T, &fetched_[next_], 1, MPI_UINT8_T, peer,
                                  place, 1, MPI_UINT8_T, MPI_REPLACE, window_.get(),
                                  &requests_.emplace_back()));
  }

  /// Returns whether all signals so far have reached their targets.
  bool deliver() {
    for (int done = 0; !requests_.empty(); requests_.pop_back()) {
      check_mpi(MPI_Test(&requests_.back(), &done, MPI_STATUS_IGNORE));
      if (done == 0) return false;
    }
    for (const int peer : unflushed_) check_mpi(MPI_Win_flush(peer, window_.get()));
    unflushed_.clear();
    return true;
  }

  WindowPlan plan_;
  Waiting waiting_;
  std::uint8_t episode_ = 0;
  bool may_block_ = false;
  std::size_t next_ = 0;
  std::vector<int> unflushed_;
  std::vector<MPI_Request> requests_;
  /// The result buffer that MPI_Rget_accumulate needs for each access. It is never read.
  std::vector<std::uint8_t> fetched_;
  /// The window is the last member, so that the buffers outlive its operations.
  Window window_;
};

class PreparedOnWindow final : public PreparedBarrier {
 public:
  explicit PreparedOnWindow(WindowPlan plan) : plan_(std::move(plan)) {}

  std::unique_ptr<Barrier> build(const BuildContext& context) override {
    return std::make_unique<WindowBarrier>(plan_, context);
  }

 private:
  WindowPlan plan_;
};

}  // namespace

std::unique_ptr<PreparedBarrier> rma_executor(const Participant& self, const Wiring& wiring) {
  return std::make_unique<PreparedOnWindow>(WindowPlan{wiring.accesses[self.rank],
                                                       wiring.words.per_rank[self.rank],
                                                       default_padding(self.locality)});
}

}  // namespace barrier_bench::internal
