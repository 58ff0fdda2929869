#include "benchmark/measure/checks.hpp"

#include <fmt/format.h>

namespace barrier_bench::internal {
namespace {

using Part = CheckBudget::Part;

/// The check of real processes, stage by stage.
class ProcessCheck {
 public:
  ProcessCheck(Director& director, std::size_t index, const CheckBudget& budget)
      : checker_(director, index), director_(director), budget_(budget) {}

  /// Runs the stages in turn, and stops at the first that fails.
  bool pass() {
    Part late = budget_.late;
    late.most_episodes = late_turns(checker_.team_set);
    if (!(run("late arrivals", {Order::Kind::check_late}, late) &&
          run("random delays", {Order::Kind::check_random}, budget_.random) &&
          run("a tight loop", {Order::Kind::check_tight}, budget_.tight) && passes_on_new_words() &&
          passes_with_signals() && passes_with_every_wait()))
      return false;
    checker_.log.checks[Check::processes] = {Finding::Result::passed, listed_stages()};
    return true;
  }

 private:
  [[nodiscard]] const Algorithm& algorithm() const { return *checker_.planned.spec.algorithm; }
  [[nodiscard]] bool is_over_shm() const {
    return checker_.planned.spec.transport() == Transport::shm;
  }
  /// The budget of a short stage of late arrivals.
  [[nodiscard]] Part a_few_turns() const { return {budget_.tight.time_ns, 2, 6}; }

  bool run(const std::string& stage, const Order& order, const Part& budget) {
    if (std::ranges::count(stages_, stage) == 0) stages_.push_back(stage);
    return checker_.run(Check::processes, stage, order, budget);
  }

  [[nodiscard]] std::string listed_stages() const {
    std::string text;
    for (const std::string& stage : stages_) text += (text.empty() ? "" : ", ") + stage;
    return text;
  }

  /// Builds the barrier anew three times. Whatever came before, some of these builds follow an odd
  /// count of episodes, and some an even.
  bool passes_on_new_words() {
    const auto passes = [&](std::int64_t episodes) {
      return run("new words", {Order::Kind::check_late}, {HUGE_VAL, 0, episodes});
    };
    return !is_over_shm() || (passes(1) && passes(2) && passes(1));
  }

  /// Checks the barrier while POSIX signals keep interrupting its ranks.
  bool passes_with_signals() {
    if (algorithm().baseline && !algorithm().is_plugin() && !budget_.signals_baselines) return true;
    return run("signals", {.kind = Order::Kind::check_late, .with_signals = true}, a_few_turns()) &&
           run("signals", {.kind = Order::Kind::check_tight, .with_signals = true}, budget_.tight);
  }

  bool passes_with_every_wait() {
    if (!is_over_shm() || algorithm().baseline) return true;
    for (const Wait wait : {Wait::spin, Wait::yield, Wait::sleep, Wait::adaptive, Wait::nap}) {
      const bool is_own = wait == checker_.planned.wait;
      if (!is_own && !director_.log.plan.sampling.checks_every_wait) continue;
      // Ranks that spin on a shared CPU would take a time slice for each step.
      if (!is_own && wait == Wait::spin && checker_.team_set.oversubscribed) continue;
      const std::string stage =
          fmt::format("--wait {}", wait_names.at(static_cast<std::size_t>(wait)));
      Part random = budget_.tight;
      random.time_ns = std::min(random.time_ns, 20e6);
      if (!is_own && !(run(stage, {.kind = Order::Kind::check_late, .wait = wait}, a_few_turns()) &&
                       run(stage, {.kind = Order::Kind::check_random, .wait = wait}, random)))
        return false;
      if (wait == Wait::sleep && !wakes_its_sleepers()) return false;
    }
    return true;
  }

  /// Checks that no wake-up is lost. A sleep's usual time-out hides that, but a long one then shows
  /// in the time.
  bool wakes_its_sleepers() {
    if (checker_.team_set.nodes > 1 || algorithm().prepare) return true;
    const auto time_of = [&](const Order& order) {
      const std::int64_t start = director_.clock();
      const bool passed = checker_.run(Check::processes, "--wait sleep", order, {HUGE_VAL, 0, 4});
      return passed ? ns_since(start, director_.clock) : NAN;
    };
    // A busy machine may hold one try up. So the verdict needs every try with long sleeps to be
    // slow, and every one between them to be quick.
    for (int attempt = 0; attempt < 4; ++attempt) {
      if (!(time_of(
                {.kind = Order::Kind::check_late, .wait = Wait::sleep, .with_long_sleeps = true}) >=
                long_sleep_ns &&
            time_of({.kind = Order::Kind::check_late, .wait = Wait::sleep}) < long_sleep_ns / 4.0))
        return checker_.log.runnable;
    }
    checker_.fail(Check::processes, "--wait sleep",
                  "a rank slept until its time ran out, so a wake-up is lost: wake() must follow "
                  "each change that can end a wait");
    return false;
  }

