// `tuned` runs another barrier. A Chooser picks that barrier, and Reviews say when to pick again.
#include "runtime/tuning/tuned.hpp"

#include "runtime/machine/mpi.hpp"
#include "runtime/tuning/reviews.hpp"
#include "support/resource_limits.hpp"

namespace barrier_bench::internal {
namespace {

class Tuned final : public PreparedBarrier {
 public:
  Tuned(const Participant& self, Effort effort)
      : ranks_(self.size),
        chooser_(self.rank, self.locality, effort),
        reviews_(self.size, effort) {}

  [[nodiscard]] std::size_t bytes() const override { return chooser_.bytes(); }
  [[nodiscard]] Choice choice() const override { return chooser_.choice(); }

  /// The first build chooses a barrier. The benchmark builds again in other memory for each sample,
  /// and then gets the same barrier at the best address there, as a program would.
  std::unique_ptr<Barrier> build(const BuildContext& context) override {
    communicator_ = context.communicator;
    chooser_.move_to(context);
    if (chooser_.has_chosen()) {
      chooser_.find_best_address(quick_effort.for_ranks(ranks_));
    } else {
      reviews_.start(chooser_, context.tuning);
    }
    return chooser_.build();
  }

  [[nodiscard]] std::uint64_t barriers_until_review() const override {
    return reviews_.barriers_until_next();
  }

  std::unique_ptr<Barrier> review() override {
    if (combined(communicator_, has_spare_memory(ranks_) ? 0 : 1) == 0) reviews_.hold(chooser_);
    return chooser_.build();
  }

 private:
  int ranks_;
  MPI_Comm communicator_ = MPI_COMM_NULL;
  Chooser chooser_;
  Reviews reviews_;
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
  tuned.prepare = [](const Participant& self) {
    return std::make_unique<Tuned>(self, effort_named(self.text("effort")));
  };
  return tuned;
}

const RegisterAlgorithm tuned_registration(declare_tuned());

}  // namespace
}  // namespace barrier_bench::internal
