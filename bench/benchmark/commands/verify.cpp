// verify: check the barriers at length, and time nothing.
#include <fmt/format.h>

#include "benchmark/commands/experiment.hpp"
#include "benchmark/measure/checks.hpp"
#include "benchmark/report/table.hpp"
#include "benchmark/report/text.hpp"

namespace barrier_bench::internal {
namespace {

std::string verdicts(const Results& results) {
  std::string text;
  int passed = 0;
  int failed = 0;
  for (const CaseResult& result : results.cases) {
    const CaseLog& log = *result.log;
    passed += log.status == Status::ok ? 1 : 0;
    failed += log.status == Status::wrong || log.status == Status::hung ? 1 : 0;
    const std::string outcome =
        log.status == Status::ok ? fmt::format("{} episodes", log.checked_episodes) : log.reason;
    const std::string& name = result.planned->name;
    text += paragraph(fmt::format("{:<8} ", to_string(log.status)),
                      fmt::format("{}: {}", name.substr(0, name.rfind('/')), outcome));
  }
  return fmt::format("\n{}\n{}{} correct, {} wrong or hung, {} skipped.\n", text,
                     results.complete ? "" : "Cut short: ", passed, failed,
                     std::ssize(results.cases) - passed - failed);
}

int verify(Request& request, const Launch& launch) {
  request.axes.baseline.reset();
  request.sampling.rounds = 0;
  return run_experiment(
      request, launch,
      {.measure = [&](auto& context) { check_cases(context, thorough(request.episodes)); },
       .report = [](const Results& results) { return heading(results) + verdicts(results); }});
}

using enum OptionGroup;

const Register<Command> verify_command({
    .syntax = {"verify",
               "Check barriers at length, and time nothing",
               {selection, counting, placing, teaming, waiting, launching, checking, imagining},
               {"--algorithm", "--transport", "--ranks", "--wait", "--episodes", "--topology"},
               {"mpiexec -n 8 barrier-bench verify -a dissemination -t shm,mpi,rma"}},
    .on_all_ranks = verify,
});

}  // namespace
}  // namespace barrier_bench::internal
