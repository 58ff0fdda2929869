#include "drop_in/take_over.hpp"

#include <array>
#include <cmath>

#include "drop_in/settings.hpp"
#include "runtime/machine/clock.hpp"
#include "runtime/tuning/budget.hpp"
#include "runtime/tuning/tuned.hpp"
#include "support/deep_stack.hpp"
#include "support/resource_limits.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

/// After so many barriers a replacement is first considered, which is early enough to fall in a
/// benchmark's warm-up. MPI_COMM_WORLD need not wait as long, since it is never short-lived.
constexpr std::uint64_t first_chance_of_world = 8;
constexpr std::uint64_t first_chance = 64;
/// Even at 100 ns saved each, so many barriers pay for a set-up.
constexpr std::uint64_t barriers_per_setup = 1 << 13;
/// The most replacements that may hold MPI objects. Each keeps up to four of MPICH's 2,048
/// communicator contexts.
constexpr std::size_t most_kept = 64;

/// The set-ups that this process can afford. It starts with a few, and earns more by saving time.
std::atomic<std::int64_t> affordable_setups = 4;

/// Whether the barrier holds nothing but shared memory. A plug-in's own class may make MPI objects,
/// and free them in its destructor.
bool is_plain_memory(const AlgorithmSpec& spec, const TuningFile* file) {
  if (is_tuned(spec) && file != nullptr) {
    return std::ranges::none_of(registered_algorithms(), [&](const auto& algorithm) {
      const auto names_it = [&](const TuningEntry& entry) {
        return same_name(split(entry.barrier, ':').front(), algorithm->name);
      };
      return std::ranges::any_of(file->entries, names_it) && !algorithm->schedule &&
             algorithm->is_plugin();
    });
  }
  return spec.transport() == Transport::shm &&
         (spec.algorithm->schedule || !spec.algorithm->is_plugin());
}

/// The ranks of `communicator` on this node. A job that is not connected lies on one.
std::vector<int> neighbours_in(MPI_Comm communicator, const Job& job) {
  if (!job.ranks()) return first_ranks(size_of(communicator));
  std::vector<int> members = members_of(job.ranks()->node(), communicator);
  std::erase(members, MPI_UNDEFINED);
  return members;
}

}  // namespace

TakeOver::TakeOver(MPI_Comm communicator, Job& job)
    : next_decision_(settings().take_over_at.value_or(
          communicator == MPI_COMM_WORLD ? first_chance_of_world : first_chance)),
      communicator_(communicator),
      job_(job) {}

bool TakeOver::is_local_to_job() {
  if (!local_to_job_) local_to_job_ = within_this_job(communicator_);
  return *local_to_job_;
}

bool TakeOver::find_obstacle() {
  if (!is_local_to_job()) {
    handling_ = Handling::other_job;
  } else if (is_inter(communicator_)) {
    handling_ = Handling::intercommunicator;
  } else if (size_of(communicator_) == 1) {
    handling_ = Handling::one_rank;
  }
  return handling_ != Handling::too_early;
}

void TakeOver::decide() {
  if (handling_ == Handling::too_early) {
    return with_deep_stack([this] {
      if (!find_obstacle()) handling_ = consider_replacing();
    });
  }
  if (handling_ != Handling::replaced && handling_ != Handling::not_asked) return;
  next_decision_ += barriers_per_setup;
  ++affordable_setups;
}

struct TakeOver::Survey {
  /// The replacement would hold no MPI object.
  bool is_plain;
  /// This rank's node, by its first rank, and how many there are.
  int node;
  int nodes;
  bool can_afford;
  bool can_share;
  bool is_short_of_memory;
  Job::Order order;
};

TakeOver::Survey TakeOver::survey(const TuningFile* file) {
  const std::optional<AlgorithmSpec>& wanted = settings().wanted;
  const int rank = rank_in(communicator_);
  const int ranks = size_of(communicator_);
  const std::vector<int> neighbours = neighbours_in(communicator_, job_);
  const int node = std::ranges::min(neighbours);
  const bool plain = !wanted || (std::ssize(neighbours) == ranks && is_plain_memory(*wanted, file));
  const bool has_room =
      plain || (job_.ranks() && job_.free_an_unused_replacement(communicator_) < most_kept);
  const auto count = [](bool holds) { return holds ? 1.0 : 0.0; };
  std::array sums{count(rank == node),
                  count(!has_room || (sets_up_on_credit() && affordable_setups <= 0)),
                  count(!plain || !job_.can_share_replacement(communicator_)),
                  count(!has_spare_memory(ranks)),
                  static_cast<double>(job_.ever_kept()),
                  rank == 0 && !plain ? static_cast<double>(unguessable_token() >> 12U) : 0.0};
  combine(communicator_, sums, MPI_SUM);
  const auto [nodes, cannot_afford, cannot_share, short_of_memory, ever_kept, token] = sums;
  return {plain,
          node,
          static_cast<int>(nodes),
          cannot_afford == 0,
          cannot_share == 0,
          short_of_memory > 0,
          {ever_kept, token}};
}

bool TakeOver::sets_up_on_credit() const {
  return barriers_ < barriers_per_setup && !settings().take_over_at;
}

