// The fastest of a short list, timed on the ranks' real CPUs when the barrier is first built, and
// again if the machine changes speed.
#include "runtime/machine/mpi.hpp"
#include "runtime/tuning/trials.hpp"
#include "runtime/tuning/tuning.hpp"
#include "runtime/tuning/winners.hpp"

namespace barrier_bench::internal {
namespace {

/// The barriers between so many save about ten times what a tuning costs.
constexpr int reviews_per_tuning = 32;
/// So that challenges take well under 1% of the time.
constexpr int reviews_per_challenge = 128;

class Tuned final : public PreparedBarrier {
 public:
  explicit Tuned(const Participant& self)
      : size_(self.size),
        locality_(self.locality),
        quick_(self.text("effort") == "quick"),
        trials_(self.rank, self.locality) {}

  [[nodiscard]] std::size_t bytes() const override { return Trials::bytes; }
  [[nodiscard]] Choice choice() const override { return winners_.most_used(); }

  std::unique_ptr<Barrier> build(const BuildContext& context) override {
    const bool spins_whole = size_ > 1 && context.waiting.spins() && context.form == Form::whole;
    if (quick_ || !spins_whole) {
      const Winner& winner =
          winners_.present([] { return 1; }, [&] { return pick(context); }, false);
      return trials_.build(winner.spec, context,
                           spins_whole ? trials_.best_address(winner.spec, context) : 0);
    }
    context_ = context;
    yardstick_ = trials_.build(plain_, context, Trials::yardstick_address);
    in_use_ = nullptr;
    return follow_machine(/*may_tune=*/true);
  }

  std::unique_ptr<Barrier> review() override {
    if (!yardstick_) return nullptr;
    if (++reviews_since_tuning_ % reviews_per_challenge == 0) in_use_ = nullptr;
    return follow_machine(reviews_since_tuning_ >= reviews_per_tuning);
  }

 private:
  /// The winner for the machine's present speed, at its best address, unless that is in use.
  std::unique_ptr<Barrier> follow_machine(bool may_tune) {
    Winner& winner =
        winners_.present([this] { return time_briefly(*yardstick_, context_.communicator); },
                         [this] { return pick(context_); }, may_tune);
    if (std::exchange(in_use_, &winner) == &winner) return nullptr;
    Races races(trials_.runner(context_));
    challenge(winner, size_, races);
    return trials_.build(winner.spec, context_, trials_.best_address(winner.spec, context_));
  }

  Winner pick(const BuildContext& context) {
    if (list_.empty()) {
      const Searchers ranks{rank_in(context.communicator), size_, [&](std::span<double> values) {
                              combine(context.communicator, values);
                            }};
      list_ = quick_ ? quick_list(size_) : short_list(locality_, context.form, ranks);
      too_large_ = trials_.drop_what_does_not_fit(list_, context);
    }
    reviews_since_tuning_ = 0;
    Races races(trials_.runner(context));
    Winner winner = quick_ ? tune_quickly(list_, size_, races)
                    : context.form == Form::split
                        ? tune_halves(list_, size_, races)
                        : tune(list_, size_, context.waiting.spins(), races);
    std::ranges::copy(too_large_, std::back_inserter(winner.choice.left_out));
    return winner;
  }

  int size_;
  const Locality& locality_;
  bool quick_;
  /// Without pauses, which would hide how near two CPUs are.
  AlgorithmSpec plain_ = Catalogue().parse_one("dissemination:poll=load-0");
  Trials trials_;
  std::vector<AlgorithmSpec> list_;
  std::vector<std::string> too_large_;
  Winners winners_;
  std::int64_t reviews_since_tuning_ = 0;
  /// Of the latest build.
  BuildContext context_;
  std::unique_ptr<Barrier> yardstick_;
  const Winner* in_use_ = nullptr;
};

Algorithm declare_tuned() {
  Algorithm tuned{
      {.name = "tuned",
       .summary = "The fastest of a short list, timed where it runs",
       .parameters = {{.name = "effort",
                       .summary = "A quick one tries a few barriers, for a millisecond or two",
                       .default_value = "full",
                       .choices = {"full", "quick"}}}}};
  tuned.form = Form::split;
  tuned.prepare = [](const Participant& self) { return std::make_unique<Tuned>(self); };
  return tuned;
}

const RegisterAlgorithm tuned_registration(declare_tuned());

}  // namespace
}  // namespace barrier_bench::internal
