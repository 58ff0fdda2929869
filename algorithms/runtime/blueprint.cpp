#include "runtime/blueprint.hpp"

#include <algorithm>

#include "runtime/parameters.hpp"
#include "runtime/word_layout.hpp"

namespace barrier_bench {
namespace {

using Make = std::function<std::unique_ptr<Barrier>(const Team&)>;

class WordBlueprint final : public Blueprint {
 public:
  WordBlueprint(const Participant& self, std::vector<int> words_per_rank, Make make)
      : parameters_(self.parameters),
        self_{self.rank, self.size, self.locality, parameters_},
        layout_(std::move(words_per_rank),
                parameters_.contains("padding") ? self.integer("padding") : default_padding),
        make_(std::move(make)) {}

  [[nodiscard]] Footprint footprint() const override { return layout_.footprint(); }

  std::unique_ptr<Barrier> build(const Site& site) override {
    site.synchronize();  // Everybody has left whatever was in this memory.
    layout_.initialize(site.zones, self_.rank, site.initial_value);
    site.synchronize();
    const auto word = [&](int owner, int index) -> Word& {
      return layout_.word(site.zones, owner, index);
    };
    Waiting waiting = site.waiting;
    if (parameters_.contains("poll")) waiting.poll = poll_named(self_.text("poll"));
    auto barrier = make_({self_, site.communicator, Waiter(waiting), word, site.initial_value});
    if (!barrier) throw Error("the algorithm's make function returned no barrier");
    site.synchronize();
    return barrier;
  }

 private:
  Parameters parameters_;
  Participant self_;
  WordLayout layout_;
  Make make_;
};

}  // namespace

void cover(Footprint& footprint, const Footprint& other) {
  footprint.resize(std::max(footprint.size(), other.size()));
  for (std::size_t rank = 0; rank < other.size(); ++rank) {
    footprint[rank] = std::max(footprint[rank], other[rank]);
  }
}

std::unique_ptr<Blueprint> make_blueprint(const Participant& self, std::vector<int> words_per_rank,
                                          Make make) {
  return std::make_unique<WordBlueprint>(self, std::move(words_per_rank), std::move(make));
}

}  // namespace barrier_bench
