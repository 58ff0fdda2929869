#include "measure/google_benchmark.hpp"

#include <benchmark/benchmark.h>

#include <sstream>

namespace barrier_bench {

class BenchmarkRows::Collector final : public benchmark::BenchmarkReporter {
 public:
  explicit Collector(int rounds) : rounds_(rounds) {}

  void expect(std::optional<std::size_t> case_index, int round) {
    case_index_ = case_index;
    round_ = round;
  }

  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    if (!case_index_) return;
    for (Run run : runs) {
      run.family_index = static_cast<std::int64_t>(*case_index_);
      run.repetition_index = round_;
      run.repetitions = rounds_;
      // Rank 0's CPU time includes directing the others.
      run.cpu_accumulated_time = run.real_accumulated_time;
      runs_.push_back(std::move(run));
    }
  }

  [[nodiscard]] std::string json() const {
    std::ostringstream text;
    benchmark::JSONReporter reporter;
    reporter.SetOutputStream(&text);
    Context::executable_name = "barrier-bench";
    reporter.ReportContext(Context());
    reporter.ReportRuns(runs_);
    reporter.Finalize();
    return text.str();
  }

 private:
  int rounds_;
  std::optional<std::size_t> case_index_;
  int round_ = 0;
  std::vector<Run> runs_;
};

BenchmarkRows::BenchmarkRows(int rounds) : collector_(std::make_unique<Collector>(rounds)) {}

BenchmarkRows::~BenchmarkRows() = default;

void BenchmarkRows::run_round(int round, const std::vector<Benchmark>& benchmarks) {
  if (benchmarks.empty()) return;
  for (const Benchmark& each : benchmarks) {
    const auto body = [&](benchmark::State& state) {
      collector_->expect(each.case_index, round);
      const Batch batch = each.sample();
      while (state.KeepRunningBatch(batch.iterations)) {
        state.SetIterationTime(batch.ns_per_iteration * static_cast<double>(batch.iterations) /
                               1e9);
      }
    };
    benchmark::RegisterBenchmark("sample", body)
        ->Iterations(1)
        ->Repetitions(1)
        ->UseManualTime()
        ->Unit(benchmark::kNanosecond);
  }
  benchmark::RunSpecifiedBenchmarks(collector_.get(), ".");
  benchmark::ClearRegisteredBenchmarks();
}

std::string BenchmarkRows::json() const { return collector_->json(); }

}  // namespace barrier_bench
