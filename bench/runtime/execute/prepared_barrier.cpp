#include "runtime/execute/prepared_barrier.hpp"

namespace barrier_bench::internal {
namespace {

using Make = std::function<std::unique_ptr<Barrier>(const Team&)>;

class PreparedOnWords final : public PreparedBarrier {
 public:
  PreparedOnWords(const Participant& self, const SharedWords& words, Make make)
      : parameters_(self.parameters),
        self_{self.rank, self.size, self.locality, parameters_},
        layout_(words, Spacing::of(parameters_, self.locality)),
        make_(std::move(make)) {}

  [[nodiscard]] std::size_t bytes() const override { return layout_.zone_bytes(self_.rank); }

  std::unique_ptr<Barrier> build(const BuildContext& context) override {
    context.synchronize();  // Everybody has left whatever was in this memory.
    layout_.initialize(context.zones, self_.rank, context.initial_value,
                       context.waiting.sleepers_offset);
    context.synchronize();
    const auto word = [&](int owner, int index) -> Word& {
      return layout_.word(context.zones, owner, index);
    };
    Waiting waiting = context.waiting;
    if (parameters_.contains("poll"))
      waiting.poll = context.poll.value_or(poll_named(self_.text("poll")));
    std::unique_ptr<Barrier> barrier;
    try {
      barrier = make_({self_, context.communicator, Waiter(waiting), word, context.initial_value});
    } catch (...) {
      context.synchronize();  // The ranks that did not fail are waiting there.
      throw;
    }
    context.synchronize();
    if (!barrier) throw Error("the algorithm's make function returned no barrier");
    return barrier;
  }

 private:
  Parameters parameters_;
  Participant self_;
  WordLayout layout_;
  Make make_;
};

}  // namespace

std::unique_ptr<PreparedBarrier> prepare_on_words(const Participant& self, const SharedWords& words,
                                                  Make make) {
  return std::make_unique<PreparedOnWords>(self, words, std::move(make));
}

}  // namespace barrier_bench::internal
