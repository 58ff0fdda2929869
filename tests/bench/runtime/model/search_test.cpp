#include "runtime/model/search.hpp"

#include <barrier>
#include <thread>

#include "support.hpp"

namespace barrier_bench::internal {
namespace {

const Locality packages_of_six{{"Package", {0, 0, 0, 0, 0, 0, 6, 6, 6, 6, 6, 6}},
                               {"Machine", std::vector<int>(12)}};

std::vector<std::string> found(const std::string& starts, const Locality& locality,
                               const Searchers& searchers = {}) {
  const PairTime message_ns = [](int one, int other) { return one / 6 == other / 6 ? 100 : 1000; };
  std::vector<std::string> names;
  for (const AlgorithmSpec& spec :
       search(Catalogue().parse(starts), Transport::mpi, locality, message_ns, searchers))
    names.push_back(spec.name());
  return names;
}

TEST(Search, FindsTheScheduleThatCrossesOnce) {
  const AlgorithmSpec best = Catalogue().parse(found("all", packages_of_six).front()).front();
  const TeamSchedule schedule = best.schedule_on(packages_of_six);
  EXPECT_EQ(std::tuple(best.algorithm->name, prove(schedule).depth), std::tuple("layered", 2));
  EXPECT_EQ(schedule[0].back().await, std::vector{6});
}

TEST(Search, ListsABarrierOnceUnderItsFirstName) {
  EXPECT_EQ(found("dissemination,all-to-all,layered,tree,linear,tuned", flat_machine(2)),
            (std::vector<std::string>{"dissemination", "tree"}));
}

TEST(Search, ThatIsSharedGivesEachSearcherWhatOneFindsAlone) {
  constexpr int size = 3;
  std::barrier together(size);
  std::array<std::vector<double>, size> posted;
  const auto search_as = [&](int rank) {
    const auto maximize = [&](std::span<double> values) {
      posted[rank].assign(values.begin(), values.end());
      together.arrive_and_wait();
      for (const std::vector<double>& theirs : posted)
        std::ranges::transform(values, theirs, values.begin(), std::ranges::max);
      together.arrive_and_wait();
    };
    EXPECT_EQ(found("layered,tree", packages_of_six, {rank, size, maximize}),
              found("layered,tree", packages_of_six));
  };
  const std::jthread first(search_as, 1);
  const std::jthread second(search_as, 2);
  search_as(0);
}

}  // namespace
}  // namespace barrier_bench::internal
