#include "measure/pattern.hpp"

#include "runtime/spelling.hpp"
#include "runtime/text.hpp"
#include "values.hpp"

namespace barrier_bench {
namespace {

struct Declaration {
  std::string name;
  std::string duration_key{};
  std::int64_t default_ns = 0;
  bool takes_bytes = false;
};

/// In the order of Pattern::Kind.
const std::vector<Declaration>& declarations() {
  static const std::vector<Declaration> all{{"back-to-back"},
                                            {"per-call"},
                                            {"late", "delay", 5000},
                                            {"random", "spread", 5000},
                                            {"work", "time", 1000, true}};
  return all;
}

Pattern read_pattern(Spelling spelling) {
  constexpr std::int64_t most_bytes = std::int64_t{1} << 30;
  const std::size_t kind = index_of_name("pattern", spelling.name, names_of(declarations()));
  const Declaration& declared = declarations()[kind];
  std::vector<std::string> keys;
  if (!declared.duration_key.empty()) keys.push_back(declared.duration_key);
  if (declared.takes_bytes) keys.emplace_back("bytes");

  Pattern pattern{static_cast<Pattern::Kind>(kind), declared.default_ns, 0, {}};
  for (auto& [key, text] : spelling.values) {
    const std::string what = key + " of " + declared.name;
    if (index_of_name(declared.name + " parameter", key, keys) == 0) {
      pattern.duration_ns = parse_duration(what, text);
      text = format_duration(pattern.duration_ns);
    } else {
      pattern.bytes = parse_integer(what, text, 0, most_bytes);
      text = std::to_string(pattern.bytes);
    }
  }
  spelling.name = declared.name;
  pattern.name = to_string(spelling);
  return pattern;
}

}  // namespace

std::string_view Pattern::kind_name() const {
  return declarations()[static_cast<std::size_t>(kind)].name;
}

std::map<std::string, std::int64_t> Pattern::parameters() const {
  const Declaration& declared = declarations()[static_cast<std::size_t>(kind)];
  std::map<std::string, std::int64_t> values;
  if (!declared.duration_key.empty()) values[declared.duration_key + "_ns"] = duration_ns;
  if (declared.takes_bytes) values["bytes"] = bytes;
  return values;
}

std::vector<Pattern> parse_patterns(std::string_view list) {
  std::vector<Pattern> patterns;
  for (const Spelling& spelling : parse_spellings(list)) patterns.push_back(read_pattern(spelling));
  return patterns;
}

}  // namespace barrier_bench
