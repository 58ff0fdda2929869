// How ranks arrive at a barrier.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace barrier_bench {

struct Pattern {
  enum class Kind { back_to_back, per_call, late, random, work };

  Kind kind = Kind::back_to_back;
  /// The delay, the spread, or the time of work.
  std::int64_t duration_ns = 0;
  std::int64_t bytes = 0;
  /// With only the parameters that the user gave.
  std::string name;

  [[nodiscard]] std::string_view kind_name() const;
  /// All of them, with their units in their names.
  [[nodiscard]] std::map<std::string, std::int64_t> parameters() const;
  /// Whether it compares one rank's clock with another's.
  [[nodiscard]] bool needs_shared_clock() const {
    return kind == Kind::late || kind == Kind::random;
  }
  /// Whether it reads the clock around every barrier.
  [[nodiscard]] bool stamps_calls() const { return kind == Kind::per_call || needs_shared_clock(); }
};

std::vector<Pattern> parse_patterns(std::string_view list);

}  // namespace barrier_bench
