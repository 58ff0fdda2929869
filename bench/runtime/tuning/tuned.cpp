// The barrier that picks another: from a tuning file, or by racing, or else the first choice.
#include "runtime/tuning/tuned.hpp"

#include <set>

#include "runtime/machine/mpi.hpp"
#include "runtime/tuning/budget.hpp"
#include "runtime/tuning/first_choice.hpp"
#include "runtime/tuning/trials.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// A stored winner is moved to its best address once so many barriers have paid for that.
constexpr std::uint64_t barriers_before_placing = 512;

class Tuned final : public PreparedBarrier {
 public:
  explicit Tuned(const Participant& self)
      : size_(self.size),
        locality_(self.locality),
        effort_(effort_named(self.text("effort"))),
        trials_(self.rank, self.locality) {}

  [[nodiscard]] std::size_t bytes() const override { return trials_.bytes(); }

  [[nodiscard]] Choice choice() const override {
    if (winners_.empty()) return {};
    Choice choice{winners_.front().name()};
    for (const AlgorithmSpec& spec : candidates_)
      (tried_.contains(&spec) ? choice.tried : choice.left_out).push_back(spec.name());
    if (!tried_.empty() && races_library()) choice.tried.push_back(library_.name());
    if (std::ranges::count(choice.tried, choice.chosen) == 0) choice.tried.push_back(choice.chosen);
    choice.left_out.insert(choice.left_out.end(), unfit_.begin(), unfit_.end());
    choice.source = source_;
    return choice;
  }

  /// The benchmark builds anew for each sample, and then there is a quick race.
  std::unique_ptr<Barrier> build(const BuildContext& context) override {
    context_ = context;
    if (!winners_.empty()) {
      const bool is_settled = effort_.ns != full_effort.ns || !is_tight();
      return is_settled ? placed(quick_effort.for_ranks(size_))
                        : race_for(quick_effort.for_ranks(size_));
    }
    if (take_stored()) return trials_.build(winners_.front(), context_, 0);
    winners_ = {first_choice(locality_, use())};
    if (size_ > 1 && !context.tuning.races_after) return race_for(effort_.for_ranks(size_));
    if (context.tuning.races_after) budget_ = Budget(*context.tuning.races_after);
    return trials_.build(winners_.front(), context_, 0);
  }

  [[nodiscard]] std::uint64_t barriers_until_review() const override {
    if (size_ == 1 || effort_.ns == thorough_effort.ns) return 0;
    if (source_ != Choice::Source::file) return budget_.barriers_until_review();
    return is_placed_ || !is_tight() ? 0 : barriers_before_placing;
  }

  std::unique_ptr<Barrier> review() override {
    const double least_ns = quick_effort.for_ranks(size_) / 2;
    if (source_ == Choice::Source::file) return placed(least_ns);
    time_pace();
    const double earned_ns = budget_.earn(own_ns_, library_ns_, least_ns);
    if (earned_ns == 0 && !context_.tuning.is_forced)
      return trials_.build(winners_.front(), context_, address_);
    return race_for(std::clamp(earned_ns, least_ns, effort_.for_ranks(size_)));
  }

 private:
  [[nodiscard]] Use use() const { return {context_.form, context_.waiting.spins()}; }
  /// Otherwise polls, addresses and late arrivals are lost in the time of work or of the scheduler.
  [[nodiscard]] bool is_tight() const {
    return size_ > 1 && use().spins && use().form == Form::whole;
  }
  /// It need not give its CPU up, however long it waits.
  [[nodiscard]] bool races_library() const {
    return is_tight() && context_.waiting.wait != Wait::nap;
  }

  bool take_stored() {
    for (const std::string& name : context_.tuning.stored) {
      std::vector<AlgorithmSpec> one;
      failure_of([&] { one = {Catalogue().parse_one(name)}; });
      if (combined(context_.communicator, one.empty() ? 1 : 0) > 0) continue;
      if (is_librarys(one.front()) && !races_library()) continue;
      if (!trials_.drop_what_cannot_run(one, context_).empty()) continue;
      winners_ = std::move(one);
      source_ = Choice::Source::file;
      return true;
    }
    return false;
  }

  /// Of two brief trials the better, since one may have been held up.
  void time_pace() {
    const RunTrial run = trials_.runner(context_);
    const auto pace_ns = [&](const AlgorithmSpec& spec, int barriers) {
      // Stretches of eight escape noise on a big node, and are few enough for a small one's clock.
      const Trial trial{Trial::Kind::loop, is_tight() ? barriers : 4, address_,
                        least_hold_up_ns / 8.0};
      return std::max(std::min(run(spec, trial).barrier_ns, run(spec, trial).barrier_ns), 0.1);
    };
    own_ns_ = pace_ns(winners_.front(), 32);
    library_ns_ = races_library() ? pace_ns(library_, 8) : 0;
  }

