// The syntax `name:key=value:key=value`, which algorithms and patterns share.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace barrier_bench {

struct Spelling {
  std::string name;
  /// By normalized key.
  std::map<std::string, std::string> values;
};

/// Reads a comma list. An integer range in a value makes one entry per integer.
std::vector<Spelling> parse_spellings(std::string_view list);

std::string to_string(const Spelling& spelling);

}  // namespace barrier_bench
