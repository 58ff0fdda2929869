#include "relacy.hpp"

#include <cstring>
#include <ostream>

#include "barrier_bench/word.hpp"

namespace {

// Relacy turns these names into macros.
bool acquires(std::memory_order order) {
  return order != std::memory_order_relaxed && order != std::memory_order_release;
}
bool releases(std::memory_order order) {
  return order != std::memory_order_relaxed && order != std::memory_order_acquire;
}

}  // namespace

#include <relacy/relacy.hpp>

// Relacy's allocation functions are inline. The other files need all of them, or none.
#undef new
#undef delete
[[gnu::used]] void* (*const relacy_new)(std::size_t) = &::operator new;
[[gnu::used]] void (*const relacy_delete)(void*) = &::operator delete;

namespace barrier_bench {
namespace model {
namespace {

constexpr int episodes = 3;
constexpr int most_threads = 4;
/// With their counts of sleepers.
constexpr int most_words = 32;

struct World {
  std::array<rl::atomic<std::uint32_t>, most_words> words;
  std::uint32_t word_count = 0;
  /// The kernel's side of each futex.
  std::array<rl::mutex, most_words> locks;
  std::array<rl::condition_variable, most_words> sleepers;
  std::array<std::array<rl::var<int>, most_threads>, episodes> data;
};

struct Run {
  Subject* subject = nullptr;
  Sabotage sabotage;
  Outcome outcome;
  World* world = nullptr;
} run;

bool same(const Ordering& left, const Ordering& right) {
  return left.line == right.line && left.is_acquire == right.is_acquire &&
         std::strcmp(left.file, right.file) == 0;
}

/// Notes the ordering, and tells whether it is left in force.
bool keeps(const Ordering& ordering) {
  Outcome& outcome = run.outcome;
  std::size_t index = 0;
  while (index < outcome.ordering_count && !same(outcome.orderings[index], ordering)) ++index;
  if (index == outcome.ordering_count) outcome.orderings.at(outcome.ordering_count++) = ordering;
  return run.sabotage.weaken == nullptr || !same(*run.sabotage.weaken, ordering);
}

rl::memory_order translate(std::memory_order order, const Word::Line& line) {
  const bool acquire = acquires(order) && keeps({line.file_name(), line.line(), true});
  const bool release = releases(order) && keeps({line.file_name(), line.line(), false});
  if (acquire) return release ? rl::mo_acq_rel : rl::mo_acquire;
  return release ? rl::mo_release : rl::mo_relaxed;
}

template <int threads>
struct Suite : rl::test_suite<Suite<threads>, threads> {
  World world;

  void before() {
    run.world = &world;
    run.subject->set_up();
  }
  static void after() { run.subject->tear_down(); }

  void thread(unsigned index) {
    for (auto& data : world.data) {
      data[index]($) = 1;
      run.subject->wait(static_cast<int>(index));
      for (int other = 0; other < threads; ++other) RL_ASSERT(data[other]($) == 1);
    }
  }
};

}  // namespace

Outcome check(Subject& subject, int threads, const Sabotage& sabotage) {
  run = {&subject, sabotage, {}, nullptr};
  std::ostream nowhere(nullptr);
  rl::test_params parameters;
  parameters.iteration_count = 5000;
  parameters.execution_depth_limit = 20'000;
  parameters.output_stream = parameters.progress_stream = &nowhere;
  if (threads == 2) rl::simulate<Suite<2>>(parameters);
  if (threads == 3) rl::simulate<Suite<3>>(parameters);
  if (threads == 4) rl::simulate<Suite<4>>(parameters);

  const rl::test_result_e result = parameters.test_result;
  const bool stuck = result == rl::test_result_deadlock || result == rl::test_result_livelock;
  if (result != rl::test_result_success)
    run.outcome.verdict = stuck ? Verdict::stuck : Verdict::raced;
  return run.outcome;
}

}  // namespace model

using model::run;

Word::Word(std::uint32_t value) : index_(run.world->word_count++) {
  run.world->words.at(index_).store(value, rl::mo_relaxed, $);
}

std::uint32_t Word::load(std::memory_order order, Line line) const {
  return run.world->words[index_].load(model::translate(order, line), $);
}

void Word::store(std::uint32_t value, std::memory_order order, Line line) const {
  run.world->words[index_].store(value, model::translate(order, line), $);
}

std::uint32_t Word::fetch_add(std::uint32_t amount, std::memory_order order, Line line) const {
  return run.world->words[index_].fetch_add(amount, model::translate(order, line), $);
}

std::uint32_t Word::fetch_or(std::uint32_t bits, std::memory_order order, Line line) const {
  return run.world->words[index_].fetch_or(bits, model::translate(order, line), $);
}

std::uint32_t Word::exchange(std::uint32_t value, std::memory_order order, Line line) const {
  return run.world->words[index_].exchange(value, model::translate(order, line), $);
}

bool Word::compare_exchange(std::uint32_t& expected, std::uint32_t value, std::memory_order order,
                            Line line) const {
  return run.world->words[index_].compare_exchange_strong(expected, value,
                                                          model::translate(order, line), $);
}

bool Word::sleep_while(std::uint32_t value, std::int64_t /*timeout_ns*/) const {
  rl::mutex& lock = run.world->locks[index_];
  lock.lock($);
  if (run.sabotage.sleep_without_looking ||
      run.world->words[index_].load(rl::mo_relaxed, $) == value) {
    run.world->sleepers[index_].wait(lock, $);
  }
  lock.unlock($);
  return true;
}

void Word::wake_sleepers() const {
  if (run.sabotage.drop_wake_ups) return;
  run.world->locks[index_].lock($);
  run.world->sleepers[index_].notify_all($);
  run.world->locks[index_].unlock($);
}

void pause_processor() { rl::yield(1, $); }
void yield_processor() { rl::yield(1, $); }

}  // namespace barrier_bench
