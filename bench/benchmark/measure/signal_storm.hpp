#pragma once

namespace barrier_bench::internal {

/// Interrupts the calling thread again and again for as long as it lives. That ends a system call
/// early, and stops a rank between two instructions that otherwise follow within a nanosecond.
class SignalStorm {
 public:
  /// The more ranks share a CPU, the rarer are the signals.
  explicit SignalStorm(int sharers);
  SignalStorm(const SignalStorm&) = delete;
  SignalStorm& operator=(const SignalStorm&) = delete;
  ~SignalStorm();
};

}  // namespace barrier_bench::internal
