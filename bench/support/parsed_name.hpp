// The syntax `name:key=value:key=value`, which algorithms and patterns share.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace barrier_bench::internal {

struct ParsedName {
  std::string name;
  /// The values, by their normalized keys.
  std::map<std::string, std::string> values;
};

/// Splits a comma list. A comma after a value goes on with more values, unless one of `names`
/// follows: "tree:radix=2,4,counter" has two items.
std::vector<std::string> split_items(std::string_view list, const std::vector<std::string>& names);

/// The values that one value or range stands for. Throws Error.
using ReadValues =
    std::function<std::vector<std::string>(const std::string& key, const std::string& text)>;

/// An entry for each combination of an item's values.
std::vector<ParsedName> parse_item(std::string_view item, const ReadValues& read_values);

std::string to_string(const ParsedName& parsed);

}  // namespace barrier_bench::internal
