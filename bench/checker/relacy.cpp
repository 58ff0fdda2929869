#include <optional>
#include <ostream>
#include <string_view>
#include <utility>

#include "barrier_bench/word.hpp"
#include "checker/interleavings.hpp"

namespace {

// Relacy turns the names of std::memory_order into macros, so these come before its header.
using Order = std::memory_order;
constexpr Order total_order = std::memory_order_seq_cst;
bool acquires(Order order) {
  return order != std::memory_order_relaxed && order != std::memory_order_release;
}
bool releases(Order order) {
  return order == std::memory_order_release || order == std::memory_order_acq_rel ||
         order == total_order;
}

}  // namespace

#include <relacy/relacy.hpp>

namespace barrier_bench {
namespace model {
namespace {

constexpr int most_episodes = 8;

/// One shared word of the barrier, as Relacy models it.
struct Cell {
  rl::atomic<std::uint32_t> word;
  /// The kernel's side of its futex.
  rl::mutex lock;
  rl::condition_variable sleepers;
};

/// The state of one interleaving.
struct World {
  std::array<std::optional<Cell>, most_words> cells;
  std::uint32_t word_count = 0;
  std::array<std::array<rl::var<int>, most_ranks>, most_episodes> data;
  /// How many episodes each rank has really entered, whatever another rank may see of that.
  std::array<int, most_ranks> episodes_entered{};
  std::array<bool, most_ranks> has_just_paused{};
  int accesses_without_change = 0;
  /// False while barriers are built and destroyed, when no rank runs.
  bool runs_ranks = false;
};

/// The search in progress. It is global because Relacy constructs the test itself, without
/// arguments.
struct Run {
  Subject* subject = nullptr;
  Search search{};
  Outcome outcome;
  World* world = nullptr;
} run;

/// Ends the search with this verdict.
void fail(Verdict verdict) {
  run.outcome.verdict = verdict;
  RL_ASSERT(false);
}

bool is_in_waiter(const Word::Caller& caller) {
  const std::string_view file = caller.line.file_name();
  return file.ends_with("barrier_bench/waiter.hpp") || file.ends_with("execute/waiting.cpp");
}

/// Notes one half of an access's ordering, and tells whether it is in force.
bool orders(const Word::Caller& caller, bool is_acquire, bool is_written) {
  const Ordering ordering{{caller.line.file_name(), caller.line.line()}, is_acquire};
  Orderings& known = is_written ? run.outcome.present : run.outcome.absent;
  if ((is_written || !is_in_waiter(caller)) && known.count < known.items.size() &&
      !contains(known.all(), ordering))
    known.items.at(known.count++) = ordering;
  return is_written ? !contains(run.search.weakened, ordering)
                    : contains(run.search.strengthened, ordering);
}

rl::memory_order to_relacy_order(bool acquire, bool release, Order order) {
  if (order == total_order) return rl::mo_seq_cst;
  if (acquire) return release ? rl::mo_acq_rel : rl::mo_acquire;
  return release ? rl::mo_release : rl::mo_relaxed;
}

enum class Access { read, write, both };

/// Notes an access to a word, and returns the order with which Relacy is to make it.
rl::memory_order begin_access(Access access, Order order, const Word::Caller& caller) {
  // Ranks are scheduled at random, so by then each has looked at its word hundreds of times.
  constexpr int stuck_after = 3000;
  Word::note(caller);
  if (run.world->runs_ranks) {
    run.world->has_just_paused.at(rl::thread_index()) = false;
    if (++run.world->accesses_without_change > stuck_after) fail(Verdict::stuck);
  }
  const bool acquire = access != Access::write && orders(caller, true, acquires(order));
  const bool release = access != Access::read && orders(caller, false, releases(order));
  return to_relacy_order(acquire, release, order);
}

/// Notes progress if a write changed its word, and returns the word's earlier value.
std::uint32_t after_write(std::uint32_t before, std::uint32_t after) {
  if (before != after) run.world->accesses_without_change = 0;
  return before;
}

/// The test that Relacy runs for each interleaving.
template <int ranks>
struct Suite : rl::test_suite<Suite<ranks>, ranks> {
  World world;

  void before() {
    run.world = &world;
    run.outcome.ranks = {};
    run.subject->set_up();
    world.runs_ranks = true;
  }
  void after() {
    world.runs_ranks = false;
    run.subject->tear_down();
  }

