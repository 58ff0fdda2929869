// Reading what users type, and small pieces of what they read.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace barrier_bench::internal {

/// The trimmed parts between separators, empty ones too.
std::vector<std::string> split(std::string_view text, char separator);

std::string_view trim(std::string_view text);

/// Our names ignore letter case, and `_` equals `-`.
std::string normalized(std::string_view name);
bool same_name(std::string_view left, std::string_view right);

std::optional<std::int64_t> to_integer(std::string_view text);

/// The position of `name` in `names`. Throws an Error that lists them and calls them a `what`.
std::size_t index_of_name(std::string_view what, std::string_view name,
                          const std::vector<std::string>& names);

/// "1 rank", "2 ranks".
std::string counted(std::int64_t count, std::string_view noun);

/// Quotes `word` if a shell would otherwise interpret it.
std::string shell_word(std::string_view word);

/// Runs `step`, and returns the message of what it threw. That is empty if it succeeded.
std::string failure_of(const std::function<void()>& step);

/// The `name` of each item.
template <class Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

}  // namespace barrier_bench::internal
