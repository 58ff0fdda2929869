// Yew, Tzeng and Lawrie, "Distributing hot-spot addressing in large-scale multiprocessors", 1987.
//
// A tree of counters, so that at most `radix` ranks contend for one. Whoever completes a node
// carries on to its parent, and on the way back releases the ranks that it left waiting there.
#include <algorithm>

#include "barrier_bench/team.hpp"
#include "barrier_bench/trees.hpp"

namespace barrier_bench {
namespace {

/// A node belongs to the lowest rank below it. Its count is the word `index`, and the next
/// releases.
struct NodeShape {
  int owner;
  int index;
  int children;
};

/// The nodes from a rank's leaf up to the root.
std::vector<NodeShape> path_to_root(const Participant& self) {
  const int radix = self.integer("radix");
  std::vector<NodeShape> path;
  for (int stride = 1, index = 0; stride < self.size; stride *= radix, index += 2) {
    const int owner = self.rank - self.rank % (stride * radix);
    path.push_back({owner, index, std::min(radix, (self.size - owner + stride - 1) / stride)});
  }
  return path;
}

class CombiningTree final : public SplittableBarrier {
 public:
  explicit CombiningTree(const Team& team) : waiter_(team.waiter), origin_(team.initial_value) {
    for (const auto [owner, index, children] : path_to_root(team)) {
      if (children == 1) continue;
      path_.push_back({&team.word(owner, index), &team.word(owner, index + 1),
                       static_cast<std::uint32_t>(children)});
    }
  }

  void wait() override {
    arrive();
    complete();
  }

  void arrive() override {
    ++episode_;
    for (won_ = 0; won_ < path_.size(); ++won_) {
      const Node& node = path_[won_];
      const std::uint32_t arrivals = node.arrivals->fetch_add(1, std::memory_order_acq_rel) + 1;
      awaited_ = node.released;
      if (arrivals != origin_ + episode_ * node.children) return;
    }
    awaited_ = nullptr;
    release();
  }

  bool test() override {
    if (awaited_ && !reached(awaited_->load(std::memory_order_acquire), origin_ + episode_))
      return false;
    release();
    return true;
  }

  void complete() override {
    if (awaited_) waiter_.await(*awaited_, origin_ + episode_);
    release();
  }

 private:
  void release() {
    while (won_ > 0) waiter_.publish(*path_[--won_].released, origin_ + episode_);
  }

  struct Node {
    Word* arrivals;
    Word* released;
    std::uint32_t children;
  };

  std::vector<Node> path_;
  Waiter waiter_;
  std::uint32_t origin_;
  std::uint32_t episode_ = 0;
  /// The nodes that this rank has completed and not yet released, and where it waits.
  std::size_t won_ = 0;
  Word* awaited_ = nullptr;
};

int two_words_per_owned_node(const Participant& self) {
  return 2 * static_cast<int>(std::ranges::count(path_to_root(self), self.rank, &NodeShape::owner));
}

WordAccesses climb_and_release(const Participant& self) {
  const std::vector<NodeShape> path = path_to_root(self);
  WordAccesses above;
  for (auto node = path.rbegin(); node != path.rend(); ++node) {
    const auto [owner, index, children] = *node;
    if (children == 1) continue;
    above.push_back(WordAccess::store(owner, index + 1));
    above = {WordAccess::add(owner, index, children, /*if_last=*/above,
                             /*otherwise=*/{WordAccess::await(owner, index + 1)})};
  }
  return above;
}

const RegisterSplittable<CombiningTree> combining_tree_registration({
    .name = "combining-tree",
    .summary = "A tree of counters; the last to arrive at one carries on",
    .parameters = {radix_parameter("ranks that share a counter", 4)},
    .words = two_words_per_owned_node,
    .accesses = climb_and_release,
});

}  // namespace
}  // namespace barrier_bench
