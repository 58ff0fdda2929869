// What an algorithm knows of the rank that it is working out.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

namespace barrier_bench {

using Value = std::variant<int, std::string>;

/// A setting that users give as `algorithm:name=value`. With an integer default it takes
/// `minimum` to `maximum`; with a text default it takes one of `choices`. A schedule's text without
/// choices is free, in lower case: the schedule refuses a bad one by throwing, at any size.
struct Parameter {
  std::string name{};
  std::string summary{};
  Value default_value{};
  int minimum = 0;
  int maximum = 0;
  std::vector<std::string> choices{};
};

/// What a plug-in was compiled against. One that does not match the library is refused.
struct PluginInterface {
  /// The number in the library's soname. Both rise when these headers stop fitting older binaries.
  int version = 2;
  /// This size differs between C++ libraries, and in their debug modes.
  int parameter_bytes = sizeof(Parameter);
};

using Parameters = std::map<std::string, Value>;

/// One level of the machine, such as "L3" or "Package".
struct Level {
  std::string name{};
  /// For each rank, the lowest rank that shares this level's object with it.
  std::vector<int> leader{};
  /// The longest cache line of the ranks' machine.
  int cache_line_bytes = 64;
};

/// The levels from the innermost outwards. Groups nest, and the last level holds all ranks.
using Locality = std::vector<Level>;

struct Participant {
  int rank;
  int size;
  const Locality& locality;
  const Parameters& parameters;

  /// The value of a declared parameter. Both functions throw Error for any other name.
  [[nodiscard]] int integer(const std::string& name) const;
  [[nodiscard]] const std::string& text(const std::string& name) const;
};

}  // namespace barrier_bench
