#include "runtime/catalogue/catalogue.hpp"

#include <algorithm>
#include <random>

#include "support.hpp"

namespace barrier_bench::internal {
namespace {

std::vector<std::string> names(const std::string& list) {
  std::vector<std::string> found;
  for (const AlgorithmSpec& spec : Catalogue().parse(list)) found.push_back(spec.name());
  return found;
}

TEST(Choices, IgnoreCaseUnderscoresAndSpacesAndSortTheirParameters) {
  EXPECT_EQ(names("Recursive_Doubling , TREE:Radix=03:FLAGS=Pull"),
            (std::vector<std::string>{"recursive-doubling", "tree:flags=pull:radix=3"}));
}

TEST(Choices, ExpandRanges) {
  EXPECT_EQ(names("tree:radix=2..4"),
            (std::vector<std::string>{"tree:radix=2", "tree:radix=3", "tree:radix=4"}));
}

TEST(Choices, TakeListsOfValuesUntilANameFollows) {
  EXPECT_EQ(names("tree:radix=2,5-6:flags=pull,counter:poll=load-2,rmw,Linear,mcs:padding=4..16"),
            (std::vector<std::string>{"tree:flags=pull:radix=2", "tree:flags=pull:radix=5",
                                      "tree:flags=pull:radix=6", "counter:poll=load-2",
                                      "counter:poll=rmw", "linear", "mcs:padding=4",
                                      "mcs:padding=8", "mcs:padding=16"}));
}

TEST(Choices, WithASharedMemoryParameterDoNotRunOverMpi) {
  const std::vector<AlgorithmSpec> specs = Catalogue().parse("tree:padding=64,tree:radix=3");
  EXPECT_FALSE(specs[0].runs_on(Transport::mpi));
  EXPECT_TRUE(specs[0].runs_on(Transport::shm));
  EXPECT_TRUE(specs[1].runs_on(Transport::mpi));
}

TEST(Choices, AreRefusedWithTheCauseAndTheValidValues) {
  const std::map<std::string, std::string> causes{
      {"trea", "tournament, tree"},
      {"tree,", "unknown algorithm ''"},
      {"tree:fan=2", "choose from: radix, padding"},
      {"pthread:radix=2", "there are none"},
      {"tree:radix", "key=value"},
      {"tree:radix=1", "2..1024"},
      {"tree:radix=2.5", "2..1024"},
      {"tree:radix=99999999999999999999", "2..1024"},
      {"tree:radix=4..2", "write 2..4"},
      {"tree:radix=2:RADIX=3", "twice"},
      {"tree:padding=6", "multiple of 4"},
      {"tree:flags=shove", "push, pull"},
      {"tree:radix=2,countr", "Nor is 'countr' a name"},
      {"layered:levels=x1", "like g4-x4-x2"},
      {"layered:levels=x4-", "like g4-x4-x2"},
      {"layered:levels=-x4", "like g4-x4-x2"},
      {"layered:levels=x4g2", "like g4-x4-x2"},
      {"layered:levels=y4", "like g4-x4-x2"},
      {"layered:levels=g", "like g4-x4-x2"},
      {"layered:levels=g99999999999", "like g4-x4-x2"},
      {"counter/mpi", "does not run over mpi"},
      {"tree/tcp", "shm, mpi"},
      {"tree:radix=2..1000:padding=4..4096", "limit"},
      {"tree:radix=-9223372036854775808..9223372036854775807", "limit"},
  };
  for (const auto& entry : causes) {
    EXPECT_TRUE(refuses([&] { names(entry.first); }, entry.second)) << entry.first;
  }
}

TEST(Choices, OfRandomPiecesAreRefusedOrReadBackAsThemselves) {
  const std::vector<std::string> pieces{
      "tree", "Counter", ":radix=", ":padding=", ":flags=", "pull", "4",    "8",
      "..",   ",",       ":",       "=",         " ",       "-",    "\xff", "all"};
  std::mt19937 random(1);
  int accepted = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string text = pieces[random() % 2];
    for (auto more = random() % 5; more > 0; --more) text += pieces[random() % pieces.size()];
    std::vector<std::string> read;
    try {
      read = names(text);
    } catch (const Error& error) {
      ASSERT_STRNE(error.what(), "") << text;
      continue;
    }
    accepted += text.find('=') != std::string::npos ? 1 : 0;
    ASSERT_EQ(names(read.back()), std::vector{read.back()}) << text;
  }
  EXPECT_GT(accepted, 50);
}

}  // namespace
}  // namespace barrier_bench::internal
