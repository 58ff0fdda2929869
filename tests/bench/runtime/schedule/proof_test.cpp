#include "runtime/schedule/proof.hpp"

#include "support.hpp"

namespace barrier_bench::internal {
namespace {

testing::AssertionResult fails(const TeamSchedule& schedule, const std::string& why) {
  return refuses([&] { prove(schedule); }, why);
}

Step signal(int rank) { return {.signal = {rank}}; }
Step await(int rank) { return {.await = {rank}}; }
Step exchange(int rank) { return {.signal = {rank}, .await = {rank}}; }

TEST(Proof, FindsAGatherWithoutARelease) {
  EXPECT_TRUE(fails({{await(1)}, {signal(0)}}, "rank 1 can leave before rank 0 has entered"));
}

TEST(Proof, FindsAReleaseThatComesBeforeTheGather) {
  const Schedule root{{.signal = {1, 2}, .await = {1, 2}}};
  EXPECT_TRUE(fails({root, {exchange(0)}, {exchange(0)}}, "rank 1 can leave before rank 2"));
}

TEST(Proof, FindsADeadlock) {
  EXPECT_TRUE(fails({{await(1), signal(1)}, {await(0), signal(0)}},
                    "rank 0 waits for ever for rank 1 in step 0"));
}

TEST(Proof, FindsSignalsAndAwaitsThatDoNotPairUp) {
  EXPECT_TRUE(fails({{exchange(1), await(1)}, {exchange(0)}},
                    "rank 0 awaits a signal that rank 1 never sends"));
  EXPECT_TRUE(fails({{exchange(1), signal(1)}, {exchange(0)}},
                    "rank 0 sends a signal that rank 1 never awaits"));
}

TEST(Proof, FindsARankThatDoesNotExist) {
  EXPECT_TRUE(fails({{exchange(2)}, {exchange(0)}}, "rank 0 names rank 2"));
  EXPECT_TRUE(fails({{exchange(1)}, {signal(0), await(-1)}}, "rank 1 names rank -1"));
}

TEST(Proof, PairsRepeatedSignalsInOrder) {
  const Proof proof = prove({{exchange(1), {}, exchange(1)}, {exchange(0), exchange(0)}});
  EXPECT_EQ(proof.awaited[1][0].sending_step, 0);
  EXPECT_EQ(proof.awaited[1][1].sending_step, 2);
  EXPECT_EQ(proof.depth, 2);
}

}  // namespace
}  // namespace barrier_bench::internal
