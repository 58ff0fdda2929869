#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "runtime/catalogue.hpp"
#include "runtime/executors.hpp"
#include "runtime/topology.hpp"
#include "support.hpp"

namespace barrier_bench {
namespace {

struct Cost {
  int depth;
  int signals;
};

int ceil_log(int radix, int count) {
  int steps = 0;
  for (int reach = 1; reach < count; reach *= radix) ++steps;
  return steps;
}

/// Of a tree that is filled level by level.
int height(int radix, int count) {
  int levels = 0;
  for (int last = count - 1; last > 0; last = (last - 1) / radix) ++levels;
  return levels;
}

bool is_power(int radix, int count) {
  while (count % radix == 0) count /= radix;
  return count == 1;
}

Cost textbook(const std::string& name, int radix, int n) {
  const int steps = ceil_log(radix, n);
  if (name == "dissemination") return {steps, n * (radix - 1) * steps};
  if (name == "tournament") return {2 * steps, 2 * (n - 1)};
  if (name == "tree" || name == "hierarchical") return {2 * height(radix, n), 2 * (n - 1)};
  if (name == "mcs") return {height(4, n) + height(2, n), 2 * (n - 1)};
  if (name == "linear") return {n > 1 ? 2 : 0, 2 * (n - 1)};
  if (name == "all-to-all") return {n > 1 ? 1 : 0, n * (n - 1)};
  if (name == "recursive-doubling") {
    const int exchanges = is_power(2, n) ? steps : steps - 1;
    const int power = 1 << exchanges;
    return {exchanges + (power < n ? 2 : 0), power * exchanges + 2 * (n - power)};
  }
  return {INT32_MAX, INT32_MAX};
}

TeamSchedule schedule_of(const Choice& choice, const Locality& locality) {
  const Parameters parameters = choice.resolved(Transport::shm);
  const auto size = static_cast<int>(locality.back().leader.size());
  return schedule_all_ranks(choice.algorithm->schedule, {0, size, locality, parameters});
}

std::vector<std::string> schedule_names() {
  const Catalogue catalogue;
  std::vector<std::string> names;
  for (const Choice& choice : catalogue.all()) {
    if (choice.algorithm->schedule) names.push_back(choice.name());
  }
  return names;
}

/// Branches of uneven width and depth, with the ranks dealt to them at random.
Locality random_machine(std::mt19937& random) {
  const auto draw = [&](unsigned most) { return static_cast<int>(random() % most); };
  std::vector<Path> paths(1 + draw(120));
  const auto width = static_cast<unsigned>(2 + draw(4));
  for (Path& path : paths) {
    path = {0, draw(width)};
    for (int more = draw(4); more > 0; --more) path.push_back(draw(width));
  }
  return locality_of(paths, {});
}

int signals_leaving(const Level& level, const Proof& proof) {
  int count = 0;
  for (const auto& links : proof.awaited) {
    for (const Link& link : links) {
      count += level.leader[link.sender] != level.leader[link.receiver] ? 1 : 0;
    }
  }
  return count;
}

class EverySchedule : public testing::TestWithParam<std::string> {};

TEST_P(EverySchedule, IsProvedAndCostsWhatTheTextbookSays) {
  const std::string& name = GetParam();
  Choice choice = Catalogue().parse(name).front();
  const bool has_radix = choice.resolved(Transport::mpi).contains("radix");
  std::vector<int> counts{1000, name == "all-to-all" ? 1024 : 4096};
  for (int count = 1; count <= 256; ++count) counts.push_back(count);

  for (const int radix : has_radix ? std::vector{2, 3, 4, 8} : std::vector{2}) {
    if (has_radix) choice.given["radix"] = radix;
    for (const int count : counts) {
      SCOPED_TRACE(choice.name() + " at " + std::to_string(count));
      const TeamSchedule schedule = schedule_of(choice, flat_machine(count));
      const Cost cost{prove(schedule).depth, static_cast<int>(count_signals(schedule))};
      const Cost bound = textbook(name, radix, count);
      ASSERT_LE(cost.depth, bound.depth);
      ASSERT_LE(cost.signals, bound.signals);
      // A new schedule is proved at once, and held to a formula when it is given one.
      if (!is_power(radix, count) || bound.depth == INT32_MAX) continue;
      ASSERT_EQ(cost.depth, bound.depth);
      ASSERT_EQ(cost.signals, bound.signals);
    }
  }
}

TEST_P(EverySchedule, CrossesNoLevelLessOftenThanHierarchicalOnUnevenMachines) {
  const Catalogue catalogue;
  std::mt19937 random(7);
  for (int trial = 0; trial < 150; ++trial) {
    const Locality locality = random_machine(random);
    const Choice hierarchical =
        catalogue.parse("hierarchical:radix=" + std::to_string(2 + trial % 7)).front();
    const Proof fitted = prove(schedule_of(hierarchical, locality));
    const Proof other = prove(schedule_of(catalogue.parse(GetParam()).front(), locality));
    for (const Level& level : locality) {
      const auto groups = std::ssize(std::set(level.leader.begin(), level.leader.end()));
      ASSERT_EQ(signals_leaving(level, fitted), 2 * (groups - 1)) << "trial " << trial;
      ASSERT_GE(signals_leaving(level, other), signals_leaving(level, fitted)) << "trial " << trial;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Catalogue, EverySchedule, testing::ValuesIn(schedule_names()));

TEST(Flags, PullTakesAllToAllFromSquareToLinearWrites) {
  const Locality locality = flat_machine(12);
  for (const auto& [flags, writes] : std::map<std::string, int>{{"push", 132}, {"pull", 12}}) {
    const Choice choice = Catalogue().parse("all-to-all:flags=" + flags).front();
    const TeamSchedule schedule = schedule_of(choice, locality);
    const Parameters parameters = choice.resolved(Transport::shm);
    EXPECT_EQ(count_writes({0, 12, locality, parameters}, schedule, prove(schedule)), writes);
  }
}

TEST(Tuned, FitsLargeMachinesInLittleMemory) {
  const Locality locality = flat_machine(256);
  const auto blueprint = Catalogue().parse("tuned").front().fit(Transport::shm, 100, 256, locality);
  const Footprint footprint = blueprint->footprint();
  ASSERT_EQ(footprint.size(), 256);
  EXPECT_LE(std::ranges::max(footprint), 4096);
}

}  // namespace
}  // namespace barrier_bench
