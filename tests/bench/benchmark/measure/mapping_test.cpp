#include "benchmark/measure/mapping.hpp"

#include <nlohmann/json.hpp>

#include "bench/benchmark/made_up.hpp"

namespace barrier_bench::internal {
namespace {

/// A pair takes 2 ms. Lines at its first rank are 20 ns nearer than those at its second, one line
/// is far off, and so are CPUs 1 and 2.
class MadeUpNode final : public MadeUpDirector {
 public:
  explicit MadeUpNode(const std::vector<int>& cpus, double budget_ns)
      : MadeUpDirector(plan_for("-a counter", cpus)) {
    map_pairs(*this, budget_ns);
    results.map = summarize_map(log, machine_with(cpus).topology);
  }

  std::vector<Reply> carry_out(Order order) override {
    fake_now_ns += 2'000'000;
    if (order.kind == Order::Kind::probe_noise)
      return {plan.team_sets[0].ranks.size(), {.times = {.readings = {0, 2'000'000}}}};
    const int one = plan.team_sets[0].cpus[order.first];
    const int other = plan.team_sets[0].cpus[order.second];
    const std::int64_t ns = one / 128 != other / 128 ? 200 : one == 1 && other == 2 ? 150 : 50;
    std::vector<std::int64_t> readings{ns - 10, 9999, ns - 10, ns + 10, ns + 10, ns + 10, 3 * ns};
    for (std::int64_t& reading : readings) reading *= 2 * order.count;
    return {{.times = {.readings = readings}}};
  }

  [[nodiscard]] std::string written(const std::string& extension) const {
    return std::ranges::find_if(registered<Format>(),
                                [&](const Format& format) {
                                  return format.content == Content::map && format.name == extension;
                                })
        ->write(results);
  }

  Results results{&log, {}};
};

TEST(Map, AveragesBothHomesAndNamesThePairThatDoesNotFit) {
  const MadeUpNode node({3, 1, 2}, 30e9);
  EXPECT_EQ(node.written(".csv"), ",,,\n,,,\n,150.0,,\n,50.0,50.0,\n");
  const nlohmann::json map = nlohmann::json::parse(node.written(".json"))["barrier_map"];
  EXPECT_EQ(map["message_ns"][3].dump(), "[null,150.0,150.0]");
  EXPECT_EQ(map["misfits"].dump(), R"([{"cpus":[1,2],"level":"Package","ratio":3.0}])");
}

TEST(Map, PastItsBudgetHasSampledEachLevelAndEstimatesTheRest) {
  const std::int64_t start = fake_now_ns;
  const MadeUpNode node(first_ranks(256), 1e9);
  EXPECT_LT(fake_now_ns - start, 1.01e9);
  const NodeMap& map = node.results.map.value();
  ASSERT_EQ(names_of(map.levels), (std::vector<std::string>{"Package", "Machine"}));
  EXPECT_EQ(map.levels[1].pairs, 128 * 128);
  for (const MapLevel& level : map.levels) EXPECT_NEAR(static_cast<double>(level.measured), 245, 1);
  int measured = 0;
  for (int cpu = 128; cpu < 256; ++cpu) {
    EXPECT_EQ(map.latencies.core_to_core.at(0, cpu), 200);
    measured += map.measured.has(0, cpu) ? 1 : 0;
  }
  EXPECT_LT(measured, 20);
  EXPECT_EQ(MadeUpNode(first_ranks(9), 0).results.map.value().levels[0].measured, 8);
}

}  // namespace
}  // namespace barrier_bench::internal
