#pragma once

#include <stdexcept>

namespace barrier_bench {

/// A failure whose message is written for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  /// An error with the library's own text for a code that an MPI call has returned.
  static Error from_mpi(int code);
};

}  // namespace barrier_bench
