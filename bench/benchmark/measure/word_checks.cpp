#include "benchmark/measure/word_checks.hpp"

#include <fmt/format.h>

#include "benchmark/measure/checks.hpp"
#include "benchmark/plugins/source.hpp"
#include "checker/wrap_starts.hpp"
#include "support/files.hpp"
#include "support/subprocess.hpp"

namespace barrier_bench::internal {
namespace {

/// Runs a helper program, and returns its finding. Throws Error if the check could not be run.
Finding ask_helper(const std::filesystem::path& helper, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), helper);
  const ProgramEnd ended = run_program(arguments, std::chrono::minutes(5));
  const std::string line = ended.output.substr(ended.output.rfind('\n') + 1);
  const std::size_t colon = line.find(':');
  const auto* const name = std::ranges::find(Finding::result_names, line.substr(0, colon));
  if (ended.status != 0 || name == Finding::result_names.end())
    throw Error(fmt::format("{} failed: {:.200}", helper.filename().string(), trim(ended.output)));
  const Finding finding{static_cast<Finding::Result>(name - Finding::result_names.begin()),
                        line.substr(colon + 1)};
  if (finding.result == Finding::Result::not_checked) throw Error(finding.detail);
  return finding;
}

/// The model checker sees no instruction that is written in assembly.
bool has_fences_in_assembly(const BuiltSource& built) {
  std::string code;
  for (const std::filesystem::path& input : built.inputs) {
    if (input.parent_path() == headers_folder() / "barrier_bench") continue;
    for (const std::string& line : split(bytes_of(input), '\n'))
      code += line.substr(0, line.find("//")) + ' ';
  }
  return std::ranges::any_of(split(code, ';'), [](const std::string& statement) {
    const auto has_any = [&](std::initializer_list<const char*> words) {
      return std::ranges::any_of(
          words, [&](auto* word) { return statement.find(word) != statement.npos; });
    };
    return has_any({"_mfence", "_sfence", "_lfence"}) ||
           (has_any({"asm"}) &&
            has_any({"fence", "lock", "xchg", "dmb", "dsb", "sync", "ldar", "stlr"}));
  });
}

/// The model checker's finding on a barrier. Throws an Error that says why, if there can be none.
Finding ordering_of(const AlgorithmSpec& spec) {
  const Algorithm& algorithm = *spec.algorithm;
  const std::filesystem::path helper = helper_program("barrier-bench-ordering");
  if (algorithm.bytes) throw Error("the model checker cannot follow structures of its own");
  if (!std::filesystem::exists(helper)) {
    throw Error(
        "this build lacks the Relacy model checker. Install relacy-dev, or add the headers "
        "of github.com/dvyukov/relacy with -Dcpp_args=-isystem/their/folder, and build again");
  }
  if (!algorithm.is_plugin()) return ask_helper(helper, {spec.name()});
  if (algorithm.plugin.source.empty()) throw Error("that takes its source: --plugin FILE.cpp");
  const BuiltSource built = build_source(algorithm.plugin.source, Purpose::model_checking);
  const Finding finding = ask_helper(helper, {spec.name(), built.library});
  if (finding.result == Finding::Result::failed && has_fences_in_assembly(built))
    throw Error("the model checker cannot follow its source's assembly; use fence_processor()");
  return finding;
}

/// Throws Error unless the barrier counts from `team.initial_value`.
void require_to_heed_initial_value(const Case& planned, int ranks) {
  constexpr int most_ranks_in_helper = 8;
  const Algorithm& algorithm = *planned.spec.algorithm;
  if (algorithm.bytes) throw Error("it has structures of its own, which start at zero");
  std::vector arguments{planned.spec.name(), std::to_string(std::min(ranks, most_ranks_in_helper))};
  if (algorithm.is_plugin()) arguments.push_back(algorithm.plugin.file);
  ask_helper(helper_program("barrier-bench-initial-value"), arguments);
}

/// Returns false if it did not pass, and throws Error if it does not heed the start.
bool passes_from(const WrapStart& start, CaseChecker& checker) {
  const CheckBudget::Part episodes{HUGE_VAL, 0, checker.team_set.team_size() + 6};
  const auto far =
      checker.attempt({.kind = Order::Kind::check_late, .initial_value = start.far}, episodes);
  if (far && !far->empty()) throw Error("on these ranks it does not heed team.initial_value");
  // Which rank is late as the count wraps may decide whether a fault shows.
  const auto passes = [&](int first_late) {
    const Order order{
        .kind = Order::Kind::check_late, .first = first_late, .initial_value = start.near};
    return checker.run(Check::wrap_around,
                       fmt::format("words that start just below {}", start.name), order, episodes);
  };
  return far && passes(0) && passes(1);
}

}  // namespace

void check_ordering(Director& director) {
  std::map<std::string, Finding> by_name;
  for (std::size_t index = 0; index < director.log.cases.size(); ++index) {
    const Case& planned = director.log.plan.cases[index];
    CaseLog& log = director.log.cases[index];
    if (!is_on_words(planned) || !log.runnable || director.should_stop()) continue;
    const auto [known, is_new] =
        by_name.try_emplace(planned.spec.name(), Finding{Finding::Result::not_checked, {}});
    Finding& finding = known->second;
    if (is_new) {
      director.show_progress("model-checking " + planned.spec.name());
      const std::string obstacle = failure_of([&] { finding = ordering_of(planned.spec); });
      if (!obstacle.empty()) finding.detail = obstacle;
    }
    log.checks[Check::ordering] = finding;
    if (finding.result == Finding::Result::failed) log.fail(Check::ordering, finding.detail);
  }
}

void check_wrap_around(Director& director) {
  for (std::size_t index = 0; index < director.log.cases.size(); ++index) {
    CaseChecker checker(director, index);
    if (!is_on_words(checker.planned) || checker.log.status != Status::ok) continue;
    const int ranks = checker.team_set.team_size();
    const std::string long_run = fmt::format("a run of {} episodes", checker.log.long_run_episodes);
    const std::string obstacle = failure_of([&] {
      if (ranks == 1) throw Error("one rank waits for nobody");
      require_to_heed_initial_value(checker.planned, ranks);
      const auto passes = [&](const WrapStart& start) { return passes_from(start, checker); };
      if (std::ranges::all_of(wrap_starts(ranks), passes))
        checker.log.checks[Check::wrap_around] = {
            Finding::Result::passed, "starts just below 2^31 and 2^32, and " + long_run};
    });
    if (!obstacle.empty())
      checker.log.checks[Check::wrap_around] = {
          Finding::Result::not_checked, fmt::format("{}; only {} passed", obstacle, long_run)};
  }
}

}  // namespace barrier_bench::internal
