#include "benchmark/cli/topology_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "barrier_bench/error.hpp"
#include "runtime/limits.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

Topology from_file(const std::string& path) {
  // hwloc's own parser takes XML only as hwloc writes it, without blank lines or other indentation.
  std::string xml;
  for (const std::string& line : split(read_text_file(path, 64), '\n'))
    xml += line.empty() ? "" : line + '\n';
  if (xml.find("</topology>") == std::string::npos) {
    throw Error(
        "it is cut short, or is not hwloc's XML in UTF-8; write one with `lstopo FILE.xml`");
  }
  return Topology::from_xml(xml);
}

/// Counts the CPUs of a description before hwloc gets it, which would spend hours on "pack:999
/// core:999 pu:999".
Topology from_description(const std::string& description) {
  std::string bare;
  int nesting = 0;
  for (const char letter : description) {
    nesting += letter == '(' || letter == '[' ? 1 : 0;
    bare += nesting > 0 || letter == '\t' || letter == '\n' ? ' ' : letter;
    nesting -= letter == ')' || letter == ']' ? 1 : 0;
  }
  double cpus = 1;
  // As for hwloc, a count ends where its digits do, with or without a space.
  for (char* rest = bare.data(); *rest != '\0';) {
    if (*rest == ':' || *rest == ' ' || std::isdigit(static_cast<unsigned char>(*rest)) != 0) {
      rest += *rest == ':' ? 1 : 0;
      char* const first = rest;
      cpus *= std::max(1.0, static_cast<double>(std::strtoull(first, &rest, 0)));
      if (rest == first && *rest == ' ') ++rest;
    } else {
      rest += std::strcspn(rest, ":");
    }
  }
  if (cpus > most_ranks)
    throw Error(fmt::format("it has more than the limit of {} CPUs", most_ranks));
  return Topology::from_synthetic(description);
}

}  // namespace

Topology load_topology(const std::string& source) {
  try {
    std::error_code unreadable;
    const bool is_file = std::filesystem::exists(source, unreadable) || source.ends_with(".xml") ||
                         source.find('/') != std::string::npos;
    return is_file ? from_file(source) : from_description(source);
  } catch (const std::exception& error) {
    throw Error(fmt::format("cannot use the topology '{}': {}", source, error.what()));
  }
}

}  // namespace barrier_bench::internal
