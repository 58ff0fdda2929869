// x86 orders memory more strongly than C++ promises, so only a model shows a missing ordering.
#include <gtest/gtest.h>

#include "relacy.hpp"
#include "thread_team.hpp"

namespace barrier_bench {
namespace {

using model::Verdict;

class Modelled final : public model::Subject {
 public:
  Modelled(const Choice& choice, int threads, Wait wait, std::uint32_t initial_value)
      : team_(choice, threads, wait, initial_value) {}
  void set_up() override { team_.build(); }
  void wait(int thread) override { team_.wait(thread); }
  void tear_down() override { team_.destroy(); }

 private:
  ThreadTeam team_;
};

model::Outcome check(const Choice& choice, int threads, Wait wait,
                     const model::Sabotage& sabotage = {},
                     std::uint32_t initial_value = just_below_wrap) {
  Modelled subject(choice, threads, wait, initial_value);
  return model::check(subject, threads, sabotage);
}

Choice named(const std::string& name) { return Catalogue().parse(name).front(); }

class EveryBarrier : public testing::TestWithParam<std::string> {};

TEST_P(EveryBarrier, OrdersPlainDataAcrossTheWrapAround) {
  for (int threads = 2; threads <= 4; ++threads) {
    for (const Wait wait : {Wait::spin, Wait::sleep}) {
      EXPECT_EQ(check(named(GetParam()), threads, wait).verdict, Verdict::correct) << threads;
    }
    EXPECT_EQ(
        check(named(GetParam() + ":poll=rmw"), threads, Wait::yield, {}, INT32_MAX - 1).verdict,
        Verdict::correct)
        << threads;
  }
}

TEST_P(EveryBarrier, NeedsEachOfItsAcquiresAndReleases) {
  for (const char* const poll : {":poll=load", ":poll=rmw"}) {
    const Choice choice = named(GetParam() + poll);
    const model::Outcome intact = check(choice, 3, Wait::spin);
    ASSERT_GE(intact.ordering_count, 3);
    for (std::size_t index = 0; index < intact.ordering_count; ++index) {
      const model::Ordering& ordering = intact.orderings[index];
      EXPECT_EQ(check(choice, 3, Wait::spin, {.weaken = &ordering}).verdict, Verdict::raced)
          << (ordering.is_acquire ? "acquire at " : "release at ") << ordering.file << ":"
          << ordering.line;
    }
  }
}

TEST_P(EveryBarrier, HangsIfAWakeUpIsLost) {
  const Choice choice = named(GetParam());
  EXPECT_EQ(check(choice, 2, Wait::sleep, {.drop_wake_ups = true}).verdict, Verdict::stuck);
  EXPECT_EQ(check(choice, 2, Wait::sleep, {.sleep_without_looking = true}).verdict, Verdict::stuck);
}

INSTANTIATE_TEST_SUITE_P(Model, EveryBarrier, testing::ValuesIn(shared_memory_barriers()));

/// A counter that compares with a plain >=.
class Unwrapped final : public Barrier {
 public:
  explicit Unwrapped(const Team& team)
      : word_(team.word(0, 0)), waiter_(team.waiter), target_(team.initial_value) {}
  void wait() override {
    target_ += 2;
    std::ignore = word_.fetch_add(1, std::memory_order_release);
    waiter_.await_until(word_, [this](std::uint32_t value) { return value >= target_; });
  }

 private:
  Word& word_;
  Waiter waiter_;
  std::uint32_t target_;
};

TEST(Model, CatchesAComparisonThatIgnoresTheWrapAround) {
  Algorithm algorithm;
  algorithm.fit = [](const Participant& self, Transport /*transport*/) {
    return make_blueprint(self, {1, 0}, construct<Unwrapped>);
  };
  const Choice choice{std::make_shared<Algorithm>(algorithm), {}};
  EXPECT_EQ(check(choice, 2, Wait::spin, {}, 0).verdict, Verdict::correct);
  EXPECT_NE(check(choice, 2, Wait::spin).verdict, Verdict::correct);
}

}  // namespace
}  // namespace barrier_bench
