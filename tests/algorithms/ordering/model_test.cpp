// x86 orders memory more strongly than C++ promises, so only a model shows a missing ordering.
#include <gtest/gtest.h>

#include <span>

#include "bits.hpp"
#include "checker/interleavings.hpp"
#include "shipped.hpp"

namespace barrier_bench::internal {
namespace {

using model::Verdict;

class Modelled final : public model::Subject {
 public:
  Modelled(const AlgorithmSpec& spec, int threads, Wait wait, std::uint32_t initial_value,
           Form form)
      : team_(std::vector(threads, spec), {wait, initial_value}), form_(form) {}
  void set_up() override { team_.build(); }
  void wait(int thread) override { team_.pass(thread, form_); }
  void tear_down() override { team_.destroy(); }

 private:
  ThreadTeam team_;
  Form form_;
};

model::Outcome check(const AlgorithmSpec& spec, int threads, Wait wait, model::Search search = {},
                     std::uint32_t initial_value = just_below_wrap, Form form = Form::whole) {
  Modelled subject(spec, threads, wait, initial_value, form);
  search.ranks = threads;
  // Our barriers must be right without it, since it is only there for streaming stores.
  search.ignores_fence_processor = true;
  return model::explore(subject, search);
}

AlgorithmSpec named(const std::string& name) { return Catalogue().parse(name).front(); }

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

TEST_P(EveryBarrier, OrdersPlainDataSplitPhaseToo) {
  for (const auto& [threads, wait] :
       {std::pair{2, Wait::spin}, {3, Wait::spin}, {4, Wait::sleep}}) {
    EXPECT_EQ(check(named(GetParam()), threads, wait, {}, just_below_wrap, Form::split).verdict,
              Verdict::correct)
        << threads;
  }
}

TEST_P(EveryBarrier, NeedsEachOfItsAcquiresAndReleases) {
  for (const char* const poll : {":poll=load", ":poll=rmw"}) {
    const AlgorithmSpec spec = named(GetParam() + poll);
    const model::Outcome intact = check(spec, 3, Wait::spin);
    ASSERT_GE(intact.present.count, 3);
    for (std::size_t index = 0; index < intact.present.count; ++index) {
      const model::Ordering& ordering = intact.present.items.at(index);
      EXPECT_EQ(check(spec, 3, Wait::spin, {.weakened = {&ordering, 1}}).verdict, Verdict::raced)
          << (ordering.is_acquire ? "acquire at " : "release at ") << ordering.line.file << ":"
          << ordering.line.number;
    }
  }
}

TEST_P(EveryBarrier, HangsIfAWakeUpIsLost) {
  const AlgorithmSpec spec = named(GetParam());
  EXPECT_EQ(check(spec, 2, Wait::sleep, {.drops_wake_ups = true}).verdict, Verdict::stuck);
  EXPECT_EQ(check(spec, 2, Wait::sleep, {.sleeps_without_looking = true}).verdict, Verdict::stuck);
}

INSTANTIATE_TEST_SUITE_P(Model, EveryBarrier, testing::ValuesIn(shared_memory_barriers()));

TEST(Model, LosesAWakeUpWithoutEitherOrderingOfTheCountOfSleepers) {
  const AlgorithmSpec spec = named("dissemination");
  const model::Outcome intact = check(spec, 2, Wait::sleep);
  int weakened = 0;
  for (const model::Ordering& ordering : intact.present.all()) {
    if (!std::string_view(ordering.line.file).ends_with("waiting.cpp")) continue;
    EXPECT_EQ(check(spec, 2, Wait::sleep, {.weakened = {&ordering, 1}}).verdict, Verdict::stuck);
    ++weakened;
  }
  EXPECT_EQ(weakened, 2);
}

template <class SomeBarrier>
AlgorithmSpec on_words_of_rank_0(int words) {
  return {std::make_shared<Algorithm>(
      Algorithm{{.words = [words](const Participant& self) { return self.rank == 0 ? words : 0; },
                 .make = construct<SomeBarrier>}})};
}

TEST(Model, KnowsExchangeCompareExchangeAndFetchOr) {
  const AlgorithmSpec spec = on_words_of_rank_0<Bits>(2);
  const model::Outcome intact = check(spec, 3, Wait::spin, {}, 0);
  ASSERT_EQ(intact.verdict, Verdict::correct);
  ASSERT_EQ(intact.present.count, 5);
  for (const model::Ordering& ordering : intact.present.all())
    EXPECT_EQ(check(spec, 3, Wait::spin, {.weakened = {&ordering, 1}}, 0).verdict, Verdict::raced)
        << ordering.line.number;
}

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
  const AlgorithmSpec spec = on_words_of_rank_0<Unwrapped>(1);
  EXPECT_EQ(check(spec, 2, Wait::spin, {}, 0).verdict, Verdict::correct);
  EXPECT_NE(check(spec, 2, Wait::spin).verdict, Verdict::correct);
}

}  // namespace
}  // namespace barrier_bench::internal
