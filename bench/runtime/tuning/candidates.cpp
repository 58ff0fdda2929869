#include "runtime/tuning/candidates.hpp"

#include "runtime/machine/mpi.hpp"

namespace barrier_bench::internal {

void Candidates::list_for(double budget_ns, Usage use, Trials& trials,
                          const BuildContext& context) {
  constexpr double search_ns_per_rank = 500e3;
  const int ranks = ranks_in(locality_);
  const bool varies_details = spins_back_to_back(locality_, use);
  const bool searches = ranks > 2 && varies_details && budget_ns > search_ns_per_rank * ranks;
  if (!all_.empty() && (has_searched_ || !searches)) return;
  has_searched_ = searches;
  std::vector<AlgorithmSpec> list = short_list(locality_, use);
  if (searches) {
    const auto share = [&](std::span<double> values) { combine(context.communicator, values); };
    const std::vector<AlgorithmSpec> best =
        best_by_model(locality_, {rank_in(context.communicator), ranks, share});
    list.insert(list.begin() + 1, best.begin(), best.end());
  }
  if (effort_.includes_plugins) {
    const Catalogue catalogue;
    std::ranges::copy_if(catalogue.all(), std::back_inserter(list), [](const auto& spec) {
      return spec.algorithm->is_plugin() && !spec.algorithm->baseline &&
             spec.runs_on(Transport::shm);
    });
  }
  if (varies_details) list = with_both_fences(list);
  unfit_ = trials.drop_what_cannot_run(list, context);
  all_ = varies_details ? with_all_polls(list) : list;
  tried_.clear();
  next_ = 0;
}

std::vector<const AlgorithmSpec*> Candidates::next_entrants(
    const std::vector<AlgorithmSpec>& seeded) {
  std::vector<const AlgorithmSpec*> field;
  for (std::size_t step = 0; step < all_.size(); ++step) {
    const AlgorithmSpec& spec = all_[(next_ + step) % all_.size()];
    const auto is_same = [&](const AlgorithmSpec& other) {
      return other.algorithm == spec.algorithm && other.given == spec.given;
    };
    if (std::ranges::any_of(seeded, is_same)) {
      tried_.insert(&spec);
    } else {
      field.push_back(&spec);
    }
  }
  return field;
}

void Candidates::note_tried(const AlgorithmSpec* candidate) {
  tried_.insert(candidate);
  next_ = candidate - all_.data() + 1;
}

void Candidates::report_in(Choice& choice) const {
  for (const AlgorithmSpec& spec : all_)
    (tried_.contains(&spec) ? choice.tried : choice.left_out).push_back(spec.name());
  choice.left_out.insert(choice.left_out.end(), unfit_.begin(), unfit_.end());
}

}  // namespace barrier_bench::internal
