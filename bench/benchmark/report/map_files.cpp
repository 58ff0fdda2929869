// A map as the core-to-core-latency tool writes it, and as JSON with all else.
#include "benchmark/report/map_files.hpp"

#include <fmt/format.h>

#include "benchmark/report/files.hpp"
#include "benchmark/report/json.hpp"

namespace barrier_bench::internal {
namespace {

/// Rounds to the one decimal that the CSV has, so that both files hold the same figures.
double rounded(double ns) { return std::round(10 * ns) / 10; }

std::string map_as_csv(const Results& results) {
  return matrix_as_csv(results.map.value().latencies.core_to_core);
}

Json lower_triangle(int size, const std::function<Json(int, int)>& cell) {
  Json rows = Json::array();
  for (int row = 0; row < size; ++row) {
    Json& cells = rows.emplace_back(Json::array());
    for (int column = 0; column < row; ++column) cells.push_back(cell(row, column));
  }
  return rows;
}

Json times_as_json(const PairTable& table) {
  return lower_triangle(table.size(), [&](int row, int column) {
    return table.has(row, column) ? Json(rounded(table.at(row, column))) : Json();
  });
}

Json spread_as_json(const Spread& ns) {
  return {{"min", rounded(ns.least)}, {"median", rounded(ns.median)}, {"max", rounded(ns.most)}};
}

std::string map_as_json(const Results& results) {
  const NodeMap& map = results.map.value();
  Json json = launch_as_json(results, 1);
  json["cpus"] = map.cpus;
  json["levels"] = Json::array();
  json["misfits"] = Json::array();
  for (const MapLevel& level : map.levels) {
    json["levels"].push_back({{"name", level.name},
                              {"groups", level.groups},
                              {"pairs", level.pairs},
                              {"measured", level.measured},
                              {"handover_ns", spread_as_json(level.core_to_core_ns)},
                              {"message_ns", spread_as_json(level.message_ns)}});
  }
  for (const OutlierPair& misfit : map.misfits) {
    json["misfits"].push_back({{"cpus", {misfit.one, misfit.other}},
                               {"level", map.levels[misfit.level].name},
                               {"ratio", misfit.ratio}});
  }
  json["handover_ns"] = times_as_json(map.latencies.core_to_core);
  json["message_ns"] = times_as_json(map.latencies.message);
  json["measured"] = lower_triangle(map.measured.size(), [&](int row, int column) {
    return Json(map.measured.has(row, column));
  });
  json["topology_xml"] = map.topology_xml;
  return dump({{"barrier_map", std::move(json)}}) + "\n";
}

const Register<Format> json_registration({".json", map_as_json, Content::map});
const Register<Format> csv_registration({".csv", map_as_csv, Content::map});

}  // namespace

std::string matrix_as_csv(const PairTable& table) {
  std::string text;
  for (int row = 0; row < table.size(); ++row) {
    for (int column = 0; column < table.size(); ++column) {
      if (column < row && table.has(row, column))
        text += fmt::format("{:.1f}", rounded(table.at(row, column)));
      text += column + 1 < table.size() ? ',' : '\n';
    }
  }
  return text;
}

}  // namespace barrier_bench::internal
