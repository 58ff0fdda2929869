#include "report/json.hpp"

#include "report/formats.hpp"

namespace barrier_bench {
namespace {

constexpr int format_version = 1;

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

Json median(const std::optional<Estimate>& estimate) {
  return estimate ? Json(estimate->median) : Json();
}

Json interval(const std::optional<Estimate>& estimate) {
  if (!estimate || !estimate->interval) return {};
  return {estimate->interval->low, estimate->interval->high};
}

void add_pattern_figures(Json& json, const CaseResult& result) {
  if (const Histogram& calls = result.record->calls; result.time_ns && !calls.empty()) {
    json["p50_ns"] = calls.quantile(0.5);
    json["p90_ns"] = calls.quantile(0.9);
    json["p99_ns"] = calls.quantile(0.99);
    json["p999_ns"] = calls.quantile(0.999);
    json["max_ns"] = calls.maximum();
  }
  if (const auto& means = result.rank_means) {
    json["rank_min_ns"] = means->least_ns;
    json["rank_mean_ns"] = means->mean_ns;
    json["rank_max_ns"] = means->most_ns;
    json["slowest_rank"] = means->slowest_rank;
  }
  if (result.exit_spread_ns) json["exit_spread_ns"] = *result.exit_spread_ns;
  if (result.spec->pattern.kind == Pattern::Kind::work) {
    json["overhead_ns"] = median(result.overhead_ns);
    json["overhead_ci_ns"] = interval(result.overhead_ns);
  }
}

Json case_as_json(const CaseResult& result, const Plan& plan) {
  const Case& spec = *result.spec;
  const Record& record = *result.record;
  Json json;
  json["name"] = spec.name;
  json["algorithm"] = spec.choice.algorithm->name;
  json["parameters"] = parameters_as_json(spec.choice.resolved(spec.transport));
  json["transport"] = to_string(spec.transport);
  json["ranks"] = result.seating->ranks;
  json["placement"] = to_string(result.seating->placement);
  json["cpus"] = result.seating->cpus;
  json["oversubscribed"] = result.seating->oversubscribed;
  json["wait"] = spec.wait_name();
  json["pattern"] = spec.pattern.kind_name();
  json["pattern_parameters"] = spec.pattern.parameters();
  json["status"] = to_string(record.status);
  if (record.status != Status::ok) json["reason"] = record.reason;
  if (!record.chosen.empty()) json["chosen"] = record.chosen;
  json["checked_episodes"] = record.checked_episodes;
  json["samples"] = record.samples.size();
  json["preempted_samples"] = std::ranges::count_if(record.samples, &Sample::preempted);
  json["median_ns"] = median(result.time_ns);
  json["ci_ns"] = interval(result.time_ns);
  json["handover_ns"] = or_null(result.hand_over_ns);
  json["baseline"] = spec.baseline ? Json(plan.cases[*spec.baseline].name) : Json();
  json["speedup"] = median(result.speedup);
  json["speedup_ci"] = interval(result.speedup);
  add_pattern_figures(json, result);
  for (const AtLevel& level : result.levels) {
    json["levels"].push_back({{"handover_ns", level.hand_over_ns},
                              {"rounds", level.rounds},
                              {"median_ns", level.median_ns},
                              {"speedup", or_null(level.speedup)}});
  }
  for (const PvarReading& reading : record.pvars) {
    json["pvars"][reading.name] = {{"kind", reading.is_change ? "change" : "value"},
                                   {"labelled_by", reading.labelled_by},
                                   {"labels", reading.labels},
                                   {"by_rank", reading.values}};
  }
  return json;
}

Json environment_as_json(const Environment& environment) {
  Json json;
  json["version"] = environment.version;
  json["command"] = environment.command;
  json["seed"] = environment.seed;
  json["rounds"] = environment.rounds;
  json["min_time_ns"] = environment.min_time_ns;
  json["mpi_library"] = environment.mpi.name;
  json["mpi_version"] = environment.mpi.version;
  json["mpi_device"] = environment.mpi.device;
  json["mpi_version_text"] = environment.mpi.version_text;
  json["mpi_variables"] = environment.variables;
  json["launcher"] = environment.launcher;
  json["launched_ranks"] = environment.launched_ranks;
  json["nodes"] = environment.nodes;
  json["hosts"] = environment.hosts;
  json["compiler"] = environment.compiler;
  json["compiler_flags"] = environment.flags;
  json["cpu"] = environment.cpu;
  json["topology"] = environment.topology;
  json["allowed_cpus"] = environment.given_cpus;
  json["cpu_quota"] = or_null(environment.cpu_quota);
  json["throttled_periods"] = environment.throttled_periods;
  json["kernel"] = environment.kernel;
  json["clock_source"] = environment.clock_source;
  json["timer_cost_ns"] = environment.timer_cost_ns;
  return json;
}

Json findings_as_json(const Findings& findings) {
  Json json{{"control_variables", Json::object()},
            {"statements", Json::array()},
            {"messages", Json::array()},
            {"verdict", findings.verdict}};
  for (const auto& [name, value] : findings.controls) json["control_variables"][name] = value;
  for (const Statement& statement : findings.statements) {
    json["statements"].push_back(
        {{"basis", statement.observed ? "observed" : "source"}, {"text", statement.text}});
  }
  for (const ObservedMessages& observed : findings.observed) {
    json["messages"].push_back({{"case", observed.case_name},
                                {"matrix", observed.matrix},
                                {"matches", observed.matching_schedules}});
  }
  return json;
}

/// Google Benchmark's document. compare.py matches rows by name, so a row has its case's and no
/// more.
Json samples_as_json(const Logbook& logbook) {
  Json document = Json::parse(logbook.rows.json());
  for (Json& row : document["benchmarks"]) {
    const Case& spec = logbook.plan.cases[row["family_index"].get<std::size_t>()];
    const std::vector<double>& hand_over_ns = logbook.hand_over_ns[spec.seating];
    const auto round = row["repetition_index"].get<std::size_t>();
    row["name"] = row["run_name"] = spec.name;
    if (round < hand_over_ns.size()) row["handover_ns"] = hand_over_ns[round];
  }
  return document;
}

}  // namespace

Json cases_as_json(const Results& results) {
  Json cases = Json::array();
  for (const CaseResult& result : results.cases) {
    cases.push_back(case_as_json(result, results.logbook->plan));
  }
  return cases;
}

std::string results_as_json(const Results& results) {
  Json ours{{"format", format_version},  {"complete", results.complete},
            {"label", results.label},    {"environment", environment_as_json(results.environment)},
            {"warnings", Json::array()}, {"cases", cases_as_json(results)}};
  for (const Warning& warning : results.warnings) {
    Json json{{"code", warning.code}, {"message", warning.message}};
    if (!warning.cases.empty()) json["cases"] = warning.cases;
    ours["warnings"].push_back(std::move(json));
  }
  if (results.findings) {
    ours["advice"] = results.findings->advice;
    ours["library"] = findings_as_json(*results.findings);
  }
  Json document = samples_as_json(*results.logbook);
  document["barrier_bench"] = std::move(ours);
  return dump(document, 1) + "\n";
}

}  // namespace barrier_bench
