#include "benchmark/measure/pair_timing.hpp"

#include "benchmark/measure/loops.hpp"

namespace barrier_bench::internal {
namespace {

/// Two ranks pass the cache line at `line` back and forth. The one that `starts` goes first.
LoopTime time_cache_line(MPI_Comm world, int partner, bool starts, std::byte* line,
                         std::int64_t round_trips, std::int64_t per_stretch) {
  constexpr int ready_tag = 3;
  const std::atomic_ref turn(*reinterpret_cast<std::uint32_t*>(line));
  if (starts) {
    turn = 0;
    send(world, partner, ready_tag);
  } else {
    receive(world, partner, ready_tag);
  }

  std::uint32_t mine = starts ? 0 : 1;
  const auto round_trip = [&] {
    for (std::uint32_t expected = mine; !turn.compare_exchange_strong(expected, mine + 1);) {
      expected = mine;
    }
    mine += 2;
  };
  Stretches stretches;
  time_into(stretches, now_ns, round_trips, per_stretch, round_trip);
  return stretches.total();
}

/// Times a ping-pong of zero-byte messages. Returns the time of all `round_trips`, at their median
/// pace.
double time_messages(MPI_Comm world, int partner, bool starts, std::int64_t round_trips) {
  constexpr int ping_tag = 4;
  const auto round_trip = [&] {
    if (starts) check_mpi(MPI_Send(nullptr, 0, MPI_BYTE, partner, ping_tag, world));
    check_mpi(MPI_Recv(nullptr, 0, MPI_BYTE, partner, ping_tag, world, MPI_STATUS_IGNORE));
    if (!starts) check_mpi(MPI_Send(nullptr, 0, MPI_BYTE, partner, ping_tag, world));
  };
  // A library may connect two ranks, or give them a faster path, only after some messages.
  std::array<double, 5> parts_ns{};
  const std::int64_t per_part = round_trips / std::ssize(parts_ns);
  for (double& ns : parts_ns) {
    Stretches part;
    time_into(part, now_ns, per_part, per_part, round_trip);
    ns = part.total().whole_ns();
  }
  std::ranges::sort(parts_ns);
  return parts_ns[parts_ns.size() / 2] * static_cast<double>(round_trips) /
         static_cast<double>(per_part);
}

/// Two ranks of a team set that time cache lines between them.
struct RankPair {
  const TeamSet& team_set;
  const Communicators& world;
  const LaunchMemory& memory;
  int first;
  int second;

  [[nodiscard]] bool starts() const { return world.rank() == first; }
  [[nodiscard]] int partner() const { return starts() ? second : first; }

  /// Times round trips on cache line number `line`, on the pages of the rank `home`.
  [[nodiscard]] LoopTime time_line(int home, int line, std::int64_t round_trips,
                                   std::int64_t per_stretch) const {
    std::byte* const zone =
        memory.for_barriers(team_set).value().zone(team_set.seats[home].place_in_node);
    return time_cache_line(world.all(), partner(), starts(),
                           zone + LaunchMemory::offset_in_round(line, team_set), round_trips,
                           per_stretch);
  }
};

}  // namespace

Reply time_farthest_pair(const Order& order, const TeamSet& team_set, const Communicators& world,
                         const LaunchMemory& memory) {
  // On a mesh, some lines take half as long again as others. A sample takes in several, so that
  // another address is not mistaken for a machine that has changed its speed.
  constexpr int lines = 8;
  const RankPair pair{team_set, world, memory, team_set.farthest.front(), team_set.farthest.back()};
  const std::int64_t per_line = order.count / lines + 1;
  const double scale = static_cast<double>(order.count) / static_cast<double>(lines * per_line);
  Reply reply;
  for (int line = 0; line < lines; ++line) {
    const LoopTime time =
        pair.time_line(pair.first, order.round * lines + line, per_line, order.per_stretch);
    reply.times.loop.quiet_ns += scale * time.quiet_ns;
    reply.times.loop.held_up_ns += scale * time.held_up_ns;
  }
  return reply;
}

Reply time_pair_for_map(const Order& order, const TeamSet& team_set, const Communicators& world,
                        const LaunchMemory& memory) {
  const RankPair pair{team_set, world, memory, order.first, order.second};
  Reply reply;
  for (const int home : {pair.first, pair.second}) {
    for (int line = 0; line < lines_per_home; ++line) {
      const LoopTime time =
          pair.time_line(home, order.round * lines_per_home + line, order.count, order.per_stretch);
      reply.times.readings.push_back(std::llround(time.quiet_ns));
    }
  }
  reply.times.readings.push_back(
      std::llround(time_messages(world.all(), pair.partner(), pair.starts(), order.count)));
  return reply;
}

}  // namespace barrier_bench::internal
