#include "drop_in/process.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "drop_in/settings.hpp"
#include "support/files.hpp"
#include "support/registry.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

/// Warns if another library's MPI_Barrier comes before the shim's.
void warn_if_passed_by() {
  const auto first = library_at(dlsym(RTLD_DEFAULT, "MPI_Barrier"));
  if (first == library_at(dlsym(RTLD_DEFAULT, "barrier_bench_preload_loaded"))) return;
  warn(
      fmt::format("no barrier reached the drop-in, since {} defines MPI_Barrier before it. "
                  "`barrier-run` puts the drop-in before all that is preloaded",
                  first.string()));
}

}  // namespace

void Process::mpi_is_starting() {
  const std::lock_guard lock(mutex_);
  if (!agreement_) agreement_.emplace();
}

void Process::world_has_started() {
  const std::lock_guard lock(mutex_);
  world_ = World::running;
  // MPI_Finalize runs these in reverse order, so ours comes after all of the program's.
  const auto finalizing = [](MPI_Comm, int, void*, void* self) -> int {
    static_cast<Process*>(self)->world_is_ending();
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finalizing, &key, this);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  MPI_Comm_free_keyval(&key);
  start_job(&Job::connect_world);
}

void Process::world_is_ending() {
  const std::lock_guard lock(mutex_);
  world_ = World::over;
  end_job();
}

void Process::session_has_started() {
  const std::lock_guard lock(mutex_);
  if (is_changing_) return;
  // The standard lets a session start without the other ranks, so only a profile waits for them.
  if (sessions_++ == 0 && world_ == World::unborn)
    start_job(settings().profile.empty() ? nullptr : &Job::connect_own_session);
  if (job_) job_->note_session();
}

void Process::session_is_ending() {
  const std::lock_guard lock(mutex_);
  if (is_changing_) return;
  communicators.note_end_of_session();
  if (--sessions_ == 0 && world_ == World::unborn) end_job();
}

void Process::start_job(void (Job::*connect)()) {
  if (!has_seen_a_start_.exchange(true) && settings().verbose && is_reporting_rank())
    library_counts_ = &counts_of_library();
  if (tolerates_faults()) {
    if (!settings().profile.empty() && is_reporting_rank())
      warn("there will be no profile, since fault tolerance is on");
    return;
  }
  is_changing_ = true;
  if (!job_) job_.emplace(*agreement_);
  if (connect != nullptr) std::invoke(connect, *job_);
  is_changing_ = false;
  if (connect != nullptr && !job_->is_agreed()) return end_job();

  if (!settings().fault.empty() && is_reporting_rank()) warn(settings().fault);
  if (!settings().profile.empty() && profiler_ == nullptr) {
    const Profiler& profiler = registered<Profiler>().at(0);
    const std::optional<Ticks> ticks = profiler.start(job_->ranks().value());
    ticks_ = ticks.value_or(ticks_);
    if (ticks) profiler_ = &profiler;
  }
  running_ = &*job_;
}

void Process::end_job() {
  if (running_.exchange(nullptr) != nullptr && !has_seen_a_barrier_ && is_reporting_rank())
    warn_if_passed_by();
  if (const Profiler* const profiler = profiler_.exchange(nullptr)) profiler->finish();
  communicators.clear();
  is_changing_ = true;
  job_.reset();
  is_changing_ = false;
}

void Process::count_library_barrier() {
  if (UseCounts* const counts = library_counts_) ++counts->barriers;
  if (has_seen_a_barrier_ || has_seen_a_barrier_.exchange(true) || has_seen_a_start_) return;
  if (is_reporting_rank())
    warn("MPI was not seen to start, so the ranks could not agree on the drop-in");
}

}  // namespace barrier_bench::internal::drop_in
