#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "measure/cpu_quota.hpp"
#include "measure/timing.hpp"
#include "measure/warnings.hpp"
#include "support.hpp"

namespace barrier_bench {
namespace {

class ControlGroups : public testing::Test {
 protected:
  ~ControlGroups() override { std::filesystem::remove_all(root()); }

  static std::string root() { return testing::TempDir() + "groups-" + std::to_string(getpid()); }
  static void write(const std::string& name, const std::string& content) {
    const auto path = std::filesystem::path(root()) / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << content;
  }
};

TEST_F(ControlGroups, OfVersionTwoGiveTheTightestQuotaOnTheWayUp) {
  write("proc/self/cgroup", "0::/job/step\n");
  write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  EXPECT_FALSE(cpu_quota(root()));
  write("sys/fs/cgroup/cpu.max", "400000 100000\n");
  write("sys/fs/cgroup/job/cpu.max", "150000 100000\n");
  write("sys/fs/cgroup/job/cpu.stat", "nr_periods 90\nnr_throttled 7\n");
  EXPECT_EQ(cpu_quota(root()), 1.5);
  EXPECT_EQ(throttled_periods(root()), 7);
}

TEST_F(ControlGroups, OfVersionOneAreFoundInsideAContainer) {
  write("proc/self/cgroup", "4:cpuset:/x\n3:cpu,cpuacct:/docker/abc\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_FALSE(cpu_quota(root()));
  write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(cpu_quota(root()), 0.5);
}

TEST(HandOver, KeepsItsPaceWhenAnotherProcessTakesTheCpuOnce) {
  int calls = 0;
  const auto time_part = [&](std::int64_t count) {
    return 60.0 * static_cast<double>(count) + (++calls == 2 ? 4e6 : 0);
  };
  EXPECT_DOUBLE_EQ(undisturbed_ns(33'333, time_part), 60 * 33'333);
  EXPECT_DOUBLE_EQ(undisturbed_ns(2, time_part), 120);
  // Small interruptions count, as they do in the samples of barriers.
  EXPECT_DOUBLE_EQ(undisturbed_ns(1500, [&](std::int64_t) { return ++calls % 3 == 0 ? 20 : 10; }),
                   40);
}

std::string codes_when(void (*spoil)(Environment&)) {
  Environment environment;
  environment.launched_ranks = 2;
  spoil(environment);
  const Plan plan;
  const Logbook logbook(plan, {});
  std::string codes;
  for (const Warning& warning : environment_warnings(environment)) codes += warning.code;
  for (const Warning& warning : warnings_after({&logbook, environment})) codes += warning.code;
  return codes;
}

TEST(Warnings, EachHaveTheirOwnCause) {
  EXPECT_EQ(codes_when([](Environment&) {}), "");
  EXPECT_EQ(codes_when([](Environment& it) { it.optimized = false; }), "debug-build");
  EXPECT_EQ(codes_when([](Environment& it) { it.sanitizers = "address"; }), "sanitizer-build");
  EXPECT_EQ(codes_when([](Environment& it) { it.timer_cost_ns = 900; }), "slow-clock");
  EXPECT_EQ(codes_when([](Environment& it) { it.cpu_quota = 1; }), "cpu-quota");
  EXPECT_EQ(codes_when([](Environment& it) { it.throttled_periods = 1; }), "throttled");
}

}  // namespace
}  // namespace barrier_bench
