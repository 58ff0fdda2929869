#include "drop_in/roll_call.hpp"

#include <fmt/format.h>
#include <sys/shm.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "barrier_bench/error.hpp"
#include "runtime/machine/launcher_env.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

bool is_alive(pid_t process) { return process > 0 && kill(process, 0) == 0; }

/// The name of a process's namespace of that kind, or nothing if it cannot be read.
std::string namespace_of(const std::string& process, const char* kind) {
  std::error_code unknown;
  return std::filesystem::read_symlink(fmt::format("/proc/{}/ns/{}", process, kind), unknown);
}

/// Whether this rank has a PID or IPC namespace of its own, as with a container for each rank.
bool is_isolated() {
  const std::string parents = namespace_of(std::to_string(getppid()), "ipc");
  return getpid() == 1 || (!parents.empty() && parents != namespace_of("self", "ipc"));
}

/// Part of each roll's name. Raise it when a roll's size or layout changes, so that a job never
/// meets a roll that another version has left behind.
constexpr int roll_layout = 2;
/// A roll takes at least so many bytes. Pages that are never touched cost nothing.
constexpr std::size_t least_roll_bytes = 1 << 20;

/// The size of the roll with this key. No other program's memory has a size that follows from its
/// key by this rule, so a roll can be known without being attached.
std::size_t roll_bytes(key_t key) {
  constexpr std::uint32_t arbitrary_bits = 0xBA771E2;
  return least_roll_bytes + (static_cast<std::uint32_t>(key) ^ arbitrary_bits) % least_roll_bytes;
}

/// Removes this user's rolls whose ranks are all gone. A job that dies in its start leaves one
/// behind. Process ids are reused, so a later job may get its name, and its marks may seem alive.
void remove_abandoned_rolls() {
  shm_info totals{};
  const int last_index = shmctl(0, SHM_INFO, reinterpret_cast<shmid_ds*>(&totals));
  for (int index = 0; index <= last_index; ++index) {
    shmid_ds status{};
    const int memory = shmctl(index, SHM_STAT, &status);
    const bool is_roll = memory >= 0 && status.shm_perm.cuid == geteuid() &&
                         status.shm_segsz == roll_bytes(status.shm_perm.__key);
    // A roll that was never attached has only just been made.
    if (is_roll && status.shm_nattch == 0 && status.shm_atime != 0)
      shmctl(memory, IPC_RMID, nullptr);
  }
}

}  // namespace

/// The head of the shared memory. The marks follow it, one for each rank.
struct RollCall::Roll {
  enum class Verdict : std::uint32_t { open, complete, settings_differ, incomplete };

  /// A hash of the job's name, of which the key holds only a part.
  std::atomic<std::uint64_t> job;
  std::atomic<Verdict> verdict;
  std::atomic<bool> has_been_asked;
};

struct RollCall::Mark {
  std::atomic<pid_t> process;
  std::atomic<std::uint64_t> settings;
};

std::span<RollCall::Mark> RollCall::marks() const {
  return {reinterpret_cast<Mark*>(roll_ + 1), static_cast<std::size_t>(ranks_)};
}

std::optional<RollCall> RollCall::answer(std::uint64_t settings) {
  const LauncherEnv launcher = read_launcher_env();
  if (launcher.name_job == nullptr || !launcher.knows_ranks ||
      launcher.ranks_on_host != launcher.ranks)
    return std::nullopt;
  RollCall call;
  call.rank_ = launcher.rank;
  call.ranks_ = launcher.ranks;
  call.failure_ = failure_of([&] {
    if (call.rank_ < 0 || call.rank_ >= call.ranks_) throw Error("its number is out of range");
    if (sizeof(Roll) + call.ranks_ * sizeof(Mark) > least_roll_bytes)
      throw Error("its host has too many ranks");
    remove_abandoned_rolls();
    // The number of a process means something only within its namespace.
    call.open(fmt::format("{} {} {} {}", roll_layout, launcher.name_job(), call.ranks_,
                          namespace_of("self", "pid")));
    call.mark(settings);
  });
  return call;
}

void RollCall::open(const std::string& job) {
  const std::uint64_t name = std::hash<std::string>()(job) | 1U;  // A key of zero is private.
  const auto key = static_cast<key_t>(name);
  memory_ = shmget(key, roll_bytes(key), IPC_CREAT | 0600);
  shmid_ds status{};
  const bool exists = memory_ >= 0 && shmctl(memory_, IPC_STAT, &status) == 0;
  void* const memory = exists ? shmat(memory_, nullptr, 0) : nullptr;
  if (memory == nullptr || reinterpret_cast<std::intptr_t>(memory) == -1)
    throw Error(fmt::format("it has no System V shared memory ({})", std::strerror(errno)));
  roll_ = static_cast<Roll*>(memory);
  std::uint64_t owner = 0;
  if (status.shm_perm.cuid != geteuid() ||
      (!roll_->job.compare_exchange_strong(owner, name) && owner != name))
    throw Error("another job has taken its System V shared memory");
}

/// Leaves this rank's mark, and gives the verdict if it is the last. An earlier job of the same
/// name that is still dying may have left marks, whose processes are dead.
void RollCall::mark(std::uint64_t settings) {
  Mark& own = marks()[rank_];
  if (is_alive(own.process)) throw Error("another process claims to be the same rank of this job");
  own.settings = settings;
  own.process = getpid();
  const std::span<const Mark> all = marks();
  if (std::ranges::any_of(all, [](const Mark& each) { return each.process == 0; }) ||
      !std::ranges::all_of(all, [](const Mark& each) { return is_alive(each.process); }))
    return;
  const bool agree =
      std::ranges::all_of(all, [&](auto& each) { return each.settings == settings; });
  auto open = Roll::Verdict::open;
  roll_->verdict.compare_exchange_strong(
      open, agree ? Roll::Verdict::complete : Roll::Verdict::settings_differ);
  // The name goes as soon as nobody needs it, so that a killed job leaves nothing behind.
  shmctl(memory_, IPC_RMID, nullptr);
}

RollCall::Outcome RollCall::close() const {
  if (!failure_.empty())
    return {"a rank cannot tell whether the others have the drop-in, since " + failure_,
            rank_ == 0};
  auto verdict = Roll::Verdict::open;
  roll_->verdict.compare_exchange_strong(verdict, Roll::Verdict::incomplete);
  // A latecomer then starts a roll of its own, which lacks this rank.
  shmctl(memory_, IPC_RMID, nullptr);
  const bool is_first = !roll_->has_been_asked.exchange(true);
  if (verdict == Roll::Verdict::complete) return {};
  if (verdict == Roll::Verdict::settings_differ) return {settings_differ_message, is_first};
  if (is_isolated()) {
    return {
        "the ranks cannot see each other's drop-in, since each has an IPC or PID namespace of "
        "its own. Let their containers share those",
        rank_ == 0};
  }
  return {
      "some ranks lack the drop-in, or are in other containers. Start all with the same "
      "`barrier-run`, after mpiexec",
      is_first};
}

}  // namespace barrier_bench::internal::drop_in
