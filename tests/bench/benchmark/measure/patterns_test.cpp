// Each pattern's loop against a fake clock, and its figures from made-up readings.
#include <nlohmann/json.hpp>

#include "bench/benchmark/made_up.hpp"

namespace barrier_bench::internal {
namespace {

using Times = std::vector<std::int64_t>;

/// Takes 100 ns, or split-phase 10 for each call. Reading the clock takes 1.
class FakeBarrier final : public SplittableBarrier {
 public:
  void wait() override {
    ++calls;
    last_entry_ns = fake_now_ns;
    fake_now_ns += 100;
  }
  void arrive() override { note('a'); }
  bool test() override {
    note('t');
    return phases.ends_with("tt");
  }
  void complete() override { note('c'); }
  void note(char call) {
    phases += call;
    fake_now_ns += 10;
  }
  std::string phases;
  int calls = 0;
  std::int64_t last_entry_ns = 0;
};

struct Ran {
  RankTimes times;
  int calls;
  /// After the last barrier.
  std::int64_t clock_reads;
  std::string phases;

  /// From each exit to the next entry.
  [[nodiscard]] Times gaps() const {
    Times found;
    for (std::size_t entry = 2; entry < times.readings.size(); entry += 2)
      found.push_back(times.readings[entry] - times.readings[entry - 1]);
    return found;
  }
};

Ran run(const std::string& name, std::int64_t episodes, int round = 0, int member = 0,
        std::uint32_t seed = 1) {
  const Pattern pattern = request_for("--pattern " + name).axes.patterns.front();
  const std::string& delay_key = pattern.kind->delay_key;
  const std::int64_t delay_ns = delay_key.empty() ? 0 : pattern.values.at(delay_key);
  FakeBarrier barrier;
  fake_now_ns = 0;
  const RankTimes times = pattern.kind->run(
      barrier, {pattern.values, episodes, round, pinned_to(nullptr, {0, 4, 8}), member, seed, 1,
                episodes, delay_ns, [] { return ++fake_now_ns; }});
  return {times, barrier.calls, fake_now_ns - barrier.last_entry_ns - 100, barrier.phases};
}

TEST(Loops, BackToBackTimesItsEpisodesAfterAWarmUpOfASixteenth) {
  const Ran ran = run("back-to-back", 80);
  EXPECT_EQ(ran.calls, 6 + 80);
  EXPECT_EQ(ran.times.loop.quiet_ns, 80 * 100 + 1);
}

TEST(Loops, PerCallKeepsTheReadingsOfTheTimedCallsOnly) {
  // The warm-up's one call ends at 102, and takes the first place, which the last call overwrites.
  EXPECT_EQ(run("per-call", 3).times.readings, (Times{308, 409, 104, 205, 206, 307}));
}

TEST(Loops, LateDelaysOneMemberInARotationThatGoesOnInTheNextRound) {
  const auto late_episodes = [](int round, int member) {
    const Times gaps = run("late:delay=1us", 7, round, member).gaps();
    Times episodes;
    for (std::int64_t episode = 2; episode < 7; ++episode) {
      EXPECT_TRUE(gaps[episode - 1] == 1 || gaps[episode - 1] == 1002) << gaps[episode - 1];
      if (gaps[episode - 1] > 1) episodes.push_back(episode);
    }
    return episodes;
  };
  EXPECT_EQ(late_episodes(0, 0), (Times{3, 6}));
  EXPECT_EQ(late_episodes(0, 1), (Times{4}));
  EXPECT_EQ(late_episodes(1, 1), (Times{3, 6}));
}

TEST(Loops, RandomDelaysFillTheSpreadAndDependOnSeedRoundAndMember) {
  const auto gaps = [](int round, int member, std::uint32_t seed) {
    return run("random:spread=9ns", 800, round, member, seed).gaps();
  };
  const Times first = gaps(0, 0, 1);
  // A delay reads the clock twice more.
  EXPECT_EQ(std::set(first.begin() + 101, first.end()),
            (std::set<std::int64_t>{1, 3, 4, 5, 6, 7, 8, 9, 10, 11}));
  EXPECT_EQ(gaps(0, 0, 1), first);
  for (const Times& other : {gaps(1, 0, 1), gaps(0, 1, 1), gaps(0, 0, 2)}) EXPECT_NE(other, first);
}

TEST(Loops, WorkIsTimedWithAndWithoutTheBarrierAndTheyTakeTurnsToGoFirst) {
  for (const int round : {0, 1}) {
    const Ran ran = run("work:bytes=4096", 16, round);
    EXPECT_EQ(std::tuple(ran.times.loop.quiet_ns, ran.times.readings, ran.calls),
              std::tuple(16 * 100 + 1, Times{1}, 2 + 2 + 16));
    EXPECT_EQ(ran.clock_reads, round == 0 ? 2 : 1);
  }
}

TEST(Loops, OverlapTimesTheWorkAloneWithABarrierAndInsideOne) {
  for (const int round : {0, 1, 2}) {
    const Ran ran = run("overlap", 16, round);
    EXPECT_EQ(std::tuple(ran.times.loop.quiet_ns, ran.times.readings),
              std::tuple(16 * 20 + 1, Times{1, 16 * 100 + 1}));
  }
  EXPECT_EQ(run("overlap:tests=0", 1).phases, "acac");
  EXPECT_EQ(run("overlap:tests=1", 1).phases, "atcatc");
  EXPECT_EQ(run("overlap:tests=5", 1).phases, "attatt");
}

/// The case in the result file, after these samples.
nlohmann::json case_after(const std::string& pattern, std::int64_t episodes,
                          const std::vector<std::vector<RankTimes>>& samples) {
  const Plan plan =
      plan_for("-a counter --pattern " + pattern, first_ranks(static_cast<int>(samples[0].size())));
  SampleLog log{plan};
  for (const std::vector<RankTimes>& ranks : samples) log.add_sample(0, episodes, ranks);
  return nlohmann::json::parse(written_as(".json", results_of(log)))["barrier_bench"]["cases"][0];
}

void expect_fields(const nlohmann::json& found, const nlohmann::json& expected) {
  for (const auto& field : expected.items())
    EXPECT_EQ(found.at(field.key()), field.value()) << field.key();
}

TEST(Figures, UnderOverlapAreWhatStaysExposedAndTheShareThatIsHidden) {
  const auto after = [](double turns_ns, std::int64_t blocking_ns) {
    return case_after("overlap", 10, {{{{turns_ns}, {19'000, blocking_ns}}, {{}, {20'000, 0}}}});
  };
  expect_fields(after(20'500, 22'000),
                {{"median_ns", 2050}, {"overhead_ns", 50}, {"overlap_percent", 75}});
  expect_fields(after(23'000, 22'000), {{"overhead_ns", 300}, {"overlap_percent", 0}});
  expect_fields(after(20'500, 20'000), {{"overlap_percent", nullptr}});
}

TEST(Figures, UnderPerCallAreTheRanksMeansOverAllSamples) {
  const nlohmann::json found = case_after("per-call", 2,
                                          {{{.readings = {0, 10, 100, 130}},
                                            {.readings = {0, 50, 100, 170}},
                                            {.readings = {0, 5, 9, 14}}},
                                           {{.readings = {0, 90, 100, 170}},
                                            {.readings = {0, 60, 100, 160}},
                                            {.readings = {0, 10, 20, 40}}}});
  expect_fields(found, {{"median_ns", (60 + 80) / 2},
                        {"rank_min_ns", 10},
                        {"rank_mean_ns", 40},
                        {"rank_max_ns", 60},
                        {"max_ns", 90}});
  EXPECT_EQ(found["slowest_rank"].dump(), "1");
}

/// 100 samples of 100 calls of 100 ns, in which rank 0 always enters last by 150 ns. In those
/// for which `late_ns(rank, sample)` says so, a rank also enters one call that late.
nlohmann::json straggler(const std::function<std::int64_t(int, int)>& late_ns) {
  std::vector<std::vector<RankTimes>> samples(100, std::vector<RankTimes>(3, {{100'000}}));
  for (int sample = 0; sample < 100; ++sample) {
    for (std::int64_t call = 0; call < 100; ++call) {
      const std::int64_t start = 1'000'000 * call;
      const std::int64_t late = call < 3 ? late_ns(static_cast<int>(call), sample) : 0;
      for (int rank = 0; rank < 3; ++rank) {
        const std::int64_t entry = start + (rank == 0 ? 150 : 0) + (rank == call ? late : 0);
        Times& readings = samples[sample][rank].readings;
        readings.insert(readings.end(), {entry, start + 250 + late});
      }
    }
  }
  return case_after("per-call", 100, samples).at("straggler");
}

TEST(Straggler, IsTheRankWhoseLatenessCostsFarMoreThanAnyOthers) {
  EXPECT_EQ(straggler([](int rank, int sample) { return rank == 2 && sample > 70 ? 10'000 : 0; }),
            2);
  EXPECT_EQ(straggler([](int rank, int sample) {
              return rank == 1 ? 30'000 : sample < 20 ? 5000 : 0;
            }),
            1);
}

TEST(Straggler, IsNobodyForBeingLastByLittleOrSeldomOrNoMoreThanAnother) {
  EXPECT_EQ(straggler([](int, int) { return 0; }), nullptr);
  EXPECT_EQ(straggler([](int rank, int sample) { return rank == 1 && sample < 4 ? 90'000 : 0; }),
            nullptr);
  EXPECT_EQ(straggler([](int rank, int sample) { return rank == 1 && sample < 8 ? 4000 : 0; }),
            nullptr);
  EXPECT_EQ(straggler([](int rank, int) { return rank * 10'000 + 10'000; }), nullptr);
}

TEST(Figures, OfSeveralTeamsAreTheSlowestTeams) {
  const nlohmann::json found = case_after("per-call --teams 2", 1,
                                          {{{.readings = {0, 30}},
                                            {.readings = {0, 10}},
                                            {.readings = {0, 20}},
                                            {.readings = {0, 60}}}});
  expect_fields(
      found,
      {{"teams", 2}, {"ranks", 2}, {"median_ns", 60}, {"rank_min_ns", 20}, {"slowest_rank", 3}});
  // The second team's episodes have nothing to do with the first's.
  expect_fields(case_after("late --teams 2", 1,
                           {{{.readings = {0, 30}},
                             {.readings = {10, 50}},
                             {.readings = {900, 920}},
                             {.readings = {900, 910}}}}),
                {{"median_ns", 40}});
}

TEST(Figures, HaveEachPercentileUnderItsOwnName) {
  RankTimes rank;
  for (const auto& [calls, ns] : {std::pair{499, 1},
                                  {1, 50},
                                  {399, 51},
                                  {1, 90},
                                  {89, 91},
                                  {1, 99},
                                  {8, 100},
                                  {1, 199},
                                  {1, 70'001}}) {
    for (int call = 0; call < calls; ++call) rank.readings.insert(rank.readings.end(), {0, ns});
  }
  expect_fields(
      case_after("per-call", 1000, {{rank}}),
      {{"p50_ns", 50}, {"p90_ns", 90}, {"p99_ns", 99}, {"p999_ns", 199}, {"max_ns", 70'001}});
}

TEST(Figures, UnderLateAndRandomRunFromTheLastArrivalToTheLastExit) {
  for (const char* const pattern : {"late", "random"}) {
    expect_fields(case_after(pattern, 2,
                             {{{.readings = {20'000, 20'040, 20'050, 40'400}},
                               {.readings = {0, 20'100, 40'100, 40'200}}}}),
                  {{"median_ns", (100 + 300) / 2},
                   {"exit_spread_ns", (60 + 200) / 2},
                   {"p50_ns", 100},
                   {"max_ns", 300}});
  }
}

TEST(Figures, LeaveOutAnEpisodeThatWasHeldUpButTheirTailsDoNot) {
  const std::vector<RankTimes> ranks{{.readings = {0, 100, 1000, 301'000, 400'000, 400'100}},
                                     {.readings = {0, 80, 1000, 1100, 400'000, 400'080}}};
  expect_fields(case_after("late", 3, {ranks}),
                {{"median_ns", 100}, {"exit_spread_ns", 20}, {"max_ns", 300'000}});
  expect_fields(case_after("per-call", 3, {ranks}),
                {{"median_ns", 100}, {"rank_max_ns", 100}, {"max_ns", 300'000}});
}

TEST(Figures, UnderWorkSubtractTheSlowestRanksWorkAlone) {
  std::vector<std::vector<RankTimes>> samples(7);
  for (int round = 0; round < 7; ++round)
    samples[round] = {{{10'900}, {10'000}}, {{11'000.0 + 10 * round}, {9000}}};
  expect_fields(case_after("work", 10, samples),
                {{"median_ns", 1103}, {"overhead_ns", 103}, {"overhead_ci_ns", {100, 106}}});
}

}  // namespace
}  // namespace barrier_bench::internal
