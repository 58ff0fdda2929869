// Numbers, durations and lists of them, as options take them. `what` names the option in errors.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace barrier_bench {

std::int64_t parse_integer(std::string_view what, std::string_view text, std::int64_t minimum,
                           std::int64_t maximum);

/// "2.5us" as nanoseconds, up to a day.
std::int64_t parse_duration(std::string_view what, std::string_view text);

/// In the largest unit that keeps it exact.
std::string format_duration(std::int64_t nanoseconds);

/// "2,4..6,pow2", where pow2 goes up to `available`. `beyond` explains why `most` is the most.
std::vector<int> parse_rank_counts(std::string_view list, int available, int most,
                                   std::string_view beyond);

/// "0-3,8" or "0..3,8", sorted.
std::vector<int> parse_cpus(std::string_view list);

}  // namespace barrier_bench
