#include <nlohmann/json.hpp>

#include "bench/benchmark/made_up.hpp"
#include "benchmark/report/table.hpp"
#include "benchmark/report/text.hpp"

namespace barrier_bench::internal {
namespace {

TEST(Table, FitsTheTerminalWithLongNamesSlowTimesAndManyRanks) {
  const Plan plan = plan_for(
      "-a dissemination:flags=pull:padding=4096:poll=prefetch-64t:radix=1024", first_ranks(256));
  SampleLog log{plan};
  for (int round = 0; round < 6; ++round) {
    log.add_sample(0, 1, {{{2e3}}});
    log.add_sample(1, 1, {{{2e9}}});
  }
  const std::string table = ranking(results_of(log));
  EXPECT_TRUE(mentions(table, "2,000,000,000"));
  for (const std::string& line : split(table, '\n')) EXPECT_LE(line.size(), 100) << line;
}

TEST(Table, ShowsEachPatternsFiguresUnderTheirHeadings) {
  const Plan plan = plan_for("-a counter --baseline counter --pattern per-call,late,work");
  SampleLog log{plan};
  for (const std::size_t index : {0, 1})
    log.add_sample(index, 1, {{.readings = {0, 110}}, {.readings = {10, 240}}});
  for (int round = 0; round < 6; ++round) log.add_sample(2, 1, {{{1200.0 + (2 * round)}, {1000}}});
  const std::string table = ranking(results_of(log));
  for (const char* const lines :
       {"rank means: min ns  mean  max  straggler\n  counter    shm   spin                 110  "
        " 170  230          -\n",
        "p50 ns  p90  p99  p99.9  max\n  counter    shm   spin     110  230  230    230  230\n",
        "max  exit spread\n  counter    shm   spin     230  230  230    230  230          130\n",
        "alone, ns  95% interval\n  counter    shm   spin                      205    200 .. "
        "210\n"}) {
    EXPECT_TRUE(mentions(table, lines));
  }
}

TEST(Json, HasARowForEachSampleInTheOrderOfTaking) {
  const Plan plan = plan_for("-a counter --rounds 2");
  SampleLog log{plan};
  log.add_sample(1, 4, {{{1000}}});
  log.add_sample(0, 8, {{{1000}}});
  log.add_sample(0, 16, {{{1000}}});
  log.team_sets[0].core_to_core_ns = {31};
  const nlohmann::json rows =
      nlohmann::json::parse(written_as(".json", results_of(log)))["benchmarks"];
  nlohmann::json found;
  for (const nlohmann::json& row : rows) {
    if (row["run_type"] == "aggregate") continue;
    found.push_back({row["name"], row["repetition_index"], row["repetitions"], row["iterations"],
                     std::round(row["real_time"].get<double>() * 1000) / 1000, row["time_unit"],
                     row.value("handover_ns", -1)});
  }
  EXPECT_EQ(found, (nlohmann::json{{plan.cases[1].name, 0, 2, 4, 250, "ns", 31},
                                   {plan.cases[0].name, 0, 2, 8, 125, "ns", 31},
                                   {plan.cases[0].name, 1, 2, 16, 62.5, "ns", -1}}));
}

TEST(Csv, HasTheColumnsOfTheFirstReleaseInTheirPlaces) {
  const Plan plan = plan_for("-a counter --baseline counter --pattern work");
  SampleLog log{plan};
  for (int round = 0; round < 6; ++round) log.add_sample(0, 1, {{{1200.0 + round}, {1000}}});
  const std::vector<std::string> lines = split(written_as(".csv", results_of(log)), '\n');
  EXPECT_TRUE(lines[0].starts_with(
      "name,algorithm,parameters,transport,ranks,placement,cpus,oversubscribed,wait,pattern,"
      "pattern_parameters,status,reason,chosen,samples,median_ns,ci_ns_low,ci_ns_high,handover_ns,"
      "baseline,speedup,speedup_ci_low,speedup_ci_high,p50_ns,p90_ns,p99_ns,p999_ns,max_ns,"
      "rank_min_ns,rank_mean_ns,rank_max_ns,slowest_rank,exit_spread_ns,overhead_ns,"
      "overhead_ci_ns_low,overhead_ci_ns_high,label,warnings"));
  EXPECT_TRUE(mentions(lines[1],
                       ",counter,padding=128:poll=load,shm,2,compact,0 "
                       "1,false,spin,work,bytes=0:time_ns=1000,ok,,,6,1202.5,1200.0,1205.0,,"));
  EXPECT_TRUE(mentions(lines[1], ",1.0,1.0,1.0,,,,,,,,,,,202.5,200.0,205.0,,"));
}

}  // namespace
}  // namespace barrier_bench::internal
