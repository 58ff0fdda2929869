#include "runtime/tuning/tuning_file.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "runtime/catalogue/catalogue.hpp"
#include "runtime/limits.hpp"
#include "support/files.hpp"
#include "support/registry.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

constexpr int tuning_format = 1;

/// How many groups the team has at the level of this name, such as how many sockets.
std::optional<int> groups_at(const Locality& locality, const char* name) {
  const auto level = std::ranges::find(locality, name, &Level::name);
  return level == locality.end() ? std::nullopt : std::optional(count_different(level->leader));
}

/// How unlike two teams are, in doublings of their counts.
double distance(const TuningKey& one, const TuningKey& other) {
  double sum =
      (one.wait != other.wait ? 0.1 : 0) + (one.oversubscribed != other.oversubscribed ? 4 : 0);
  for (const auto count :
       {&TuningKey::ranks, &TuningKey::cores, &TuningKey::l3s, &TuningKey::packages})
    sum += std::abs(std::log2(static_cast<double>(one.*count) / other.*count));
  return sum;
}

TuningEntry entry_from(const nlohmann::json& json) {
  const auto count = [&](const char* key) {
    const double value = json.at(key);
    if (value >= 1 && value <= most_ranks) return static_cast<int>(value);
    throw Error(fmt::format("an entry has {} {}, and not 1 to {}", value, key, most_ranks));
  };
  const bool naps =
      index_of_name("wait", json.at("wait").get<std::string>(), {"adaptive", "nap"}) == 1;
  return {{count("ranks"), count("cores"), count("l3s"), count("packages"),
           json.at("oversubscribed"), naps ? Wait::nap : Wait::adaptive},
          json.at("barrier"),
          json.at("placement"),
          json.at("ns"),
          json.at("late_ns"),
          json.at("library_ns"),
          json.at("library_late_ns")};
}

/// The tuning file as this process finds it. It is read once, so that it cannot change.
struct OwnFile {
  std::string path;
  std::shared_ptr<const TuningFile> file{};
  std::string fault{};
  double digest = 0;
};

const OwnFile& own_file() {
  static const OwnFile& own = never_destroyed([] {
    const char* const path = std::getenv("BARRIER_BENCH_TUNING");
    OwnFile read{path == nullptr ? "" : path};
    if (read.path.empty()) return read;
    read.fault =
        failure_of([&] { read.file = std::make_shared<TuningFile>(TuningFile::read(read.path)); });
    const std::string content = read.file ? read.file->as_json() : "";
    read.digest = static_cast<double>(std::hash<std::string>()(content) >> 12U | 1U);
    return read;
  }());
  return own;
}

}  // namespace

TuningKey TuningKey::of(const Seating& team, Wait wait) {
  const int packages = groups_at(team.locality, "Package").value_or(1);
  return {team.size(),
          groups_at(team.locality, "Core").value_or(team.size()),
          groups_at(team.locality, "L3").value_or(packages),
          packages,
          team.oversubscribed,
          wait};
}

NodeKind NodeKind::here() {
  const Topology machine = Topology::of_whole_machine();
  std::string version(MPI_MAX_LIBRARY_VERSION_STRING + 1, '\0');
  int length = 0;
  PMPI_Get_library_version(version.data(), &length);
  // What follows tells how and when it was built.
  version.resize(version.find_first_of(std::string_view(",\n\0", 3)));
  std::ranges::replace(version, '\t', ' ');
  return {machine.processor().value_or("unknown processor"), machine.summary(), version};
}

TuningFile TuningFile::read(const std::string& path) {
  try {
    // Copying or printing a value recurses, and a program's stack may be small.
    const auto refuse_depth = [](int depth, auto /*event*/, auto& /*value*/) {
      if (depth > 16) throw Error("it is damaged: it is nested far too deep");
      return true;
    };
    const auto document = nlohmann::json::parse(read_text_file(path, 4), refuse_depth);
    if (!document.contains("barrier_tuning"))
      throw Error("it has no 'barrier_tuning' key; `barrier-bench tune` writes one");
    const nlohmann::json& json = document["barrier_tuning"];
    if (json.at("format") != tuning_format) {
      throw Error(fmt::format("it has format {:.20}, and this version reads {}",
                              json["format"].dump(), tuning_format));
    }
    TuningFile file{path, {json.at("cpu"), json.at("topology"), json.at("library")}};
    for (const nlohmann::json& entry : json.at("entries"))
      file.entries.push_back(entry_from(entry));
    return file;
  } catch (const nlohmann::json::exception& error) {
    throw Error(fmt::format("it is damaged: {:.200}", error.what()));
  }
}

