#include "runtime/tuning/chooser.hpp"

#include "runtime/machine/mpi.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {

Choice Chooser::choice() const {
  if (winners_.empty()) return {};
  Choice choice{.chosen = winners_.front().name(), .source = source_};
  candidates_.report_in(choice);
  if (!choice.tried.empty() && races_library()) choice.tried.push_back(library_.name());
  if (std::ranges::count(choice.tried, choice.chosen) == 0) choice.tried.push_back(choice.chosen);
  return choice;
}

bool Chooser::take_stored() {
  for (const std::string& name : context_.tuning.stored) {
    std::vector<AlgorithmSpec> one;
    failure_of([&] { one = {Catalogue().parse_one(name)}; });
    if (combined(context_.communicator, one.empty() ? 1 : 0) > 0) continue;
    if (is_mpi_barrier(one.front()) && !races_library()) continue;
    if (!trials_.drop_what_cannot_run(one, context_).empty()) continue;
    winners_ = std::move(one);
    source_ = Choice::Source::file;
    return true;
  }
  return false;
}

void Chooser::start() {
  if (!take_stored()) winners_ = {first_choice(locality_, use())};
}

/// Each barrier gets two brief trials, and the better counts, since one may have been held up.
BarrierTimes Chooser::time_barriers() {
  const RunTrial run = trials_.timer(context_);
  const auto barrier_ns_of = [&](const AlgorithmSpec& spec, int barriers) {
    // Stretches of eight escape noise on a big node, and are few enough for a small one's clock.
    const Trial trial{Trial::Kind::loop, spins_back_to_back() ? barriers : 4, address_,
                      least_hold_up_ns / 8.0};
    return std::max(std::min(run(spec, trial).barrier_ns, run(spec, trial).barrier_ns), 0.1);
  };
  times_ = BarrierTimes{barrier_ns_of(winners_.front(), 32),
                        races_library() ? barrier_ns_of(library_, 8) : 0};
  return *times_;
}

void Chooser::race_for(double budget_ns) {
  candidates_.list_for(budget_ns, use(), trials_, context_);
  const auto [own_ns, library_ns] = times_ ? *times_ : time_barriers();
  std::vector<AlgorithmSpec> seeded = winners_;
  if (races_library() && std::ranges::none_of(seeded, is_mpi_barrier)) seeded.push_back(library_);
  std::vector<Entrant> field;
  field.reserve(seeded.size());
  for (const AlgorithmSpec& spec : seeded)
    field.push_back({&spec, is_mpi_barrier(spec) ? library_ns : own_ns});
  for (const AlgorithmSpec* spec : candidates_.next_entrants(seeded))
    field.push_back({spec, own_ns});

  // The rest of the budget is for the winner's address.
  const RaceRules rules{spins_back_to_back() ? 0.8 * budget_ns : budget_ns, spins_back_to_back(),
                        effort_.least_lead};
  // The race's clock starts only here, since on a big node the search can outlast the budget.
  const RaceResult outcome = race(field, rules, trials_.timer(context_));
  for (std::size_t place = seeded.size(); place < outcome.entered; ++place)
    candidates_.note_tried(field[place].spec);
  winners_.clear();
  for (const AlgorithmSpec* spec : outcome.finalists) winners_.push_back(*spec);
  source_ = Choice::Source::race;
  find_best_address(budget_ns);
}

void Chooser::find_best_address(double budget_ns) {
  if (!spins_back_to_back() || is_mpi_barrier(winners_.front())) return;
  const double own_ns = (times_ ? *times_ : time_barriers()).own_ns;
  const double barriers = std::clamp(budget_ns / 8 / addresses / own_ns, 16.0, 1024.0);
  address_ = trials_.best_address(winners_.front(), context_,
                                  {Trial::Kind::loop, static_cast<int>(barriers), 0, own_ns});
}

}  // namespace barrier_bench::internal
