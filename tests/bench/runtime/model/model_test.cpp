// The model on made-up machines, whose answers can be worked out by hand.
#include <random>
#include <set>
#include <tuple>

#include "runtime/model/prediction.hpp"
#include "support.hpp"

namespace barrier_bench::internal {
namespace {

LatencyMap map_of(int cpus, const PairTime& core_to_core_ns, double message_ns = 1000) {
  LatencyMap map{PairTable(cpus), PairTable(cpus)};
  for (int one = 0; one < cpus; ++one) {
    for (int other = 0; other < one; ++other) {
      map.core_to_core.set(one, other, core_to_core_ns(one, other));
      map.message.set(one, other, message_ns);
    }
  }
  return map;
}

LatencyMap even(int cpus) {
  return map_of(cpus, [](int, int) { return 100; });
}

Seating on_all(const LatencyMap& map) {
  return pinned_to(nullptr, first_ranks(map.core_to_core.size()));
}

Prediction predicted(const std::string& name, const LatencyMap& map) {
  return predict(Catalogue().parse_one(name), on_all(map), map).value();
}

TEST(Messages, TakeOneAndAHalfOneWayTimesAHop) {
  EXPECT_DOUBLE_EQ(predicted("dissemination/mpi", even(8)).ns, 3 * 1500);
  EXPECT_DOUBLE_EQ(predicted("linear/mpi", even(2)).ns, 2 * 1500);
  const LatencyMap cache_lines_only{even(2).core_to_core};
  EXPECT_NEAR(predicted("dissemination/mpi", cache_lines_only).ns, 1.5 * (77 + 254), 1e-6);
}

TEST(Messages, KeepOneRankBusyThatSendsAndReceivesThemAll) {
  EXPECT_DOUBLE_EQ(predicted("linear/mpi", even(21)).ns, 20 * (300 + 200));
}

TEST(Flags, TakeOneTripToBeWrittenAndOneToBeRead) {
  EXPECT_DOUBLE_EQ(predicted("dissemination/shm", even(8)).ns, 3 * 200);
  EXPECT_DOUBLE_EQ(predicted("linear/shm", even(2)).ns, 2 * 200);
  EXPECT_DOUBLE_EQ(predicted("linear/shm", even(1)).ns, 0);
}

TEST(Flags, InOneLineAreWrittenInTurnAndReadTogether) {
  const auto reads = [](const std::string& name) {
    return predicted(name, even(8)).transfers.size();
  };
  EXPECT_EQ(reads("all-to-all:flags=pull"), 8 * 7);
  EXPECT_LT(reads("all-to-all:flags=pull:padding=4"), 8 * 7 / 2);
  // 24 flags lie in two lines, and each of the 16 writes to the first takes a trip.
  EXPECT_GE(predicted("dissemination:padding=4", even(8)).ns, 16 * 100);
}

TEST(Flags, ThatArePulledTakeOneStoreForAllReaders) {
  const auto releases_ns = [](const std::string& name) {
    const Prediction prediction = predicted(name, even(5));
    std::set<double> sent_ns;
    for (const Transfer& each : prediction.transfers) {
      if (each.sender == 0) sent_ns.insert(each.sent_ns);
    }
    return sent_ns;
  };
  // Rank 0 has read its four flags after 200 + 3 x 100 ns.
  EXPECT_EQ(releases_ns("linear:flags=push"), (std::set<double>{500, 525, 550, 575}));
  EXPECT_EQ(releases_ns("linear:flags=pull"), std::set<double>{500});
}

TEST(Flags, InASweepCostAQuarterTripEachAfterTheFirst) {
  const auto gathered_ns = [](const std::string& name) {
    return predicted(name, even(5)).transfers[3].received_ns;
  };
  EXPECT_EQ(gathered_ns("linear:flags=pull"), 200 + 3 * 100);
  EXPECT_EQ(gathered_ns("linear:flags=pull-swept"), 200 + 3 * 25);
}

TEST(Flags, ThatArePackedAreReadInOneTrip) {
  const auto reads_by_root = [](const std::string& name) {
    return std::ranges::count(predicted(name, even(5)).transfers, 0, &Transfer::receiver);
  };
  EXPECT_EQ(reads_by_root("linear:flags=push"), 4);
  EXPECT_LT(reads_by_root("linear:flags=push-packed"), 4);
}

TEST(Counters, InGroupsOfOneOrOfAllAreTheBarriersThatTheyJoin) {
  const auto ns = [](const std::string& name) { return predicted(name, even(8)).ns; };
  EXPECT_DOUBLE_EQ(ns("grouped-counter:size=8"), ns("sense-reversal"));
  EXPECT_DOUBLE_EQ(ns("grouped-counter:size=1:radix=2"), ns("dissemination"));
}

TEST(Counters, QueueTheirAddsAndLoseTheLineToPollers) {
  EXPECT_DOUBLE_EQ(predicted("counter", even(2)).ns, 200);
  EXPECT_DOUBLE_EQ(predicted("sense-reversal", even(2)).ns, 300);
  const auto slope = [](const std::string& name) {
    return (predicted(name, even(48)).ns - predicted(name, even(16)).ns) / 32;
  };
  // An add, the way back to a poller unless that waits elsewhere, and a quarter for the last read.
  EXPECT_NEAR(slope("counter"), 225, 1);
  EXPECT_NEAR(slope("sense-reversal"), 100, 1);
  EXPECT_DOUBLE_EQ(predicted("combining-tree:radix=16", even(16)).ns,
                   predicted("sense-reversal", even(16)).ns);
  EXPECT_LT(predicted("combining-tree", even(64)).ns, predicted("sense-reversal", even(64)).ns / 2);
}

TEST(Accesses, ThatMakeNoBarrierAreRefusedWithTheWord) {
  const auto predict_with = [](const WordAccess& awaited) {
    const Algorithm counter{
        {.words = [](const Participant&) { return 1; },
         .accesses =
             [&](const Participant&) { return WordAccesses{WordAccess::add(0, 0, 3), awaited}; }}};
    return predict({std::make_shared<Algorithm>(counter)}, on_all(even(3)), even(3)).value().ns;
  };
  EXPECT_EQ(predict_with(WordAccess::await(0, 0, 3)), predicted("counter", even(3)).ns);
  EXPECT_TRUE(refuses([&] { predict_with(WordAccess::await(0, 0, 4)); },
                      "rank 0 waits for ever for word 0 of rank 0"));
  EXPECT_TRUE(refuses([&] { predict_with(WordAccess::await(3, 0)); }, "word 0 of rank 3"));
}

TEST(CriticalPath, GoesThroughTheFarRank) {
  const LatencyMap map = map_of(3, [](int one, int) { return one == 2 ? 500 : 100; });
  std::vector<std::tuple<int, int, double>> hops;
  for (const Transfer& each : predicted("linear/shm", map).critical_path())
    hops.emplace_back(each.sender, each.receiver, each.received_ns);
  EXPECT_EQ(hops, (decltype(hops){{2, 0, 1000}, {0, 2, 2025}}));
}

TEST(Bound, IsTheQuickestWayBetweenTheFarthestRanks) {
  const LatencyMap detour =
      map_of(3, [](int one, int other) { return one - other == 2 ? 900 : 100; });
  EXPECT_EQ(bound_ns(on_all(detour), detour), 200);
}

TEST(Bound, LiesBelowEveryPrediction) {
  std::mt19937 random(5);
  for (int cpus = 2; cpus < 12; ++cpus) {
    const LatencyMap map =
        map_of(cpus, [&](int, int) { return static_cast<double>(20 + random() % 300); });
    for (const AlgorithmSpec& spec : Catalogue().parse("all,all-to-all:flags=pull:padding=4")) {
      if (const auto prediction = predict(spec, on_all(map), map)) {
        EXPECT_GE(prediction->ns, bound_ns(on_all(map), map)) << spec.name() << " at " << cpus;
      }
    }
  }
}

}  // namespace
}  // namespace barrier_bench::internal