void TuningFile::require_for(const NodeKind& node) const {
  for (const auto& [part, what] : {std::pair{&NodeKind::cpu, "processor"},
                                   {&NodeKind::topology, "topology"},
                                   {&NodeKind::library, "MPI library"}}) {
    // Files of version 0.2 have no name for any Arm processor.
    const bool is_unnamed_arm =
        kind.*part == "unknown processor" && node.cpu.starts_with(arm_prefix);
    if (kind.*part == node.*part || is_unnamed_arm) continue;
    throw Error(
        fmt::format("it is for another {}: '{:.100}', and not '{}'", what, kind.*part, node.*part));
  }
}

std::string TuningEntry::fault() const {
  const std::string failure = failure_of([&] {
    const AlgorithmSpec spec = Catalogue().parse_one(barrier);
    const bool is_mpi_barrier = spec.algorithm->name == "mpi-barrier";
    if (!is_mpi_barrier &&
        (spec.transport() != Transport::shm || spec.algorithm->baseline || spec.algorithm->prepare))
      throw Error("it is not one that `tuned` runs");
  });
  if (failure.empty()) return {};
  return fmt::format("its winner for {}, '{:.100}', cannot be used: {:.300}",
                     counted(key.ranks, "rank"), barrier, split(failure, '\n').front());
}

std::string TuningFile::as_json() const {
  nlohmann::ordered_json json{{"format", tuning_format},
                              {"cpu", kind.cpu},
                              {"topology", kind.topology},
                              {"library", kind.library},
                              {"entries", nlohmann::json::array()}};
  const auto rounded = [](double ns) { return std::round(10 * ns) / 10; };
  for (const TuningEntry& entry : entries) {
    const auto [ranks, cores, l3s, packages, oversubscribed, wait] = entry.key;
    json["entries"].push_back({{"ranks", ranks},
                               {"cores", cores},
                               {"l3s", l3s},
                               {"packages", packages},
                               {"oversubscribed", oversubscribed},
                               {"wait", wait == Wait::nap ? "nap" : "adaptive"},
                               {"barrier", entry.barrier},
                               {"placement", entry.placement},
                               {"ns", rounded(entry.ns)},
                               {"late_ns", rounded(entry.late_ns)},
                               {"library_ns", rounded(entry.library_ns)},
                               {"library_late_ns", rounded(entry.library_late_ns)}});
  }
  return nlohmann::ordered_json{{"barrier_tuning", json}}.dump(
             1, ' ', false, nlohmann::json::error_handler_t::replace) +
         "\n";
}

std::vector<std::string> TuningFile::barriers_for(const TuningKey& key) const {
  std::multimap<double, std::string> by_distance;
  for (const TuningEntry& entry : entries) {
    // The best for two ranks is among the worst for a hundred.
    const auto [fewer, more] = std::minmax(entry.key.ranks, key.ranks);
    if (more <= 2 * fewer) by_distance.emplace(distance(entry.key, key), entry.barrier);
  }
  std::vector<std::string> names;
  for (const auto& [ignored, name] : by_distance) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

std::shared_ptr<const TuningFile> agree_on_tuning_file(
    const Communicators& ranks, const std::function<void(const std::string&)>& warn) {
  const OwnFile& own = own_file();
  std::array extremes{own.digest, -own.digest};
  combine(ranks.all(), extremes);
  if (extremes[0] == 0) return nullptr;

  std::string fault = own.fault;
  if (own.file && extremes[0] != -extremes[1]) fault = "not all ranks have the same file";
  if (own.file && fault.empty() && rank_in(ranks.node()) == 0) {
    fault = failure_of([&] {
      static const NodeKind& here = never_destroyed(NodeKind::here());
      own.file->require_for(here);
    });
  }
  const auto first = first_remark(
      ranks.all(),
      fault.empty() ? "" : fmt::format("cannot use the tuning file '{}': {}", own.path, fault));
  if (first) {
    if (ranks.rank() == 0) warn(first->text + ". `tuned` starts on its first choice");
    return nullptr;
  }
  for (const TuningEntry& entry : own.file->entries) {
    if (ranks.rank() > 0 || (fault = entry.fault()).empty()) continue;
    warn(fmt::format("in the tuning file '{}', {}. That entry is passed over", own.path, fault));
    break;
  }
  return own.file;
}

}  // namespace barrier_bench::internal