  CaseChecker checker_;
  Director& director_;
  CheckBudget budget_;
  std::vector<std::string> stages_;
};

/// A long run gets a count of fewer than 32 bits to wrap.
bool passes_long_run(Director& director, std::size_t index, const Part& budget) {
  CaseChecker checker(director, index);
  if (!is_on_words(checker.planned) || budget.most_episodes == 0) return true;
  const std::int64_t before = checker.log.checked_episodes;
  const bool passed =
      checker.run(Check::wrap_around, "a long run", {Order::Kind::check_long}, budget);
  checker.log.long_run_episodes = checker.log.checked_episodes - before;
  return passed;
}

}  // namespace

CheckBudget before_timing(const Case& planned) {
  const bool is_plugin = planned.spec.algorithm->is_plugin() && !planned.spec.algorithm->schedule;
  return {.late = {500e6, 16},
          .random = {10e6, 48, 20'000},
          .tight = {is_plugin ? 40e6 : 1e6, 2},
          .long_run = {250e6, 0, is_plugin ? 3 << 20 : 0}};
}

CheckBudget thorough(const Case& planned, std::optional<std::int64_t> episodes) {
  const bool is_plugin = planned.spec.algorithm->is_plugin() && !planned.spec.algorithm->schedule;
  const std::int64_t most = episodes.value_or(INT64_MAX);
  return {.late = {HUGE_VAL, 0},
          .random = {500e6, episodes.value_or(48), most},
          .tight = {is_plugin ? 1e9 : 50e6, 2, most},
          .long_run = {is_plugin ? 8e9 : 300e6, 0, std::min<std::int64_t>(most, (1 << 25) + 8)},
          .signals_baselines = true};
}

bool is_on_words(const Case& planned) {
  const Algorithm& algorithm = *planned.spec.algorithm;
  return planned.spec.transport() == Transport::shm && algorithm.make &&
         (!algorithm.baseline || algorithm.is_plugin());
}

CaseChecker::CaseChecker(Director& director, std::size_t index)
    : planned(director.log.plan.cases[index]),
      team_set(director.log.plan.team_set_of(planned)),
      log(director.log.cases[index]),
      director_(director),
      index_(index) {}

/// The episodes run in portions that grow while they are quick: a barrier may take nanoseconds or,
/// oversubscribed, a good part of a second.
std::optional<std::string> CaseChecker::attempt(Order order, const Part& budget) {
  const Plan& plan = director_.log.plan;
  const double portion_ns =
      std::min({budget.time_ns / 4, 50e6, static_cast<double>(plan.sampling.timeout_ns) / 20});
  const std::int64_t start = director_.clock();
  order.subject = index_;
  order.round = ++log.builds_for_checks;
  order.count = 2;
  for (std::int64_t done = 0;;) {
    const bool in_time = ns_since(start, director_.clock) < budget.time_ns;
    const std::int64_t goal =
        in_time ? budget.most_episodes : std::min(budget.fewest_episodes, budget.most_episodes);
    if (done >= goal) return "";
    if (director_.should_stop()) return std::nullopt;
    order.count = std::min(order.count, goal - done);
    order.start_age = done;
    const std::int64_t portion_start = director_.clock();
    const std::vector<Reply> replies = director_.give(order);
    if (replies.empty()) return std::nullopt;
    for (const Reply& reply : replies) {
      if (!reply.fault.empty()) return reply.fault;
    }
    done += order.count;
    log.checked_episodes += order.count;
    if (ns_since(portion_start, director_.clock) < portion_ns) order.count *= 2;
    director_.show_progress(fmt::format("checking case {} of {}, {}: {} episodes", index_ + 1,
                                        plan.cases.size(), planned.spec.name(),
                                        log.checked_episodes));
  }
}

bool CaseChecker::run(Check check, std::string_view stage, Order order, const Part& budget) {
  const std::optional<std::string> fault = attempt(order, budget);
  if (fault && !fault->empty()) fail(check, stage, *fault);
  return fault == "";
}

void CaseChecker::fail(Check check, std::string_view stage, const std::string& fault) {
  const std::string detail =
      fmt::format("at {}, with {}: {}", team_set.size_in_words(), stage, fault);
  if (planned.spec.algorithm->guaranteed) return log.fail(check, detail);
  log.rule_out(Status::skipped, "in this library it is no barrier, nor need it be: " + fault);
}

void check_cases(Director& director, const std::function<CheckBudget(const Case&)>& budget_of,
                 const CaseFilter& is_wanted) {
  const Plan& plan = director.log.plan;
  std::map<Case::Checked, const CaseLog*> checked;
  for (std::size_t index = 0; index < plan.cases.size() && !director.should_stop(); ++index) {
    CaseLog& log = director.log.cases[index];
    if (!is_wanted(index) || !log.runnable) continue;
    const auto [first, is_first] = checked.try_emplace(plan.cases[index].checked_as(), &log);
    if (!is_first) {
      log.take_verdict_of(*first->second);
      continue;
    }
    const CheckBudget budget = budget_of(plan.cases[index]);
    log.runnable = ProcessCheck(director, index, budget).pass() &&
                   passes_long_run(director, index, budget.long_run);
    if (log.runnable) log.status = Status::ok;
  }
}

}  // namespace barrier_bench::internal
