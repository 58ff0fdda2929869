// tests/scripts/test_twins.py holds the Python tools to the same table.
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>

#include "bench/benchmark/made_up.hpp"
#include "benchmark/measure/same_barriers.hpp"
#include "benchmark/report/answer.hpp"
#include "benchmark/report/text.hpp"

namespace barrier_bench::internal {
namespace {

nlohmann::json twins(const char* part) { return nlohmann::json::parse(std::ifstream(TWINS))[part]; }

TEST(Twins, WriteNumbersAlike) {
  for (const auto& row : twins("numbers"))
    EXPECT_EQ(format_number(row[0]), row[1].get<std::string>());
}

TEST(Twins, WriteRoughTimesAlike) {
  for (const auto& row : twins("rough_times"))
    EXPECT_EQ(rough_time(row[0]), row[1].get<std::string>());
}

TEST(Twins, TakeTheIntervalOfAMedianFromTheBinomialTable) {
  for (const auto& row : twins("ranks_of_a_medians_lower_bound")) {
    const int count = row[0];
    const int low = row[2];
    std::vector<double> values(count);
    std::iota(values.rbegin(), values.rend(), 1.0);
    const Estimate estimate = estimate_median(values, row[1]).value();
    const Interval interval = estimate.interval.value_or(Interval{0, count + 1.0});
    EXPECT_EQ(std::tuple(interval.low, estimate.median, interval.high),
              std::tuple(low, (count + 1) / 2.0, count + 1 - low));
  }
}

TEST(Twins, GiveTheSameAnswer) {
  for (const auto& row : twins("answers")) {
    const Plan plan = plan_for(row["options"], {0, 1, 2, 3});
    SampleLog log{plan};
    mark_same_barriers(log);
    for (std::size_t index = 0; index < plan.cases.size(); ++index) {
      const Case& planned = plan.cases[index];
      const std::string scene =
          std::to_string(plan.team_set_of(planned).team_size()) + " " + planned.pattern.name;
      for (const double ns : row["rounds"][scene][planned.spec.name()]) {
        std::vector<Sample>& samples = log.cases[index].samples;
        samples.push_back({static_cast<int>(samples.size()), 0, 1, ns});
        log.team_sets[planned.team_set].core_to_core_ns.push_back(twins("core_to_core_ns"));
      }
      log.cases[index].by_team.resize(1);
    }
    std::string text = answer(results_of(log));
    std::ranges::replace(text, '\n', ' ');
    EXPECT_TRUE(mentions(text, " " + row.value("in_one_launch", row["answer"]).get<std::string>() +
                                   " The times above"))
        << row["why"];
  }
}

TEST(Twins, TakeTheNamesOfCasesApartAsTheyWerePutTogether) {
  for (const auto& row : twins("names")) {
    const Plan plan = plan_for(row["options"]);
    SampleLog log{plan};
    const CaseResult result = results_of(log).cases.end()[-2];  // The baseline is the last.
    EXPECT_EQ((Names{result.planned->name, result.short_name(), result.planned->pattern.name}),
              (Names{row["name"], row["short_name"], row["pattern"]}));
  }
}

}  // namespace
}  // namespace barrier_bench::internal