/// All ranks have just passed the library's barrier, so blocking collectives can follow it. A
/// profile of the library's barrier takes the same decisions, to learn what would be replaced.
Handling TakeOver::consider_replacing() {
  const std::optional<AlgorithmSpec>& wanted = settings().wanted;
  if (!job_.is_agreed() || (!wanted && settings().profile.empty())) return Handling::failed;
  const auto give_up = [this](const char* cause) {
    if (rank_in(communicator_) == 0) warn(cause);
    return Handling::failed;
  };
  const auto file = job_.tuning_file(communicator_);
  const Survey found = survey(file.get());
  if (!found.is_plain && !job_.ranks())
    return give_up("without MPI_Init, only our own barriers and schedules over shm can be had");
  // With one rank on each node, two levels would be the library's barrier and a little more.
  if (found.nodes == size_of(communicator_) && (!wanted || wanted->transport() == Transport::shm))
    return Handling::one_rank_per_node;

  if (found.can_share && job_.shared_replacement()) {
    replacement_ = job_.shared_replacement();
    return adopt(/*setup_ns=*/0);
  }
  if (found.is_short_of_memory)
    return give_up("a limit on memory (ulimit -v or -d) leaves a rank too little for a set-up");
  if (found.can_afford) return set_up(found, file.get());
  next_decision_ = barriers_ + barriers_per_setup;
  return Handling::too_early;
}

Handling TakeOver::set_up(const Survey& found, const TuningFile* file) {
  const std::int64_t start = now_ns();
  if (sets_up_on_credit()) --affordable_setups;
  replacement_ = std::make_shared<Replacement>();
  const std::string failure = failure_of([&] {
    if (!settings().wanted) return;
    connect(found);
    build(file);
  });
  if (!failure.empty()) {
    if (rank_in(communicator_) == 0) warn(split(failure, '\n').front());
    replacement_.reset();
    return Handling::failed;
  }
  if (found.can_share) job_.shared_replacement() = replacement_;
  return adopt(ns_since(start));
}

/// Gives the replacement its communicators. A shared one outlasts this communicator, so it borrows
/// the job's. One that needs its own makes them from the job's: made from the program's, they could
/// cross a pending MPI_Comm_idup.
void TakeOver::connect(const Survey& found) {
  if (found.is_plain) {
    MPI_Comm borrowed = found.can_share ? job_.ranks()->all() : communicator_;
    replacement_->ranks = std::make_shared<Communicators>(Communicators::borrowing(borrowed));
    return;
  }
  constexpr double tags = 32767;  // As many as every library has.
  together(communicator_, [&] {
    const auto tag = static_cast<int>(std::fmod(found.order.second, tags));
    replacement_->ranks = std::make_shared<Communicators>(
        Communicator::like(communicator_, job_.ranks()->all(), tag), found.nodes, found.node);
  });
  job_.keep(found.order, replacement_);
}

/// Throws on all ranks.
void TakeOver::build(const TuningFile* file) {
  const Tuning tuning{
      settings().tune_after ? Tuning::Races::at_each_review : Tuning::Races::when_earned,
      settings().tune_after.value_or(barriers_before_first_race)};
  replacement_->barrier = std::make_unique<StandaloneBarrier>(
      replacement_->ranks, job_.engine(),
      BarrierRequest{settings().wanted.value(), settings().wait, Form::whole, tuning}, file,
      job_.node_is_crowded());
}

Handling TakeOver::adopt(double setup_ns) {
  barriers_ = 0;
  next_decision_ = barriers_per_setup;
  if (!settings().wanted) return Handling::not_asked;
  if (rank_in(communicator_) == 0 && settings().verbose) name_for_report(setup_ns);
  const StandaloneBarrier& barrier = *replacement_->barrier;
  const Choice choice = barrier.assembler().choice();
  // A race may later turn away from the library, but a tuning file has the last word.
  if (replacement_->ranks->nodes() == 1 && choice.chosen == "mpi-barrier" &&
      choice.source == Choice::Source::file) {
    replacement_.reset();
    return Handling::library_won;
  }
  barrier_ = &barrier.inner();
  if (counts_ == nullptr) plain_ = dynamic_cast<ProgramBarrier*>(barrier_);
  return Handling::replaced;
}

void TakeOver::count_for_report() {
  counts_->barriers.fetch_add(1, std::memory_order_relaxed);
  const Assembler& assembler = replacement_->barrier->assembler();
  if (std::exchange(reviews_reported_, assembler.reviews()) == assembler.reviews()) return;
  name_for_report(assembler.review_ns() -
                  std::exchange(replacement_->review_ns_reported, assembler.review_ns()));
}

void TakeOver::name_for_report(double setup_ns) {
  const Choice choice = replacement_->barrier->assembler().choice();
  const std::string name = choice.chosen.empty() ? settings().wanted.value().full_name()
                                                 : Catalogue().parse_one(choice.chosen).full_name();
  UseCounts& counts =
      counts_of({name, size_of(communicator_), replacement_->ranks->nodes(), choice.source});
  if (std::exchange(counts_, &counts) != &counts) ++counts.communicators;
  counts.setup_ns += static_cast<std::int64_t>(setup_ns);
}

}  // namespace barrier_bench::internal::drop_in
