#include "support/parsed_name.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "barrier_bench/error.hpp"
#include "support/scale.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// Expands a parameter's list, such as "2,4", into its single values.
std::vector<std::string> each_value(const std::string& key, std::string_view list,
                                    const ReadValues& read_values) {
  std::vector<std::string> values;
  for (const std::string& text : split(list, ',')) {
    try {
      std::ranges::copy(read_values(key, text), std::back_inserter(values));
    } catch (const Error& error) {
      if (values.empty()) throw;
      throw Error(
          fmt::format("{}. Nor is '{}' a name that starts the next item", error.what(), text));
    }
    require_few_cases(static_cast<double>(values.size()), list);
  }
  return values;
}

}  // namespace

std::vector<std::string> split_items(std::string_view list, const std::vector<std::string>& names) {
  std::vector<std::string> items;
  for (const std::string& part : split(list, ',')) {
    const std::string head(trim(part.substr(0, part.find_first_of(":/"))));
    const auto is_head = [&](const std::string& name) { return same_name(name, head); };
    const bool follows_a_value = !items.empty() && items.back().find('=') != std::string::npos;
    if (follows_a_value && std::ranges::none_of(names, is_head)) {
      items.back() += "," + part;
    } else {
      items.push_back(part);
    }
  }
  return items;
}

std::vector<ParsedName> parse_item(std::string_view item, const ReadValues& read_values) {
  const std::vector<std::string> parts = split(item, ':');
  std::vector<ParsedName> names{{parts.front(), {}}};
  for (auto part = parts.begin() + 1; part != parts.end(); ++part) {
    const std::vector<std::string> sides = split(*part, '=');
    if (sides.size() != 2 || sides[0].empty() || sides[1].empty()) {
      throw Error(fmt::format("in '{}', '{}' should have the form key=value", item, *part));
    }
    const std::string key = normalized(sides[0]);
    if (names.front().values.contains(key)) {
      throw Error(fmt::format("in '{}', '{}' is given twice", item, key));
    }
    const std::vector<std::string> values = each_value(key, sides[1], read_values);
    require_few_cases(static_cast<double>(names.size() * values.size()), item);
    std::vector<ParsedName> product;
    for (const ParsedName& parsed : names) {
      for (const std::string& value : values) product.emplace_back(parsed).values[key] = value;
    }
    names = std::move(product);
  }
  return names;
}

std::string to_string(const ParsedName& parsed) {
  std::string text = parsed.name;
  for (const auto& [key, value] : parsed.values) text += fmt::format(":{}={}", key, value);
  return text;
}

}  // namespace barrier_bench::internal
