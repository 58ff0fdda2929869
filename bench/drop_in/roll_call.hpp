// Finds out, without MPI, whether all ranks of a job on one host have the drop-in.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace barrier_bench::internal::drop_in {

/// Each rank leaves a mark in shared memory, and later looks whether all have. That needs no
/// time-out: a roll is complete only if each rank's place in it is held by a living process, so
/// either all ranks find it complete or none does. A rank that cannot leave its mark, or comes
/// after the first has looked, counts as absent.
class RollCall {
 public:
  /// Leaves this rank's mark. Nothing if the launcher is of a kind that does not name its jobs, or
  /// does not say that all ranks are on this host. All ranks of a job agree on that.
  static std::optional<RollCall> answer(std::uint64_t settings);

  struct Outcome {
    /// Empty if all ranks are present, with the same settings.
    std::string obstacle;
    /// Whether this rank is the one to tell the user.
    bool speaks;
  };
  /// Ends the roll call, and tells how it came out.
  [[nodiscard]] Outcome close() const;

 private:
  struct Roll;
  struct Mark;

  /// Attaches the shared memory in which the ranks of `job` mark themselves present.
  void open(const std::string& job);
  void mark(std::uint64_t settings);
  [[nodiscard]] std::span<Mark> marks() const;

  int rank_ = 0;
  int ranks_ = 0;
  /// The id of the System V shared memory, which is there even where /dev/shm is not.
  int memory_ = -1;
  Roll* roll_ = nullptr;
  /// Why this rank has left no mark.
  std::string failure_;
};

inline constexpr const char* settings_differ_message =
    "BARRIER_BENCH_ALGORITHM differs between ranks, or another setting does";

}  // namespace barrier_bench::internal::drop_in
