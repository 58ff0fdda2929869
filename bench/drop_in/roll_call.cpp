#include "drop_in/roll_call.hpp"

#include <sys/shm.h>
#include <unistd.h>

#include <atomic>

#include "runtime/machine/launcher_env.hpp"

namespace barrier_bench::internal::drop_in {

struct RollCall::Roll {
  static constexpr std::uint32_t closed = 1U << 31U;
  static constexpr std::uint32_t differing = 1U << 30U;

  /// Those two, and the count of marks.
  std::atomic<std::uint32_t> state;
  /// The first rank's, and never zero.
  std::atomic<std::uint64_t> settings;
};

std::optional<RollCall> RollCall::answer(std::uint64_t settings) {
  const LauncherEnv launcher = read_launcher_env();
  const std::string job = name_of_job();
  if (job.empty() || !launcher.knows_ranks || launcher.ranks_on_host != launcher.ranks)
    return std::nullopt;

  RollCall call;
  call.ranks_ = launcher.ranks;
  const auto key = static_cast<key_t>(std::hash<std::string>()(job) | 1U);  // Zero is private.
  call.memory_ = shmget(key, sizeof(Roll), IPC_CREAT | 0600);
  shmid_ds status{};
  if (shmctl(call.memory_, IPC_STAT, &status) != 0 || status.shm_perm.cuid != geteuid())
    return std::nullopt;
  call.roll_ = static_cast<Roll*>(shmat(call.memory_, nullptr, 0));
  if (reinterpret_cast<std::intptr_t>(call.roll_) == -1) return std::nullopt;

  std::uint64_t first = 0;
  const bool differs = !call.roll_->settings.compare_exchange_strong(first, settings | 1U) &&
                       first != (settings | 1U);
  std::uint32_t state = call.roll_->state;
  while ((state & Roll::closed) == 0 && !call.roll_->state.compare_exchange_weak(
                                            state, (state + 1) | (differs ? Roll::differing : 0)))
    continue;
  // The name goes as soon as nobody needs it, so that a killed job leaves nothing behind.
  if ((state & ~Roll::differing) + 1 == call.ranks_) shmctl(call.memory_, IPC_RMID, nullptr);
  return call;
}

RollCall::Outcome RollCall::close() const {
  const std::uint32_t state = roll_->state.fetch_or(Roll::closed);
  // A latecomer then starts a roll of its own, which lacks this rank.
  shmctl(memory_, IPC_RMID, nullptr);
  return {(state & ~(Roll::closed | Roll::differing)) == ranks_, (state & Roll::differing) == 0,
          (state & Roll::closed) == 0};
}

}  // namespace barrier_bench::internal::drop_in
