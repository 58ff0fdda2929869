#include "runtime/schedule/wiring.hpp"

#include <fmt/format.h>

#include "runtime/catalogue/catalogue.hpp"
#include "support.hpp"

namespace barrier_bench::internal {
namespace {

/// "S2+128": a store, to the word 128 bytes into rank 2's zone. A swept await is in lower case.
std::string accesses(const std::string& name, int rank, Flags flags) {
  const TeamSchedule schedule = Catalogue().parse(name).front().schedule_on(flat_machine(4));
  const Wiring wiring = wire(schedule, prove(schedule), flags);
  std::string text;
  for (const WordAccess& access : wiring.accesses[rank]) {
    const char await = access.swept ? 'a' : 'A';
    text += fmt::format("{}{}+{} ", access.kind == WordAccess::Kind::store ? 'S' : await,
                        access.owner, wiring.words.offsets(access.owner, 128)[access.index]);
  }
  return text;
}

TEST(Wiring, PutsAFlagWithItsReader) {
  EXPECT_EQ(accesses("linear", 0, {}), "A0+0 A0+128 A0+256 S1+0 S2+0 S3+0 ");
  EXPECT_EQ(accesses("linear", 0, {.pull = true}), "A0+0 A0+128 A0+256 S2+0 ");
  EXPECT_EQ(accesses("linear", 3, {.pull = true}), "S0+256 A2+0 ");
}

TEST(Wiring, PacksAndSweepsStepByStep) {
  EXPECT_EQ(accesses("dissemination:radix=3", 0, {.packed = true}),
            "S1+0 S2+4 A0+0 A0+4 S3+128 A0+128 ");
  EXPECT_EQ(accesses("dissemination:radix=3", 0, {.swept = true}),
            "S1+0 S2+128 A0+0 a0+128 S3+256 A0+256 ");
}

TEST(Wiring, PacksNoFlagThatOthersReadToo) {
  EXPECT_EQ(accesses("linear", 0, {.pull = true, .packed = true}), "A0+0 A0+4 A0+8 S2+0 ");
  EXPECT_EQ(accesses("all-to-all", 0, {.pull = true, .packed = true}), "S2+0 A1+0 A0+0 A3+0 ");
}

}  // namespace
}  // namespace barrier_bench::internal
