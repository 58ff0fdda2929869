// Finds out, without MPI, whether all ranks of a job on one host have the drop-in.
#pragma once

#include <cstdint>
#include <optional>

namespace barrier_bench::internal::drop_in {

/// It takes no time-out. All that ask get the same answer: a rank that comes after the first has
/// asked counts as absent.
class RollCall {
 public:
  /// Leaves this rank's mark. Nothing, unless the launcher says that all ranks are on this host.
  static std::optional<RollCall> answer(std::uint64_t settings);

  struct Outcome {
    bool all_present;
    bool same_settings;
    /// Only one rank is.
    bool first_to_ask;
  };
  [[nodiscard]] Outcome close() const;

 private:
  struct Roll;

  /// System V's, which is there even where /dev/shm is not.
  int memory_ = -1;
  Roll* roll_ = nullptr;
  std::uint32_t ranks_ = 0;
};

}  // namespace barrier_bench::internal::drop_in