  /// Once at first, and once more when a budget is large enough for the model's search.
  void list_candidates(double budget_ns) {
    constexpr double search_ns_per_rank = 500e3;
    const bool searches = size_ > 2 && is_tight() && budget_ns > search_ns_per_rank * size_;
    if (!candidates_.empty() && (has_searched_ || !searches)) return;
    has_searched_ = searches;
    std::vector<AlgorithmSpec> list = short_list(locality_, use());
    if (searches) {
      const Searchers ranks{rank_in(context_.communicator), size_, [&](std::span<double> values) {
                              combine(context_.communicator, values);
                            }};
      const std::vector<AlgorithmSpec> best = models_list(locality_, ranks);
      list.insert(list.begin() + 1, best.begin(), best.end());
    }
    if (effort_.ns == thorough_effort.ns) {
      const Catalogue catalogue;
      std::ranges::copy_if(catalogue.all(), std::back_inserter(list), [](const auto& spec) {
        return spec.algorithm->is_plugin() && !spec.algorithm->baseline &&
               spec.runs_on(Transport::shm);
      });
    }
    unfit_ = trials_.drop_what_cannot_run(list, context_);
    candidates_ = is_tight() ? with_all_polls(list) : list;
    tried_.clear();
    next_ = 0;
  }

  /// Earlier finalists and the library, and then the candidates from where the last race stopped.
  std::unique_ptr<Barrier> race_for(double budget_ns) {
    list_candidates(budget_ns);
    if (!context_.tuning.races_after) time_pace();
    const std::vector<AlgorithmSpec> earlier = winners_;
    std::vector<Entrant> field;
    field.reserve(earlier.size() + 1 + candidates_.size());
    for (const AlgorithmSpec& spec : earlier)
      field.push_back({&spec, is_librarys(spec) ? library_ns_ : own_ns_});
    if (races_library() && std::ranges::none_of(earlier, is_librarys))
      field.push_back({&library_, library_ns_});
    const std::size_t seeded = field.size();
    for (std::size_t step = 0; step < candidates_.size(); ++step) {
      const AlgorithmSpec& spec = candidates_[(next_ + step) % candidates_.size()];
      const auto is_same = [&](const AlgorithmSpec& other) {
        return other.algorithm == spec.algorithm && other.given == spec.given;
      };
      if (std::ranges::none_of(earlier, is_same))
        field.push_back({&spec, own_ns_});
      else
        tried_.insert(&spec);
    }

    // The rest of the budget is for the winner's address.
    const Rules rules{is_tight() ? 0.8 * budget_ns : budget_ns, is_tight(), effort_.least_lead};
    // The race's clock starts only here, since on a big node the search can outlast the budget.
    const Outcome outcome = race(field, rules, trials_.runner(context_));
    for (std::size_t place = seeded; place < outcome.entered; ++place) {
      tried_.insert(field[place].spec);
      next_ = field[place].spec - candidates_.data() + 1;
    }
    winners_.clear();
    for (const AlgorithmSpec* spec : outcome.finalists) winners_.push_back(*spec);
    source_ = Choice::Source::race;
    return placed(budget_ns);
  }

  /// The winner at its best address, which takes about a fifth of `budget_ns`, or less.
  std::unique_ptr<Barrier> placed(double budget_ns) {
    if (is_tight() && !is_librarys(winners_.front())) {
      if (own_ns_ == 0) time_pace();
      const double barriers = std::clamp(budget_ns / 8 / addresses / own_ns_, 16.0, 1024.0);
      address_ = trials_.best_address(winners_.front(), context_,
                                      {Trial::Kind::loop, static_cast<int>(barriers), 0, own_ns_});
    }
    is_placed_ = true;
    return trials_.build(winners_.front(), context_, address_);
  }

  int size_;
  const Locality& locality_;
  Effort effort_;
  Trials trials_;
  /// Of the latest build.
  BuildContext context_;
  Budget budget_ = Budget::settled();
  AlgorithmSpec library_ = Catalogue().parse_one("mpi-barrier");

  /// The barrier in use, and then those that came close.
  std::vector<AlgorithmSpec> winners_;
  Choice::Source source_ = Choice::Source::first_choice;
  int address_ = 0;
  bool is_placed_ = false;
  double own_ns_ = 0;
  double library_ns_ = 0;

  std::vector<AlgorithmSpec> candidates_;
  std::vector<std::string> unfit_;
  bool has_searched_ = false;
  std::set<const AlgorithmSpec*> tried_;
  std::size_t next_ = 0;
};

Algorithm declare_tuned() {
  Algorithm tuned{
      {.name = "tuned",
       .summary = "The fastest of a short list, timed where it runs",
       .parameters = {{.name = "effort",
                       .summary =
                           "how long a race may take: 50 ms, 1 ms or 0.8 s for each doubling "
                           "of the ranks. A thorough one includes plug-ins",
                       .default_value = full_effort.name,
                       .choices = {full_effort.name, quick_effort.name, thorough_effort.name}}}}};
  tuned.form = Form::split;
  tuned.prepare = [](const Participant& self) { return std::make_unique<Tuned>(self); };
  return tuned;
}

const RegisterAlgorithm tuned_registration(declare_tuned());

}  // namespace
}  // namespace barrier_bench::internal
