#include "drop_in/known.hpp"

namespace barrier_bench::internal::drop_in {

bool KnownCommunicators::is_marked_with(MPI_Comm communicator,
                                        const KnownCommunicator* known) const {
  // The predefined communicators last as long as MPI, and their callbacks may be running inside
  // MPI_Finalize.
  if (communicator == MPI_COMM_WORLD || communicator == MPI_COMM_SELF) return true;
  void* value = nullptr;
  int is_set = 0;
  MPI_Comm_get_attr(communicator, key_, static_cast<void*>(&value), &is_set);
  return is_set != 0 && value == known;
}

KnownCommunicator* KnownCommunicators::find(MPI_Comm communicator) {
  std::unique_lock lock(mutex_);
  const auto found = by_handle_.find(communicator);
  if (found == by_handle_.end()) return nullptr;
  KnownCommunicator* const known = found->second.get();
  if (std::exchange(known->checked_at, ended_sessions_) == ended_sessions_) {
    if (!known->is_freed && known->has_had_barrier)
      shortcuts_.insert((std::uintptr_t)communicator, known);
    return known;
  }
  lock.unlock();
  if (is_marked_with(communicator, known)) return known;
  forget(communicator, known);
  return nullptr;
}

KnownCommunicator* KnownCommunicators::add(MPI_Comm communicator, Job& job) {
  if (communicator == MPI_COMM_NULL) return nullptr;
  std::unique_ptr<KnownCommunicator> known(new KnownCommunicator{TakeOver(communicator, job)});
  if (communicator != MPI_COMM_WORLD && communicator != MPI_COMM_SELF) {
    if (key_ == MPI_KEYVAL_INVALID) {
      const auto deleted = [](MPI_Comm freed, int /*key*/, void* value, void* all) -> int {
        static_cast<KnownCommunicators*>(all)->forget(freed,
                                                      static_cast<KnownCommunicator*>(value));
        return MPI_SUCCESS;
      };
      int key = MPI_KEYVAL_INVALID;
      MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, deleted, &key, this);
      if (int none = MPI_KEYVAL_INVALID; !key_.compare_exchange_strong(none, key))
        MPI_Comm_free_keyval(&key);
    }
    MPI_Comm_set_attr(communicator, key_, known.get());
  }
  // Once an error handler has returned, MPICH 5 reports success for an invalid handle.
  if (!is_marked_with(communicator, known.get())) return nullptr;
  const std::lock_guard lock(mutex_);
  known->checked_at = ended_sessions_;
  shortcuts_.erase((std::uintptr_t)communicator);
  return (by_handle_[communicator] = std::move(known)).get();
}

MPI_Comm KnownCommunicators::owner_of(const ProgramBarrier* barrier) {
  const std::lock_guard lock(mutex_);
  for (const auto& [communicator, known] : by_handle_) {
    if (known->take_over.runs(barrier)) return communicator;
  }
  return MPI_COMM_NULL;
}

void KnownCommunicators::erase_shortcuts() {
  for (const auto& [communicator, known] : by_handle_)
    shortcuts_.erase((std::uintptr_t)communicator);
}

void KnownCommunicators::forget(MPI_Comm communicator, const KnownCommunicator* known) {
  std::unique_lock lock(mutex_);
  const auto found = by_handle_.find(communicator);
  if (found == by_handle_.end() || found->second.get() != known) return;
  const auto destroyed_without_the_lock = by_handle_.extract(found);
  shortcuts_.erase((std::uintptr_t)communicator);
  lock.unlock();
}

void KnownCommunicators::note_freed(MPI_Comm communicator) {
  const std::lock_guard lock(mutex_);
  const auto found = by_handle_.find(communicator);
  if (found == by_handle_.end()) return;
  found->second->is_freed = true;
  shortcuts_.erase((std::uintptr_t)communicator);
}

void KnownCommunicators::note_end_of_session() {
  const std::lock_guard lock(mutex_);
  ++ended_sessions_;
  erase_shortcuts();
}

void KnownCommunicators::clear() {
  std::unique_lock lock(mutex_);
  erase_shortcuts();
  const auto destroyed_without_the_lock = std::exchange(by_handle_, {});
  lock.unlock();
  if (int key = key_.exchange(MPI_KEYVAL_INVALID); key != MPI_KEYVAL_INVALID)
    MPI_Comm_free_keyval(&key);
}

}  // namespace barrier_bench::internal::drop_in
