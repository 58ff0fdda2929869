#include "drop_in/take_over.hpp"

#include <array>
#include <cmath>

#include "drop_in/settings.hpp"
#include "runtime/machine/clock.hpp"
#include "runtime/tuning/budget.hpp"
#include "runtime/tuning/tuned.hpp"
#include "support/deep_stack.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

/// A first chance comes early enough to fall in a benchmark's warm-up. The world is never
/// short-lived.
constexpr std::uint64_t first_chance_of_world = 8;
constexpr std::uint64_t first_chance = 64;
/// Even at 100 ns saved each, so many barriers pay for a set-up.
constexpr std::uint64_t barriers_per_setup = 1 << 13;
/// Of those that hold MPI objects. Each keeps up to four of MPICH's 2,048 communicator contexts.
constexpr std::size_t most_kept = 64;

/// The set-ups that this process can afford. The first few are a loan.
std::atomic<std::int64_t> setups_in_hand = 4;

/// A plug-in's own class may make MPI objects, and free them in its destructor.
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
    : next_review_(settings().take_over_at.value_or(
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

void TakeOver::review() {
  if (handling_ == Handling::too_early) {
    return with_deep_stack([this] {
      if (!find_obstacle()) handling_ = consider_replacing();
    });
  }
  if (handling_ != Handling::replaced && handling_ != Handling::not_asked) return;
  next_review_ += barriers_per_setup;
  ++setups_in_hand;
}

/// All ranks have just passed the library's barrier, so blocking collectives can follow it. A
/// profile of the library's barrier takes the same decisions, to learn what would be replaced.
Handling TakeOver::consider_replacing() {
  const std::optional<AlgorithmSpec>& wanted = settings().wanted;
  if (!job_.is_agreed() || (!wanted && settings().profile.empty())) return Handling::failed;
  const int rank = rank_in(communicator_);
  const std::vector<int> neighbours = neighbours_in(communicator_, job_);
  const int node = std::ranges::min(neighbours);
  const auto file = job_.tuning_file(communicator_);
  const bool plain = !wanted || (std::ssize(neighbours) == size_of(communicator_) &&
                                 is_plain_memory(*wanted, file.get()));
  if (!plain && !job_.ranks()) {
    if (rank == 0)
      warn("without MPI_Init, only our own barriers and schedules over shm can be had");
    return Handling::failed;
  }

  const bool on_loan = barriers_ < barriers_per_setup && !settings().take_over_at;
  const bool has_room = plain || job_.free_one_given_up(communicator_) < most_kept;
  std::array<double, 4> sums{
      has_room && (!on_loan || setups_in_hand > 0) ? 0.0 : 1.0, rank == node ? 1.0 : 0.0,
      static_cast<double>(job_.ever_kept()),
      rank == 0 && !plain ? static_cast<double>(unguessable_token() >> 12U) : 0.0};
  combine(communicator_, sums, MPI_SUM);
  const auto [unwilling, nodes, ever_kept, token] = sums;
  // With one rank on each node, two levels would be the library's barrier and a little more.
  if (nodes == size_of(communicator_) && (!wanted || wanted->transport() == Transport::shm))
    return Handling::one_rank_per_node;
  if (unwilling > 0) {
    next_review_ = barriers_ + barriers_per_setup;
    return Handling::too_early;
  }

  if (on_loan) --setups_in_hand;
  barriers_ = 0;
  next_review_ = barriers_per_setup;
  if (!wanted) return Handling::not_asked;
  replacement_ = std::make_shared<Replacement>();
  const std::string failure = failure_of([&] {
    if (plain) {
      replacement_->ranks =
          std::make_shared<Communicators>(Communicators::borrowing(communicator_));
    } else {
      connect(static_cast<int>(nodes), node, {ever_kept, token});
    }
    replace(file.get());
  });
  if (!failure.empty() && rank == 0) warn(split(failure, '\n').front());
  if (replaced()) return Handling::replaced;
  replacement_.reset();
  return failure.empty() ? Handling::library_won : Handling::failed;
}

/// From the job's communicator: one made from the program's could cross a pending MPI_Comm_idup.
void TakeOver::connect(int nodes, int node, Job::Order order) {
  constexpr double tags = 32767;  // As many as every library has.
  together(communicator_, [&] {
    const auto tag = static_cast<int>(std::fmod(order.second, tags));
    replacement_->ranks = std::make_shared<Communicators>(
        Communicator::like(communicator_, job_.ranks()->all(), tag), nodes, node);
  });
  job_.keep(order, replacement_);
}

/// Throws on all ranks.
void TakeOver::replace(const TuningFile* file) {
  const std::int64_t start = now_ns();
  const Tuning tuning{.races_after = settings().tune_after.value_or(barriers_before_first_race),
                      .is_forced = settings().tune_after.has_value()};
  auto& [ranks, barrier] = *replacement_;
  barrier = std::make_unique<StandaloneBarrier>(
      ranks, job_.engine(),
      BarrierRequest{settings().wanted.value(), settings().wait, Form::whole, tuning}, file);
  if (ranks->rank() == 0 && settings().verbose) name_for_report(ns_since(start));
  // Where the library has won, it keeps the barrier.
  if (ranks->nodes() > 1 || barrier->assembler().choice().chosen != "mpi-barrier")
    barrier_ = &barrier->inner();
  if (service_ == nullptr) plain_ = dynamic_cast<ProgramBarrier*>(barrier_);
}

void TakeOver::count_for_report() {
  service_->barriers.fetch_add(1, std::memory_order_relaxed);
  const Assembler& assembler = replacement_->barrier->assembler();
  if (std::exchange(reviews_reported_, assembler.reviews()) == assembler.reviews()) return;
  name_for_report(assembler.review_ns() -
                  std::exchange(review_ns_reported_, assembler.review_ns()));
}

void TakeOver::name_for_report(double setup_ns) {
  const Choice choice = replacement_->barrier->assembler().choice();
  const std::string name = choice.chosen.empty() ? settings().wanted.value().full_name()
                                                 : Catalogue().parse_one(choice.chosen).full_name();
  Service& service =
      service_of({name, size_of(communicator_), replacement_->ranks->nodes(), choice.source});
  if (std::exchange(service_, &service) != &service) ++service.communicators;
  service.setup_ns += static_cast<std::int64_t>(setup_ns);
}

}  // namespace barrier_bench::internal::drop_in
