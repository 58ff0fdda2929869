#include "drop_in/take_over.hpp"

#include "drop_in/agreement.hpp"
#include "drop_in/settings.hpp"
#include "runtime/machine/clock.hpp"
#include "runtime/tuning/tuning.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

/// A first chance comes early enough to fall in a benchmark's warm-up. The world is never
/// short-lived.
constexpr std::uint64_t first_chance_of_world = 8;
constexpr std::uint64_t first_chance = 64;
/// Even at 100 ns saved each, so many barriers pay for a set-up.
constexpr std::uint64_t barriers_per_setup = 1 << 13;
/// At the 200 ns saved on the fastest library that we know, these pay about ten times for a tuning:
/// some 3 ms for a quick one, and 50 for a full one.
constexpr std::uint64_t barriers_before_quick_tuning = 16 * barriers_per_setup;
constexpr std::uint64_t barriers_before_full_tuning = 256 * barriers_per_setup;
/// Each keeps up to four of MPICH's 2,048 communicator contexts from the program.
constexpr int most_replacements = 64;

/// The set-ups that this process can afford. The first few are a loan.
std::atomic<std::int64_t> setups_in_hand = 4;
std::atomic<int> replacements = 0;

bool wants_tuning() { return settings().wanted && settings().wanted->algorithm->name == "tuned"; }

}  // namespace

TakeOver::TakeOver(MPI_Comm communicator)
    : next_review_(settings().take_over_at.value_or(
          communicator == MPI_COMM_WORLD ? first_chance_of_world : first_chance)),
      communicator_(communicator) {}

TakeOver::~TakeOver() {
  if (replaced()) --replacements;
}

bool TakeOver::is_local_to_job() {
  if (!local_to_job_) local_to_job_ = within_this_job(communicator_);
  return *local_to_job_;
}

void TakeOver::consider_replacing() {
  if (is_inter(communicator_) || size_of(communicator_) == 1 || !is_local_to_job()) return;

  const bool on_loan = barriers_ < barriers_per_setup && !settings().take_over_at;
  const ReturningErrors quietly(communicator_);
  const Verdict verdict =
      agree(communicator_, replacements < most_replacements && (!on_loan || setups_in_hand > 0));
  if (verdict == Verdict::not_yet) next_review_ = barriers_ + barriers_per_setup;
  if (verdict != Verdict::take_over) return;

  if (on_loan) --setups_in_hand;
  replace(wants_tuning() ? std::nullopt : settings().wanted);
  if (!replaced()) return ranks_.reset();
  ++replacements;
  barriers_ = 0;
  next_review_ = barriers_per_setup;
}

void TakeOver::collect_savings() {
  next_review_ += barriers_per_setup;
  ++setups_in_hand;
  const bool quickly =
      barriers_ == barriers_before_quick_tuning && replacement_->stays_on_cpu(settings().wait);
  if (!wants_tuning() || (!quickly && barriers_ != barriers_before_full_tuning)) return;
  replace(quickly ? choose_for_application(quickly_tuned) : settings().wanted);
}

/// If it fails, it does so on all ranks, and they go on as they were.
void TakeOver::replace(const std::optional<AlgorithmSpec>& wanted) {
  const std::int64_t start = now_ns();
  const bool reports = rank_in(communicator_) == 0;
  try {
    if (!ranks_) ranks_ = std::make_shared<Communicators>(communicator_);
    // With one rank on each node, two levels would be the library's barrier and a little more.
    const bool over_shm = !wanted || wanted->transport() == Transport::shm;
    if (over_shm && ranks_->nodes() == size_of(communicator_)) return;
    replacement_ = std::make_unique<StandaloneBarrier>(ranks_, wanted, settings().wait);
  } catch (const Error& error) {
    if (reports && !replaced()) warn(split(error.what(), '\n').front());
    return;
  }
  barrier_ = &replacement_->inner();
  if (!reports || !settings().verbose) return;
  Service& service = service_of(replacement_->name(), size_of(communicator_), ranks_->nodes());
  if (std::exchange(service_, &service) != &service) ++service.communicators;
  if (wanted && wants_tuning()) ++service.tunings;
  service.setup_ns += now_ns() - start;
}

}  // namespace barrier_bench::internal::drop_in
