#include "runtime/machine/seating.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

namespace barrier_bench::internal {
namespace {

/// What a rank tells the others of its place, in a fixed size.
struct Entry {
  Seat seat;
  int line_bytes;
  /// Real machines have about ten levels.
  std::array<int, 32> path;
  std::size_t depth;
};

struct EntryOnHost {
  Entry entry;
  CpuMask binding;
};

/// One field of each seat.
template <class Field>
std::vector<Field> each_of(const std::vector<Seat>& seats, Field Seat::* field) {
  std::vector<Field> values(seats.size());
  std::ranges::transform(seats, values.begin(), field);
  return values;
}

/// Makes a Seating of each rank's path. It adds one level above the machine, which joins the nodes.
Seating seat(std::vector<Seat> seats, std::vector<Path> paths, std::vector<std::string> names,
             int line_bytes) {
  for (std::size_t member = 0; member < seats.size(); ++member) {
    paths[member].front() = seats[member].node;
    paths[member].insert(paths[member].begin(), 0);
  }
  names.insert(names.begin(), "Cluster");
  return {std::move(seats), locality_of(paths, names, line_bytes)};
}

/// Collective. Gathers the entries of the host's ranks, and marks those that have no CPU of their
/// own.
std::vector<Entry> entries_on(MPI_Comm host, const EntryOnHost& mine) {
  std::vector<Entry> entries;
  std::vector<CpuSet> bindings;
  for (const auto& [entry, binding] : one_from_each(host, mine)) {
    entries.push_back(entry);
    bindings.push_back(to_cpus(binding));
  }
  auto entry = entries.begin();
  for (const std::optional<int>& own_cpu : assign_own_cpus(bindings))
    entry++->seat.shares_cpu = !own_cpu;
  return entries;
}

}  // namespace

Seating::Seating(std::vector<Seat> all_seats, Locality levels)
    : seats(std::move(all_seats)),
      locality(std::move(levels)),
      ranks(each_of(seats, &Seat::rank)),
      cpus(each_of(seats, &Seat::cpu)),
      nodes(count_different(each_of(seats, &Seat::node))),
      pinned(std::ranges::all_of(seats, &Seat::pinned)),
      oversubscribed(std::ranges::any_of(seats, &Seat::shares_cpu)) {}

std::optional<int> Seating::member(int rank) const {
  const auto found = std::ranges::find(ranks, rank);
  return found == ranks.end() ? std::nullopt : std::optional<int>(found - ranks.begin());
}

Seating Seating::among(const std::vector<int>& members) const {
  std::vector<Seat> some;
  std::ranges::transform(members, std::back_inserter(some), [&](int each) { return seats[each]; });
  return {std::move(some), locality_among(locality, members)};
}

Position Position::in(const Topology& topology, int rank) {
  return {topology.binding(), topology.path(topology.binding(), rank), topology.level_names(),
          topology.cache_line_bytes()};
}

Seating locate_ranks(const Communicators& ranks, MPI_Comm group, MPI_Comm host,
                     const Position& mine) {
  Entry own{{ranks.rank(), sched_getcpu(), ranks.neighbours().front(), rank_in(ranks.node()),
             mine.binding.size() == 1},
            mine.cache_line_bytes,
            {},
            0};
  own.depth = std::min(mine.path.size(), own.path.size());
  std::copy_n(mine.path.begin(), own.depth, own.path.begin());
  std::vector<Entry> entries = entries_on(host, {own, to_mask(mine.binding)});
  if (size_of(group) > size_of(host)) entries = one_from_each(group, entries[rank_in(host)]);

  std::vector<Seat> seats;
  std::vector<Path> paths;
  for (const Entry& entry : entries) {
    seats.push_back(entry.seat);
    paths.emplace_back(entry.path.begin(), entry.path.begin() + entry.depth);
  }
  return seat(std::move(seats), std::move(paths), mine.level_names,
              std::ranges::max(entries, {}, &Entry::line_bytes).line_bytes);
}

Seating pinned_to(const Topology* topology, const std::vector<int>& cpus) {
  std::vector<Seat> seats;
  std::vector<Path> paths;
  std::set<int> taken;
  for (int rank = 0; rank < std::ssize(cpus); ++rank) {
    const int cpu = cpus[rank];
    seats.push_back(
        {.rank = rank, .cpu = cpu, .place_in_node = rank, .shares_cpu = !taken.insert(cpu).second});
    paths.push_back(topology != nullptr ? topology->path({cpu}, rank) : Path{0, cpu});
  }
  if (topology == nullptr)
    return seat(std::move(seats), std::move(paths), {"Machine"}, Level().cache_line_bytes);
  return seat(std::move(seats), std::move(paths), topology->level_names(),
              topology->cache_line_bytes());
}

std::vector<int> first_ranks(int count) {
  std::vector<int> ranks(count);
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

std::string name_ranks(const std::vector<int>& ranks) {
  return (ranks.size() == 1 ? "rank " : "ranks ") + format_cpus(ranks);
}

int count_different(const std::vector<int>& numbers) {
  return static_cast<int>(std::set(numbers.begin(), numbers.end()).size());
}

}  // namespace barrier_bench::internal
