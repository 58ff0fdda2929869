// verify: check the barriers at length, and time nothing.
#include <fmt/format.h>

#include "commands.hpp"
#include "experiment.hpp"
#include "measure/checks.hpp"
#include "report/table.hpp"
#include "report/terminal.hpp"

namespace barrier_bench {
namespace {

std::string verdicts(const Results& results) {
  std::string text;
  int passed = 0;
  int failed = 0;
  for (const CaseResult& result : results.cases) {
    const Record& record = *result.record;
    passed += record.status == Status::ok ? 1 : 0;
    failed += record.status == Status::wrong || record.status == Status::hung ? 1 : 0;
    const std::string outcome = record.status == Status::ok
                                    ? fmt::format("{} episodes", record.checked_episodes)
                                    : record.reason;
    const std::string& name = result.spec->name;
    text += paragraph(fmt::format("{:<8} ", to_string(record.status)),
                      fmt::format("{}: {}", name.substr(0, name.rfind('/')), outcome));
  }
  return fmt::format("\n{}\n{}{} correct, {} wrong or hung, {} skipped.\n", text,
                     results.complete ? "" : "Cut short: ", passed, failed,
                     std::ssize(results.cases) - passed - failed);
}

}  // namespace

int verify_command(const Options& given, Catalogue catalogue) {
  Options options = given;
  options.baseline.reset();
  options.rounds = 0;
  const Library library(catalogue);
  return conduct(
      options, catalogue, library,
      {.direct = [&](Director& director) { check_cases(director, thorough(options.episodes)); },
       .report = [](const Results& results) { return heading(results) + verdicts(results); }});
}

}  // namespace barrier_bench
