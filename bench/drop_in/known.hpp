// The program's communicators that have had a barrier, by their handles.
#pragma once

#include <unordered_map>

#include "drop_in/handle_table.hpp"
#include "drop_in/observer.hpp"
#include "drop_in/take_over.hpp"

namespace barrier_bench::internal::drop_in {

/// What the drop-in knows of one communicator. It holds no MPI object, so it may be destroyed
/// inside any call of MPI's.
struct KnownCommunicator {
  TakeOver take_over;
  std::unique_ptr<Observer> observer{};
  bool has_had_barrier = false;
  /// The program has freed it, though MPI may run its callbacks only later.
  bool is_freed = false;
  bool has_had_idup = false;
  /// How many sessions had ended when the handle was last seen to be this communicator's.
  std::uint64_t checked_at = 0;
};

/// Any thread may use this table. It is never destroyed, since MPI keeps its address.
class KnownCommunicators {
 public:
  /// Looks a handle up without a lock. Null unless the communicator is known, alive, and has had a
  /// barrier.
  [[nodiscard]] KnownCommunicator* shortcut(MPI_Comm communicator) const {
    return shortcuts_.find((std::uintptr_t)communicator);
  }
  /// The communicator whose barrier has been replaced by `barrier`.
  MPI_Comm owner_of(const ProgramBarrier* barrier);
  /// Looks a handle up under the lock. For an unknown one it returns null and asks nothing of MPI,
  /// since the handle may be invalid.
  KnownCommunicator* find(MPI_Comm communicator);
  /// Adds a handle that the library has accepted. Returns null if it is invalid all the same.
  KnownCommunicator* add(MPI_Comm communicator, Job& job);

  /// Marks a communicator that the program is freeing, without a call to MPI.
  void note_freed(MPI_Comm communicator);
  /// Has each handle checked again at its next use. A session that ends takes its communicators
  /// along and runs no callback, and MPI reuses their handles.
  void note_end_of_session();
  /// Forgets all communicators, when MPI ends.
  void clear();

 private:
  /// Whether `known` still describes this handle, which MPI may have given to a new communicator.
  [[nodiscard]] bool is_marked_with(MPI_Comm communicator, const KnownCommunicator* known) const;
  void erase_shortcuts();
  void forget(MPI_Comm communicator, const KnownCommunicator* known);

  /// The shortcuts are read without the lock, and written under it.
  HandleTable<KnownCommunicator> shortcuts_;
  /// Never held during a call to MPI, which may be waiting to run a callback of ours.
  alignas(128) std::mutex mutex_;
  std::unordered_map<MPI_Comm, std::unique_ptr<KnownCommunicator>> by_handle_;
  std::uint64_t ended_sessions_ = 0;
  /// The key of the attribute that marks each known communicator.
  std::atomic<int> key_ = MPI_KEYVAL_INVALID;
};

}  // namespace barrier_bench::internal::drop_in
