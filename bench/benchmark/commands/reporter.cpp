#include "benchmark/commands/reporter.hpp"

#include <fmt/format.h>

#include "benchmark/launch/terminal.hpp"

namespace barrier_bench::internal {
namespace {

/// Prints an error for each wrong case, and returns whether there was any.
bool print_wrong_cases(const Results& results) {
  bool any = false;
  for (const CaseResult& result : results.cases) {
    if (result.log->status != Status::wrong) continue;
    print_error(fmt::format("{} is wrong: {}", result.planned->name, result.log->reason));
    any = true;
  }
  return any;
}

}  // namespace

Reporter::Reporter(const ResultFiles& files, ReportText text,
                   const std::vector<Warning>& early_warnings)
    : files_(files), text_(std::move(text)), printed_warnings_(early_warnings.size()) {
  for (const Warning& warning : early_warnings) print_warning(warning.code, warning.message);
}

void Reporter::save_partial_if_due(const std::function<Results()>& results) {
  if (!files_.wanted() || now_ns() < next_save_ns_) return;
  // The file grows with the run, so it is rewritten only as often as takes a twentieth of the time.
  const std::int64_t start = now_ns();
  try_to_save_partial(results());
  next_save_ns_ = start + 20 * (now_ns() - start);
}

int Reporter::report_finished(const Results& results) {
  // Saving comes first: a closed pipe, or a launcher out of patience, may end us as we print.
  const std::string not_saved = failure_of([&] { files_.save(results); });
  const bool printed = print(results);
  if (!not_saved.empty()) print_error(not_saved);
  if (print_wrong_cases(results)) return 1;
  return printed && not_saved.empty() ? 0 : 2;
}

void Reporter::report_cut_short(const Results& results, const std::string& why) {
  const bool saved = files_.wanted() && try_to_save_partial(results);
  print(results);
  print_wrong_cases(results);
  print_error(saved ? fmt::format("{}. What was finished is in {}", why, files_.partial_path())
                    : why);
}

bool Reporter::print(const Results& results) const {
  for (const Warning& warning : std::span(results.warnings).subspan(printed_warnings_))
    print_warning(warning.code, warning.message);
  const std::string failure = failure_of([&] { print_result(text_(results)); });
  if (!failure.empty()) print_error(failure);
  return failure.empty();
}

bool Reporter::try_to_save_partial(const Results& results) {
  const std::string failure = failure_of([&] { files_.save_partial(results); });
  if (failure.empty()) return true;
  if (!std::exchange(warned_of_saving_, true)) print_warning("not-saved", failure);
  return false;
}

}  // namespace barrier_bench::internal
