// What a barrier tells the model of itself is held to what its code does.
#include <random>
#include <set>

#include "runtime/model/prediction.hpp"
#include "runtime/tuning/first_choice.hpp"
#include "support.hpp"

namespace barrier_bench::internal {
namespace {

/// By owner and index.
using WordName = std::pair<int, int>;
using Changes = std::set<WordName>;

/// A rank that follows its declared accesses as far as it can without waiting.
struct OnPaper {
  WordAccesses left;

  /// Returns the words that it wrote.
  Changes go_on(std::map<WordName, int>& writes) {
    Changes written;
    while (!left.empty()) {
      const WordAccess access = left.front();
      const WordName word{access.owner, access.index};
      if (access.kind == WordAccess::Kind::await && writes[word] < access.writes) break;
      left.erase(left.begin());
      if (access.kind == WordAccess::Kind::await) continue;
      written.insert(word);
      const WordAccesses& next =
          ++writes[word] == access.writes ? access.if_last : access.otherwise;
      left.insert(left.begin(), next.begin(), next.end());
    }
    return written;
  }
};

/// The real barriers of all ranks, on one thread.
class InCode {
 public:
  InCode(const AlgorithmSpec& spec, const Locality& locality) : arrived_(ranks_in(locality)) {
    const Parameters parameters = spec.resolved(Transport::shm);
    const auto word = [this](int owner, int index) -> Word& {
      return words_.try_emplace({owner, index}, 0).first->second;
    };
    for (int rank = 0; rank < ranks_in(locality); ++rank) {
      const Participant self{rank, ranks_in(locality), locality, parameters};
      barriers_.push_back(spec.algorithm->make({self, MPI_COMM_NULL, Waiter({}), word, 0}));
    }
  }

  void arrive(int rank) {
    if (arrived_[rank]++ == 0) barriers_[rank]->split_form()->arrive();
  }

  /// Returns the words that it changed, and whether it has passed.
  std::pair<Changes, bool> go_on(int rank) {
    std::map<WordName, std::uint32_t> before;
    for (const auto& [name, word] : words_) before[name] = word.load(std::memory_order_relaxed);
    arrive(rank);
    const bool passed = barriers_[rank]->split_form()->test();
    Changes changed;
    for (const auto& [name, word] : words_) {
      if (word.load(std::memory_order_relaxed) != before[name]) changed.insert(name);
    }
    return {changed, passed};
  }

 private:
  std::map<WordName, Word> words_;
  std::vector<std::unique_ptr<Barrier>> barriers_;
  std::vector<int> arrived_;
};

std::vector<std::string> barriers_with_accesses() {
  const Catalogue catalogue;
  std::vector<std::string> names{"combining-tree:radix=2", "combining-tree:radix=3:release=flat",
                                 "grouped-counter:radix=3:size=2"};
  for (const AlgorithmSpec& spec : catalogue.all()) {
    if (spec.algorithm->accesses && spec.algorithm->form == Form::split)
      names.push_back(spec.name());
  }
  return names;
}

class EveryCounter : public testing::TestWithParam<std::string> {};

TEST_P(EveryCounter, WritesAndWaitsAsItsAccessesSayInAnyOrderOfArrival) {
  const AlgorithmSpec spec = Catalogue().parse_one(GetParam());
  std::mt19937 random(3);
  for (int ranks = 2; ranks <= 40; ++ranks) {
    Locality locality{{"Core", first_ranks(ranks)}, {"L3"}, flat_machine(ranks).front()};
    for (int rank = 0; rank < ranks; ++rank) locality[1].leader.push_back(rank - rank % 6);
    const Wiring wiring = model_of(spec, locality).value().wiring;
    std::vector<OnPaper> on_paper;
    on_paper.reserve(ranks);
    for (const WordAccesses& accesses : wiring.accesses) on_paper.push_back({accesses});
    InCode in_code(spec, locality);

    std::map<WordName, int> writes;
    std::vector<int> inside = first_ranks(ranks);
    for (int turns = 0; !inside.empty(); ++turns) {
      ASSERT_LT(turns, 100'000) << "both wait for ever";
      const int rank = inside[random() % inside.size()];
      const Changes written = on_paper[rank].go_on(writes);
      const bool passed = on_paper[rank].left.empty();
      ASSERT_EQ(in_code.go_on(rank), std::pair(written, passed)) << rank << " of " << ranks;
      if (passed) std::erase(inside, rank);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Catalogue, EveryCounter, testing::ValuesIn(barriers_with_accesses()));

/// Whether a rank can always pass while the others have arrived and do no more.
bool needs_only_arrivals(const AlgorithmSpec& spec, const Locality& locality) {
  const std::vector<int> ranks = first_ranks(ranks_in(locality));
  if (spec.algorithm->schedule) {
    const auto is_one_step = [](const auto& steps) { return steps.size() == 1; };
    return std::ranges::all_of(spec.schedule_on(locality), is_one_step);
  }
  return std::ranges::all_of(ranks, [&](int alone) {
    InCode in_code(spec, locality);
    for (const int rank : ranks) in_code.arrive(rank);
    return in_code.go_on(alone).second;
  });
}

TEST(TunedSplitPhase, ThinksOnlyOfBarriersThatNeedNothingMoreOfARankThatHasArrived) {
  EXPECT_FALSE(needs_only_arrivals(Catalogue().parse_one("combining-tree"), flat_machine(9)));
  EXPECT_FALSE(needs_only_arrivals(Catalogue().parse_one("dissemination"), flat_machine(3)));
  for (const int ranks : {2, 3, 5, 6, 13, 24, 70}) {
    Locality chiplets{{"L3"}, flat_machine(ranks).front()};
    for (int rank = 0; rank < ranks; ++rank) chiplets[0].leader.push_back(rank - rank % 4);
    for (const Locality& locality : {chiplets, flat_machine(ranks)}) {
      for (const bool spins : {true, false}) {
        for (const AlgorithmSpec& spec : short_list(locality, {Form::split, spins}))
          EXPECT_TRUE(needs_only_arrivals(spec, locality)) << spec.name() << " at " << ranks;
      }
    }
  }
}

}  // namespace
}  // namespace barrier_bench::internal
