#include "runtime/machine/locality.hpp"

#include <algorithm>

namespace barrier_bench::internal {

Locality locality_of(const std::vector<Path>& paths, const std::vector<std::string>& level_names,
                     int line_bytes) {
  std::size_t depths = 0;
  for (const Path& path : paths) depths = std::max(depths, path.size());

  Locality locality;
  std::vector<int> leader(paths.size(), 0);
  for (std::size_t depth = 0; depth < depths; ++depth) {
    std::map<std::pair<int, int>, int> first_rank;  // By group so far, and object.
    for (int rank = 0; rank < std::ssize(paths); ++rank) {
      const int object = paths[rank][std::min(depth, paths[rank].size() - 1)];
      leader[rank] = first_rank.try_emplace({leader[rank], object}, rank).first->second;
    }
    locality.push_back(
        {depth < level_names.size() ? level_names[depth] : "PU", leader, line_bytes});
  }
  std::ranges::reverse(locality);
  return locality;
}

Locality locality_among(const Locality& locality, const std::vector<int>& members) {
  Locality among;
  for (const Level& level : locality) {
    std::map<int, int> first;
    std::vector<int>& leader =
        among.emplace_back(Level{level.name, {}, level.cache_line_bytes}).leader;
    for (const int member : members)
      leader.push_back(first.try_emplace(level.leader[member], leader.size()).first->second);
  }
  return among;
}

std::size_t common_level(const Locality& locality, int rank, int other) {
  std::size_t level = 0;
  while (locality[level].leader[rank] != locality[level].leader[other]) ++level;
  return level;
}

}  // namespace barrier_bench::internal