  /// One rank. It writes plain data before each barrier, and reads every rank's after it.
  void thread(unsigned index) {
    Outcome& outcome = run.outcome;
    for (int episode = 0; episode < run.search.episodes; ++episode) {
      auto& data = world.data.at(episode);
      data[index]($) = 1;
      world.episodes_entered[index] = episode + 1;
      outcome.ranks[index].is_inside = true;
      run.subject->wait(static_cast<int>(index));
      outcome.ranks[index].is_inside = false;
      world.accesses_without_change = 0;
      for (int other = 0; other < ranks; ++other) {
        std::tie(outcome.rank, outcome.other, outcome.episode) = std::tuple(index, other, episode);
        if (world.episodes_entered[other] <= episode) fail(Verdict::left_early);
        RL_ASSERT(data[other]($) == 1);
      }
    }
  }
};

Cell& cell(std::uint32_t index) { return run.world->cells.at(index).value(); }

}  // namespace

Outcome explore(Subject& subject, const Search& search) {
  run = {&subject, search, {}, nullptr};
  std::ostream nowhere(nullptr);
  rl::test_params parameters;
  parameters.iteration_count = search.interleavings;
  parameters.execution_depth_limit = 1'000'000;
  parameters.output_stream = parameters.progress_stream = &nowhere;
  // Otherwise Relacy plays a failure again, and a barrier with static variables would not repeat
  // it.
  parameters.output_history = true;
  if (search.ranks == 2) rl::simulate<Suite<2>>(parameters);
  if (search.ranks == 3) rl::simulate<Suite<3>>(parameters);
  if (search.ranks == 4) rl::simulate<Suite<4>>(parameters);

  const rl::test_result_e result = parameters.test_result;
  if (result == rl::test_result_data_race) run.outcome.verdict = Verdict::raced;
  if (result == rl::test_result_deadlock) run.outcome.verdict = Verdict::stuck;
  if (result != rl::test_result_success && run.outcome.verdict == Verdict::correct)
    run.outcome.verdict = Verdict::too_long;
  return run.outcome;
}

void fence(Order order) {
  const rl::memory_order relacy_order = to_relacy_order(acquires(order), releases(order), order);
  if (run.world != nullptr && run.world->runs_ranks && relacy_order != rl::mo_relaxed)
    rl::atomic_thread_fence(relacy_order, $);
}

}  // namespace model

using model::Access;
using model::after_write;
using model::begin_access;
using model::cell;
using model::run;

void Word::note(Caller caller) {
  if (run.world->runs_ranks && !model::is_in_waiter(caller))
    run.outcome.ranks.at(rl::thread_index()).latest = {caller.line.file_name(), caller.line.line()};
}

Word::Word(std::uint32_t value) : index_(run.world->word_count++) {
  run.world->cells.at(index_).emplace().word.store(value, rl::mo_relaxed, $);
}

std::uint32_t Word::load(Order order, Caller caller) const {
  return cell(index_).word.load(begin_access(Access::read, order, caller), $);
}

void Word::store(std::uint32_t value, Order order, Caller caller) const {
  cell(index_).word.store(value, begin_access(Access::write, order, caller), $);
  run.world->accesses_without_change = 0;
}

std::uint32_t Word::fetch_add(std::uint32_t amount, Order order, Caller caller) const {
  const std::uint32_t before =
      cell(index_).word.fetch_add(amount, begin_access(Access::both, order, caller), $);
  return after_write(before, before + amount);
}

std::uint32_t Word::fetch_or(std::uint32_t bits, Order order, Caller caller) const {
  const std::uint32_t before =
      cell(index_).word.fetch_or(bits, begin_access(Access::both, order, caller), $);
  return after_write(before, before | bits);
}

std::uint32_t Word::exchange(std::uint32_t value, Order order, Caller caller) const {
  return after_write(
      cell(index_).word.exchange(value, begin_access(Access::both, order, caller), $), value);
}

bool Word::compare_exchange(std::uint32_t& expected, std::uint32_t value, Order order,
                            Caller caller) const {
  const bool swapped = cell(index_).word.compare_exchange_strong(
      expected, value, begin_access(Access::both, order, caller), $);
  if (swapped) after_write(expected, value);
  return swapped;
}

/// The Waiter's sleeps never time out here, so that a lost wake-up is a deadlock. A barrier's own
/// may end early, as a signal would end them, and a short one is a pause that needs no wake-up.
bool Word::sleep_while(std::uint32_t value, std::int64_t timeout_ns, Caller caller) const {
  constexpr std::int64_t longest_pause_ns = 10'000'000;
  note(caller);
  if (!model::is_in_waiter(caller) && (timeout_ns <= longest_pause_ns || rl::rand(4) == 0)) {
    rl::yield(1, $);
    return timeout_ns > longest_pause_ns || rl::rand(2) == 0;
  }
  model::Cell& futex = cell(index_);
  futex.lock.lock($);
  if (run.search.sleeps_without_looking || futex.word.load(rl::mo_relaxed, $) == value) {
    bool& is_asleep = run.outcome.ranks.at(rl::thread_index()).is_asleep;
    is_asleep = true;
    futex.sleepers.wait(futex.lock, $);
    is_asleep = false;
  }
  futex.lock.unlock($);
  return true;
}

void Word::wake_sleepers() const {
  if (run.search.drops_wake_ups || !run.world->runs_ranks) return;
  cell(index_).lock.lock($);
  cell(index_).sleepers.notify_all($);
  cell(index_).lock.unlock($);
}

void fence_processor() {
  if (!run.search.ignores_fence_processor) model::fence(total_order);
}

/// A long run of pauses is one step, or it would use up the search.
void pause_processor() {
  if (run.world->runs_ranks &&
      !std::exchange(run.world->has_just_paused.at(rl::thread_index()), true))
    rl::yield(1, $);
}

void yield_processor() { pause_processor(); }

}  // namespace barrier_bench
