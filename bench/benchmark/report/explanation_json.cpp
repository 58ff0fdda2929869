#include <utility>

#include "benchmark/report/explanation.hpp"
#include "benchmark/report/json.hpp"

namespace barrier_bench::internal {
namespace {

/// On a critical path, each transfer also gets the time that it adds to the path.
Json transfers_as_json(const std::vector<Transfer>& all, const Locality& locality, bool is_path) {
  Json list = Json::array();
  double before_ns = 0;
  for (const Transfer& each : all) {
    Json& json = list.emplace_back(
        Json{{"from", each.sender},
             {"to", each.receiver},
             {"level", locality[common_level(locality, each.sender, each.receiver)].name},
             {"sent_ns", each.sent_ns},
             {"received_ns", each.received_ns}});
    if (is_path) json["cost_ns"] = each.received_ns - std::exchange(before_ns, each.received_ns);
  }
  return list;
}

void add_predictions(Json& json, const Explanation& explanation, const Scene& scene) {
  json["latencies"] = scene.latencies;
  json["topology"] = scene.machine;
  json["cpu"] = or_null(scene.processor);
  json["boundaries"] = scene.boundaries;
  if (explanation.spec.algorithm->baseline) json["library"] = scene.library;
  json["bound_ns"] = or_null(scene.bound_ns);
  for (const char* const key : {"predicted_ns", "critical_path", "timeline"})
    json[key] = {{"shm", nullptr}, {"mpi", nullptr}};
  for (const auto& [transport, forecast] : explanation.forecasts) {
    const std::string over(to_string(transport));
    json["predicted_ns"][over] = forecast.ns;
    json["critical_path"][over] = transfers_as_json(forecast.critical_path, scene.locality, true);
    if (forecast.timeline)
      json["timeline"][over] = transfers_as_json(*forecast.timeline, scene.locality, false);
  }
  json["unvalidated"] = scene.size() > 2 ? Json::array({"shm"}) : Json::array();
  for (const Level& level : scene.locality)
    json["levels"].push_back({{"name", level.name}, {"leaders", level.leader}});
}

Json explanation_as_json(const Explanation& explanation, const Scene& scene) {
  const AlgorithmSpec& spec = explanation.spec;
  const std::optional<Costs>& costs = explanation.costs;
  Json json;
  json["algorithm"] = explanation.asked().algorithm->name;
  json["name"] = explanation.asked().name();
  if (explanation.chooser) json["chosen"] = spec.name();
  json["parameters"] = parameters_as_json(spec.resolved(Transport::shm, scene.locality));
  json["ranks"] = scene.cpus.size();
  json["placement"] = to_string(scene.placement);
  json["proved"] = costs || explanation.wrong ? Json(costs.has_value()) : Json();
  if (!costs) json["reason"] = explanation.remark;
  json["depth"] = costs ? Json(explanation.depth) : Json();
  json["signals"] = costs ? Json(costs->signals) : Json();
  json["writes"] = costs ? Json(costs->writes) : Json();
  json["cpus"] = scene.cpus;
  json["cache_line_bytes"] = cache_line_bytes(scene.locality);

  Json& by_level = json["signals_by_level"] = costs ? Json::object() : Json();
  for (std::size_t level = 0; costs && level < scene.locality.size(); ++level) {
    const std::string& name = scene.locality[level].name;
    const std::size_t signals = costs->signals_by_level[level];
    if (signals > 0) by_level[name] = by_level.value(name, std::size_t{0}) + signals;
  }
  if (!scene.latencies.empty()) add_predictions(json, explanation, scene);
  Json& schedule = json["schedule"];
  for (const Schedule& steps : explanation.schedule) {
    Json list = Json::array();
    for (const Step& step : steps) list.push_back({{"signal", step.signal}, {"await", step.await}});
    schedule.push_back(std::move(list));
  }
  return json;
}

}  // namespace

std::string explanations_as_json(const std::vector<Scene>& scenes) {
  std::string text;
  for (const Scene& scene : scenes) {
    for (const Explanation& explanation : scene.explanations) {
      text += (text.empty() ? "[" : ",\n ") + dump(explanation_as_json(explanation, scene));
    }
  }
  return text + "]\n";
}

}  // namespace barrier_bench::internal
