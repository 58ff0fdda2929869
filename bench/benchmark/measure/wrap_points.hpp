// The episodes of a long run in which a count of fewer than 32 bits may wrap. A barrier that goes
// wrong there shows it only if some rank is late.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

namespace barrier_bench::internal {

/// The member that is late, by episode, for the `count` episodes that follow the first `age`.
/// Episodes are counted from there.
inline std::map<std::int64_t, int> late_members_at_wraps(std::int64_t age, std::int64_t count,
                                                         int ranks) {
  std::map<std::int64_t, int> late;
  // A count may grow by one in each episode, by two, or by one for each rank.
  for (const std::int64_t step : {1, 2, std::max(ranks - 1, 1), ranks, ranks + 1}) {
    for (int bits = 7; bits < 32; ++bits) {
      // A count's first and third wrap each get another late rank.
      for (const std::int64_t wrap : {1, 3}) {
        const std::int64_t episode = ((wrap << bits) - 1) / step - age;
        for (std::int64_t near = episode - 1; near <= episode + 1; ++near) {
          if (near >= 0 && near < count) late.emplace(near, (bits + wrap - 1) % ranks);
        }
      }
    }
  }
  return late;
}

}  // namespace barrier_bench::internal
