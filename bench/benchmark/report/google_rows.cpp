#include "benchmark/report/google_rows.hpp"

#include <benchmark/benchmark.h>

#include <sstream>

#include "benchmark/analysis/results.hpp"

// The library exports these four, but declares them only in a header that it does not install.
namespace benchmark {
// NOLINTBEGIN(readability-identifier-naming)
double StatisticsMean(const std::vector<double>& values);
double StatisticsMedian(const std::vector<double>& values);
double StatisticsStdDev(const std::vector<double>& values);
double StatisticsCV(const std::vector<double>& values);
// NOLINTEND(readability-identifier-naming)
}  // namespace benchmark

namespace barrier_bench::internal {
namespace {

using GoogleRun = benchmark::BenchmarkReporter::Run;

/// Readers of these rows need a time even where there is none, and take a zero for a great gain. No
/// barrier that ends takes 1,000 s.
constexpr double no_time_ns = 1e12;

/// A row that Google Benchmark adds to a case's repetitions, such as their median.
struct Aggregate {
  const char* name;
  double (*of)(const std::vector<double>&);
  /// A case without a time gets these too, or `compare.py -a` would not show it.
  bool is_typical_time;
  benchmark::StatisticUnit unit = benchmark::kTime;
};

/// The library divides by a mean of zero, and JSON has no word for the outcome.
double coefficient_of_variation(const std::vector<double>& values) {
  return benchmark::StatisticsMean(values) == 0 ? 0 : benchmark::StatisticsCV(values);
}

constexpr std::array<Aggregate, 4> aggregates{
    {{"mean", benchmark::StatisticsMean, true},
     {"median", benchmark::StatisticsMedian, true},
     {"stddev", benchmark::StatisticsStdDev, false},
     {"cv", coefficient_of_variation, false, benchmark::kPercentage}}};

/// The CPU time of a barrier in each round, as the mean over ranks. The CPU share is of a sample
/// with its noise, which `samples_ns` lacks.
std::vector<double> cpu_times_ns(const CaseResult& result) {
  std::vector<double> times_ns;
  times_ns.reserve(result.log->samples.size());
  for (const Sample& sample : result.log->samples)
    times_ns.push_back(
        std::min(sample.cpu_share * sample.with_noise_ns(), result.samples_ns[sample.round]));
  return times_ns;
}

/// Google Benchmark's record of the case at `index`, from its times per iteration.
GoogleRun run_of(std::size_t index, std::int64_t iterations, double real_ns, double cpu_ns) {
  GoogleRun run;
  run.repetitions = 1;  // The reporter reads it. google_document() writes the true count.
  run.family_index = static_cast<std::int64_t>(index);
  run.per_family_instance_index = 0;
  run.iterations = iterations;
  run.time_unit = benchmark::kNanosecond;
  run.real_accumulated_time = real_ns * static_cast<double>(iterations) / 1e9;
  run.cpu_accumulated_time = cpu_ns * static_cast<double>(iterations) / 1e9;
  return run;
}

/// A row for each sample, in the order of taking. A wrong barrier's samples are left out, since it
/// must never look fast.
std::vector<GoogleRun> sample_runs(const Results& results) {
  const SampleLog& log = *results.log;
  std::map<std::size_t, GoogleRun> by_position;
  for (std::size_t index = 0; index < log.cases.size(); ++index) {
    const CaseResult& result = results.cases[index];
    if (result.log->status == Status::wrong) continue;
    const std::vector<double>& core_to_core_ns =
        log.team_sets[result.planned->team_set].core_to_core_ns;
    const std::vector<double> cpu_ns = cpu_times_ns(result);
    for (const Sample& sample : result.log->samples) {
      GoogleRun& run = by_position[sample.position] =
          run_of(index, sample.episodes, result.samples_ns[sample.round], cpu_ns[sample.round]);
      run.repetition_index = sample.round;
      run.counters["with_noise_ns"] = sample.with_noise_ns();
      if (sample.round < std::ssize(core_to_core_ns))
        run.counters["handover_ns"] = core_to_core_ns[sample.round];
    }
  }
  std::vector<GoogleRun> runs;
  runs.reserve(by_position.size());
  for (auto& [position, run] : by_position) runs.push_back(std::move(run));
  return runs;
}

std::int64_t episodes_in(const CaseResult& result) {
  std::int64_t episodes = 0;
  for (const Sample& sample : result.log->samples) episodes += sample.episodes;
  return episodes;
}

/// One row for each case that was timed, which holds its median.
std::vector<GoogleRun> median_runs(const Results& results) {
  const SampleLog& log = *results.log;
  std::vector<GoogleRun> runs;
  for (std::size_t index = 0; index < log.cases.size(); ++index) {
    const CaseResult& result = results.cases[index];
    if (result.log->status != Status::ok || !result.time_ns) continue;
    GoogleRun& run = runs.emplace_back(run_of(index, episodes_in(result), result.time_ns->median,
                                              benchmark::StatisticsMedian(cpu_times_ns(result))));
    run.repetition_index = 0;
    const std::vector<double>& core_to_core_ns =
        log.team_sets[result.planned->team_set].core_to_core_ns;
    if (!core_to_core_ns.empty())
      run.counters["handover_ns"] = benchmark::StatisticsMedian(core_to_core_ns);
  }
  return runs;
}

void add_aggregates(std::vector<GoogleRun>& runs, std::size_t index, const CaseResult& result) {
  const bool has_failed = result.log->status != Status::ok;
  if (!has_failed && result.samples_ns.empty()) return;
  const std::vector<double> cpu_ns = cpu_times_ns(result);
  for (const Aggregate& aggregate : aggregates) {
    if (has_failed && !aggregate.is_typical_time) continue;
    const double real = has_failed ? no_time_ns : aggregate.of(result.samples_ns);
    const double cpu = has_failed ? no_time_ns : aggregate.of(cpu_ns);
    GoogleRun& run =
        runs.emplace_back(run_of(index, has_failed ? 1 : std::ssize(cpu_ns), real, cpu));
    run.run_type = GoogleRun::RT_Aggregate;
    run.aggregate_name = aggregate.name;
    run.aggregate_unit = aggregate.unit;
    if (aggregate.unit == benchmark::kPercentage)
      std::tie(run.real_accumulated_time, run.cpu_accumulated_time) = std::pair(real, cpu);
  }
}

/// The fields of a case without a time. They are written here, since Google Benchmark's versions
/// differ in them, and Debian's has no `skipped`.
Json fields_of_failure(const CaseLog& log) {
  if (log.status == Status::skipped) return {{"skipped", true}, {"skip_message", log.reason}};
  return {{"error_occurred", true},
          {"error_message", std::string(to_string(log.status)) + ": " + log.reason}};
}

/// What Google Benchmark's own reporter writes for `runs`.
Json reported(const std::vector<GoogleRun>& runs) {
  std::ostringstream text;
  benchmark::JSONReporter reporter;
  reporter.SetOutputStream(&text);
  benchmark::BenchmarkReporter::Context::executable_name = "barrier-bench";
  reporter.ReportContext({});
  reporter.ReportRuns(runs);
  reporter.Finalize();
  return Json::parse(text.str());
}

}  // namespace

Json google_document(const Results& results) {
  const Plan& plan = results.log->plan;
  // As in the library, a single repetition has no aggregates.
  const bool has_one_row = results.rows.has_one_row_per_case;
  const bool has_aggregates = plan.rounds > 1 && !has_one_row;
  const bool has_samples = !has_aggregates || !results.rows.has_only_aggregates;
  std::vector<GoogleRun> runs;
  if (has_samples) runs = has_one_row ? median_runs(results) : sample_runs(results);
  const std::size_t samples = runs.size();
  for (std::size_t index = 0; index < results.cases.size(); ++index) {
    const CaseResult& result = results.cases[index];
    if (has_samples && result.log->status != Status::ok) {
      runs.push_back(run_of(index, 1, no_time_ns, no_time_ns));
      runs.back().repetition_index = has_one_row ? 0 : std::ssize(result.samples_ns);
    }
    if (has_aggregates) add_aggregates(runs, index, result);
  }

  // Text comes last, since the reporter would not keep a user's bytes within UTF-8.
  Json document = reported(runs);
  for (std::size_t at = 0; at < runs.size(); ++at) {
    Json& row = document["benchmarks"][at];
    const CaseResult& result = results.cases[runs[at].family_index];
    row["name"] = result.planned->name + (runs[at].aggregate_name.empty() ? "" : "_") +
                  runs[at].aggregate_name;
    row["run_name"] = result.planned->name;
    row["repetitions"] = has_one_row ? 1 : plan.rounds;
    if (at >= samples && result.log->status != Status::ok)
      row.update(fields_of_failure(*result.log));
  }
  document["context"]["timed_by"] = std::string("barrier-bench's own loops, built ") +
                                    (results.environment.optimized ? "with" : "WITHOUT") +
                                    " optimization. Google Benchmark only writes these rows, so "
                                    "library_build_type touches no time";
  document["context"].update(results.rows.context);
  return document;
}

Json google_fields(const CaseResult& result) {
  Json fields = result.log->status == Status::ok ? Json::object() : fields_of_failure(*result.log);
  if (!result.time_ns) return fields;
  return {{"iterations", episodes_in(result)},
          {"real_time", result.time_ns->median},
          {"cpu_time", benchmark::StatisticsMedian(cpu_times_ns(result))},
          {"time_unit", "ns"}};
}

}  // namespace barrier_bench::internal
