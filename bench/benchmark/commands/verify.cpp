// verify: check the barriers at length, and time nothing.
#include <fmt/format.h>

#include "benchmark/commands/experiment.hpp"
#include "benchmark/measure/checks.hpp"
#include "benchmark/measure/word_checks.hpp"
#include "benchmark/report/table.hpp"
#include "benchmark/report/text.hpp"

namespace barrier_bench::internal {
namespace {

/// Lists the checks that each verdict needs as not checked, so that one which is never reached
/// shows.
void list_checks_that_apply(SampleLog& log) {
  const Finding unreached{Finding::Result::not_checked, "it was not reached"};
  for (std::size_t index = 0; index < log.cases.size(); ++index) {
    std::map<Check, Finding>& checks = log.cases[index].checks;
    checks.emplace(Check::processes, unreached);
    if (!is_on_words(log.plan.cases[index])) continue;
    checks.emplace(Check::ordering, unreached);
    checks.emplace(Check::wrap_around, unreached);
  }
}

bool has_passed_all(const CaseLog& log) {
  return std::ranges::all_of(
      log.checks, [](const auto& check) { return check.second.result == Finding::Result::passed; });
}

/// One case's status, and below it a line for each check that did not fail.
std::string verdict_on(const CaseResult& result) {
  const CaseLog& log = *result.log;
  const std::string& name = result.planned->name;
  const std::string outcome =
      log.status == Status::ok ? fmt::format("{} episodes", log.checked_episodes) : log.reason;
  std::string text = paragraph(fmt::format("{:<8} ", to_string(log.status)),
                               fmt::format("{}: {}", name.substr(0, name.rfind('/')), outcome));
  for (const auto& [check, finding] : log.checks) {
    if (log.status == Status::skipped || finding.result == Finding::Result::failed) continue;
    text += paragraph(fmt::format("{:11}{:<12} ", "", to_string(check)),
                      fmt::format("{}: {}", finding.result_name(), finding.detail));
  }
  return text;
}

/// The whole text that `verify` prints: each case's verdict, and then their totals.
std::string verdicts(const Results& results) {
  std::string text;
  std::map<Status, int> counts;
  int partly = 0;
  for (const CaseResult& result : results.cases) {
    const CaseLog& log = *result.log;
    ++(log.status == Status::ok && !has_passed_all(log) ? partly : counts[log.status]);
    text += verdict_on(result);
  }
  return fmt::format(
      "\n{}\n{}{} correct, {} wrong or hung, {} skipped{}.\n", text,
      results.complete ? "" : "Cut short: ", counts[Status::ok],
      counts[Status::wrong] + counts[Status::hung], counts[Status::skipped],
      partly > 0 ? fmt::format(", {} without a fault but not fully checked", partly) : "");
}

int verify(Request& request, const Launch& launch) {
  request.axes.baseline.reset();
  request.sampling.rounds = 0;
  request.sampling.checks_every_wait = request.axes.waits == std::vector<std::optional<Wait>>(1);
  const auto text = [](const Results& results) { return heading(results) + verdicts(results); };
  const auto budget = [&](const Case& each) { return thorough(each, request.episodes); };
  return run_experiment(plan_launch(request, launch), text, [&](Experiment& experiment) {
    Director& director = experiment.director();
    list_checks_that_apply(director.log);
    // The model checker comes first, since it names lines, and no barrier can hang it.
    check_ordering(director);
    check_cases(director, budget);
    check_wrap_around(director);
    return experiment.report(experiment.analyse());
  });
}

using enum OptionGroup;

const Register<Command> verify_command({
    .syntax = {"verify",
               "Check barriers at length, and time nothing",
               {selection, counting, placing, teaming, waiting, launching, checking, imagining},
               {"--algorithm", "--transport", "--ranks", "--wait", "--episodes", "--topology"},
               {"mpiexec -n 2 barrier-bench verify --plugin mine.cpp -a mine",
                "mpiexec -n 8 barrier-bench verify -a dissemination -t shm,mpi,rma"}},
    .on_all_ranks = verify,
});

}  // namespace
}  // namespace barrier_bench::internal
