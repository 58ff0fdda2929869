#include "benchmark/report/json.hpp"

#include "benchmark/report/files.hpp"
#include "benchmark/report/google_rows.hpp"

namespace barrier_bench::internal {
namespace {

constexpr int format_version = 1;

Json median_as_json(const std::optional<Estimate>& estimate) {
  return estimate ? Json(estimate->median) : Json();
}

Json interval_as_json(const std::optional<Estimate>& estimate) {
  if (!estimate || !estimate->interval) return {};
  return {estimate->interval->low, estimate->interval->high};
}

void add_pattern_figures(Json& json, const CaseResult& result) {
  for (std::size_t index = 0; index < result.percentiles_ns.size(); ++index) {
    json[percentiles[index].key] = result.percentiles_ns[index];
  }
  const std::vector<Figure>& figures = result.planned->pattern.kind->figures;
  for (std::size_t index = 0; index < figures.size(); ++index) {
    const auto estimate = result.time_ns ? result.figures[index] : std::nullopt;
    const bool is_rank = estimate && figures[index].style == Figure::Style::member;
    json[figures[index].key] =
        is_rank ? Json(static_cast<int>(estimate->median)) : median_as_json(estimate);
    if (!figures[index].interval_key.empty())
      json[figures[index].interval_key] = interval_as_json(estimate);
  }
}

Json case_as_json(const CaseResult& result, const Plan& plan) {
  const Case& planned = *result.planned;
  const CaseLog& log = *result.log;
  Json json;
  json["name"] = planned.name;
  json["algorithm"] = planned.spec.algorithm->name;
  json["parameters"] = parameters_as_json(
      planned.spec.resolved(planned.spec.transport(), result.team_set->locality));
  json["transport"] = to_string(planned.spec.transport());
  json["ranks"] = result.team_set->team_size();
  json["teams"] = result.team_set->teams.size();
  json["placement"] = to_string(result.team_set->placement);
  json["cpus"] = result.team_set->cpus;
  json["pinned"] = result.team_set->pinned;
  json["oversubscribed"] = result.team_set->oversubscribed;
  json["wait"] = planned.wait_name();
  json["pattern"] = planned.pattern.kind->name;
  json["pattern_parameters"] = planned.pattern.values;
  if (log.delay_ns) json["pattern_parameters"][planned.pattern.kind->delay_key] = *log.delay_ns;
  json["status"] = to_string(log.status);
  if (log.status != Status::ok) json["reason"] = log.reason;
  if (!log.choice.chosen.empty()) {
    json["chosen"] = log.choice.chosen;
    json["tried"] = log.choice.tried;
    json["left_out"] = log.choice.left_out;
  }
  if (!log.runtime.empty()) json["runtime"] = log.runtime;
  json["same_as"] = result.same_as != nullptr ? Json(result.same_as->name) : Json();
  json["checks"] = Json::object();
  for (const auto& [check, finding] : log.checks)
    json["checks"][to_string(check)] = {{"result", finding.result_name()},
                                        {"detail", finding.detail}};
  json["checked_episodes"] = log.checked_episodes;
  json["samples"] = log.samples.size();
  json["preempted_samples"] = std::ranges::count_if(log.samples, &Sample::preempted);
  json["median_ns"] = median_as_json(result.time_ns);
  json["ci_ns"] = interval_as_json(result.time_ns);
  const auto if_timed = [&](auto value) { return result.time_ns ? Json(value) : Json(); };
  json["own_pauses_ns"] = if_timed(result.pauses.ns);
  json["own_pauses_margin_ns"] = if_timed(result.pauses.margin_ns);
  json["with_noise_ns"] = or_null(result.with_noise_ns);
  json["noise_share"] = or_null(result.noise->share());
  json["escapes_noise"] = if_timed(result.escapes_noise);
  json["predicted_ns"] = or_null(log.predicted_ns);
  json["cpu_share"] = or_null(result.cpu_share);
  json["handover_ns"] = or_null(result.core_to_core_ns);
  json["baseline"] = planned.baseline ? Json(plan.cases[*planned.baseline].name) : Json();
  json["speedup"] = median_as_json(result.speedup);
  json["speedup_ci"] = interval_as_json(result.speedup);
  add_pattern_figures(json, result);
  for (const AtLevel& level : result.levels) {
    json["levels"].push_back({{"handover_ns", level.core_to_core_ns},
                              {"rounds", level.rounds},
                              {"median_ns", level.median_ns},
                              {"speedup", or_null(level.speedup)}});
  }
  for (const PvarReading& reading : log.pvars) {
    json["pvars"][reading.name] = {{"kind", reading.is_change ? "change" : "value"},
                                   {"labelled_by", reading.labelled_by},
                                   {"labels", reading.labels},
                                   {"by_rank", reading.values}};
  }
  return json;
}

Json environment_as_json(const Environment& environment, const Plan& plan) {
  Json json;
  json["version"] = environment.version;
  json["command"] = environment.command;
  json["seed"] = plan.sampling.seed;
  json["rounds"] = plan.rounds;
  json["min_time_ns"] = plan.sampling.min_time_ns;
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
  if (!environment.imagined_topology.empty())
    json["imagined_topology"] = environment.imagined_topology;
  json["cache_line_bytes"] = environment.cache_line_bytes;
  json["boundaries"] = environment.boundaries;
  json["allowed_cpus"] = environment.given_cpus;
  json["cpu_quota"] = or_null(environment.cpu_quota);
  json["throttled_periods"] = environment.throttled_periods;
  json["kernel"] = environment.kernel;
  const KernelSettings& settings = environment.kernel_settings;
  json["kernel_options"] = or_null(settings.options);
  json["cpu_governor"] = or_null(settings.governor);
  json["cpu_boost"] = or_null(settings.boost);
  json["smt"] = or_null(settings.smt);
  json["transparent_huge_pages"] = or_null(settings.transparent_huge_pages);
  json["numa_balancing"] = or_null(settings.numa_balancing);
  json["clock_source"] = environment.clock_source;
  json["timer_cost_ns"] = environment.timer_cost_ns;
  return json;
}

Json noise_as_json(const SampleLog& log) {
  Json list = Json::array();
  for (std::size_t index = 0; index < log.team_sets.size(); ++index) {
    const TeamSet& team_set = log.plan.team_sets[index];
    const NoiseLog& noise = log.team_sets[index].noise;
    if (noise.probes.empty()) continue;
    const auto [member, own_share] = noise.noisiest_member();
    list.push_back(
        {{"ranks", team_set.team_size()},
         {"teams", team_set.teams.size()},
         {"placement", to_string(team_set.placement)},
         {"share", or_null(noise.share())},
         {"hold_ups_per_s", 1e9 * static_cast<double>(noise.hold_ups) / noise.total.whole_ns()},
         {"noisiest_cpu", team_set.cpus[member]},
         {"noisiest_cpu_share", own_share}});
  }
  return list;
}

Json findings_as_json(const LibraryFindings& findings) {
  Json json{{"control_variables", Json::object()},
            {"statements", Json::array()},
            {"messages", Json::array()},
            {"suggestions", Json::array()},
            {"verdict", findings.verdict}};
  for (const auto& [name, value] : findings.controls) json["control_variables"][name] = value;
  for (const Statement& statement : findings.statements) {
    json["statements"].push_back(
        {{"basis", statement.observed ? "observed" : "source"}, {"text", statement.text}});
  }
  for (const auto& [name, what_it_is, setting] : findings.suggestions) {
    json["suggestions"].push_back(
        {{"name", name}, {"variables", {{setting.environment_name, setting.environment_value}}}});
  }
  for (const ObservedMessages& observed : findings.observed) {
    json["messages"].push_back({{"case", observed.case_name},
                                {"matrix", observed.matrix},
                                {"matches", observed.matching_schedules}});
  }
  return json;
}

std::string results_as_json(const Results& results) {
  Json ours = launch_as_json(results, format_version);
  ours["cases"] = cases_as_json(results);
  if (results.findings) {
    ours["advice"] = results.findings->advice;
    ours["library"] = findings_as_json(*results.findings);
  }
  Json document = google_document(results);
  document["barrier_bench"] = std::move(ours);
  return dump(document, 1) + "\n";
}

const Register<Format> json_format({".json", results_as_json});

}  // namespace

Json identity_as_json(const LaunchIdentity& identity) {
  Json files = Json::array();
  for (const LoadedFile& file : identity.files) {
    Json json{
        {"role", file.role}, {"name", file.path.filename()}, {"path", file.path}, {"id", file.id}};
    if (!file.built.empty()) json.update({{"built", file.built}, {"headers", file.headers}});
    files.push_back(std::move(json));
  }
  return {{"files", files},
          {"options", identity.options},
          {"variables", identity.variables},
          {"machine", {{"cpu", identity.cpu}, {"topology", identity.topology}}}};
}

Json launch_as_json(const Results& results, int format) {
  Json launch{{"format", format},
              {"complete", results.complete},
              {"label", results.label},
              {"environment", environment_as_json(results.environment, results.log->plan)},
              {"identity", identity_as_json(results.environment.identity)},
              {"noise", noise_as_json(*results.log)},
              {"warnings", Json::array()}};
  for (const Warning& warning : results.warnings) {
    Json json{{"code", warning.code}, {"message", warning.message}};
    if (!warning.cases.empty()) json["cases"] = warning.cases;
    launch["warnings"].push_back(std::move(json));
  }
  return launch;
}

Json cases_as_json(const Results& results) {
  Json cases = Json::array();
  for (const CaseResult& result : results.cases) {
    cases.push_back(case_as_json(result, results.log->plan));
  }
  return cases;
}

}  // namespace barrier_bench::internal
