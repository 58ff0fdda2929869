#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "bench/benchmark/made_up.hpp"
#include "benchmark/analysis/cpu_quota.hpp"
#include "benchmark/analysis/warnings.hpp"

namespace barrier_bench::internal {
namespace {

class SystemFiles : public testing::Test {
 protected:
  ~SystemFiles() override { std::filesystem::remove_all(root()); }

  static std::string root() { return testing::TempDir() + "groups-" + std::to_string(getpid()); }
  static void write(const std::string& name, const std::string& content) {
    const auto path = std::filesystem::path(root()) / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << content;
  }
};

using ControlGroups = SystemFiles;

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

TEST_F(ControlGroups, OfVersionOneAreFoundIfTheMountNamesItsControllersInAnotherOrder) {
  write("proc/self/cgroup", "3:cpuacct,cpu:/job\n");
  write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "200000\n");
  EXPECT_EQ(cpu_quota(root()), 2);
}

TEST_F(SystemFiles, GiveTheKernelsSettingsOrNothing) {
  const KernelSettings unknown = read_kernel_settings({0}, root());
  EXPECT_FALSE(unknown.governor || unknown.boost || unknown.smt || unknown.options);

  for (const auto& [cpu, governor] :
       {std::pair{"0", "powersave"}, {"1", "performance"}, {"2", "ondemand"}})
    write(std::string("sys/devices/system/cpu/cpu") + cpu + "/cpufreq/scaling_governor", governor);
  write("sys/devices/system/cpu/intel_pstate/no_turbo", "1\n");
  write("sys/devices/system/cpu/smt/active", "1\n");
  write("sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never\n");
  write("proc/sys/kernel/numa_balancing", "0\n");
  write("proc/cmdline",
        "root=/dev/sda isolcpus=2-7 nohz_full=2-7 ip=10.0.0.1 nosmt mitigations=off -- idle\n");
  const KernelSettings found = read_kernel_settings({0, 1}, root());
  EXPECT_EQ(std::tuple(found.governor, found.boost, found.smt, found.transparent_huge_pages,
                       found.numa_balancing),
            std::tuple("performance powersave", false, true, "madvise", false));
  EXPECT_EQ(found.options, "isolcpus=2-7 nohz_full=2-7 nosmt mitigations=off");
}

TEST(Warnings, NameTheMaskThatIsTooSmallAndTheRanksThatLeftTheirPages) {
  Machine machine = machine_with({8, 0, 1, 0});
  machine.masks = {{0, {8, 9}}, {1, {0, 1}}, {2, {0, 1}}, {3, {0, 1}}};
  machine.automatic = Placement::inside_masks;
  machine.placed.at(Placement::compact).away_from_home = {2};
  machine.placed.emplace(machine.automatic, machine.placed.at(Placement::compact));
  const Request request = request_for("-a counter --baseline counter --ranks 2,4");
  const Plan plan = make_plan(request.axes, request.sampling, machine);
  const std::vector<Warning> warnings = warnings_before({}, machine, plan);
  ASSERT_EQ(warnings.size(), 2);
  EXPECT_TRUE(mentions(warnings[0].message, "3 ranks have to share 2 CPUs (0-1)"));
  EXPECT_TRUE(mentions(warnings[1].message, "rank 2 left the NUMA node"));
  EXPECT_EQ(warnings[1].cases,
            std::vector<std::string>{"counter/shm/ranks:4/launcher/yield/back-to-back"});
}

std::string codes_when(void (*spoil)(Environment&)) {
  Environment environment;
  environment.launched_ranks = 2;
  spoil(environment);
  const Plan plan;
  const SampleLog log{plan};
  std::string codes;
  for (const Warning& warning : warnings_before(environment, machine_with({0, 1}), plan))
    codes += warning.code;
  for (const Warning& warning : warnings_after({&log, environment})) codes += warning.code;
  return codes;
}

TEST(Warnings, EachHaveTheirOwnCause) {
  EXPECT_EQ(codes_when([](Environment&) {}), "");
  EXPECT_EQ(codes_when([](Environment& it) { it.optimized = false; }), "debug-build");
  EXPECT_EQ(codes_when([](Environment& it) { it.sanitizers = "address"; }), "sanitizer-build");
  EXPECT_EQ(codes_when([](Environment& it) { it.timer_cost_ns = 251; }), "slow-clock");
  EXPECT_EQ(codes_when([](Environment& it) { it.timer_cost_ns = 250; }), "");
  EXPECT_EQ(codes_when([](Environment& it) { it.cpu_quota = 1; }), "cpu-quota");
  EXPECT_EQ(codes_when([](Environment& it) { it.throttled_periods = 1; }), "throttled");
}

}  // namespace
}  // namespace barrier_bench::internal
