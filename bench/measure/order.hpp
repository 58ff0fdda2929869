// What rank 0 tells the others, and what they tell it back.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <string>
#include <vector>

namespace barrier_bench {

struct Order {
  enum class Kind : std::int32_t {
    /// Sleep until the next order.
    rest,
    quit,
    /// `count` episodes, in which ranks `first`, `first` + 1, ... are late in turn.
    check_late,
    check_random,
    time,
    count_pvars,
    /// `subject` is a seating here.
    hand_over,
  };

  Kind kind = Kind::rest;
  /// Which cache lines to use.
  std::int32_t slot = 0;
  /// An index into the plan's cases.
  std::size_t subject = 0;
  std::int64_t count = 0;
  std::int32_t first = 0;
  /// Set by the director.
  std::uint32_t serial = 0;
};

struct Reply {
  struct Figures {
    double elapsed_ns = 0;
    /// The same work without the barriers.
    double work_alone_ns = 0;
    /// Wall time during which the rank wanted its CPU and did not have it.
    double preempted_ns = 0;
    bool interrupted = false;
  };

  Figures figures{};
  /// What a check found wrong.
  std::string fault{};
  /// Entry and exit of each barrier, in turn.
  std::vector<std::int64_t> stamps{};
  std::vector<double> pvar_values{};
};

void send_reply(MPI_Comm world, const Reply& reply);
Reply receive_reply(MPI_Comm world, int sender);

inline constexpr int order_tag = 1;

}  // namespace barrier_bench
