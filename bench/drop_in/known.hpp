// The program's communicators that have had a barrier, by their handles.
#pragma once

#include <unordered_map>

#include "drop_in/handle_table.hpp"
#include "drop_in/observer.hpp"
#include "drop_in/take_over.hpp"

namespace barrier_bench::internal::drop_in {

/// It holds no MPI object, so it may be destroyed inside any call of MPI's.
struct Known {
  TakeOver take_over;
  std::unique_ptr<Observer> observer{};
  bool has_had_barrier = false;
  /// The program has freed it, though MPI may run its callbacks only later.
  bool is_freed = false;
  bool has_had_idup = false;
  /// How many sessions had ended when the handle was last seen to be this communicator's.
  std::uint64_t checked_at = 0;
};

/// Any thread may use it. It is never destroyed, since MPI keeps its address.
class KnownCommunicators {
 public:
  /// Takes no lock. Null unless it is known, alive, and has had a barrier.
  [[nodiscard]] Known* shortcut(MPI_Comm communicator) const {
    return shortcuts_.find((std::uintptr_t)communicator);
  }
  /// The communicator whose barrier that is.
  MPI_Comm owner_of(const ProgramBarrier* barrier);
  /// Null if it is unknown. It asks nothing of MPI about such a handle, which may be invalid.
  Known* find(MPI_Comm communicator);
  /// For a handle that the library has accepted. Null if it is invalid all the same.
  Known* add(MPI_Comm communicator, Job& job);

  /// Makes no call to MPI.
  void note_freed(MPI_Comm communicator);
  /// A session takes its communicators along and runs no callback, and MPI reuses their handles.
  void note_end_of_session();
  /// When MPI ends.
  void clear();

 private:
  [[nodiscard]] bool is_marked_with(MPI_Comm communicator, const Known* known) const;
  void erase_shortcuts();
  void forget(MPI_Comm communicator, const Known* known);

  /// Written under the lock.
  HandleTable<Known> shortcuts_;
  /// Never held during a call to MPI, which may be waiting to run a callback of ours.
  alignas(128) std::mutex mutex_;
  std::unordered_map<MPI_Comm, std::unique_ptr<Known>> by_handle_;
  std::uint64_t ended_sessions_ = 0;
  /// Of the attribute that marks each of them.
  std::atomic<int> key_ = MPI_KEYVAL_INVALID;
};

}  // namespace barrier_bench::internal::drop_in
