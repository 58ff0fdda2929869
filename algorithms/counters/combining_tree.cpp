// Yew, Tzeng and Lawrie, "Distributing hot-spot addressing in large-scale multiprocessors", 1987.
//
// A tree of counters, so that at most `radix` ranks contend for one. Whoever completes a node
// carries on to its parent, and on the way back releases the ranks that it left waiting there.
// With release=flat, whoever completes the root releases all the leaves. Then nothing more is
// needed of a rank that has arrived.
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

/// Whether the last rank releases all leaves itself, and not level by level.
bool is_flat(const Participant& self) { return self.text("release") == "flat" && self.size > 1; }

/// The words that release the leaves, and which of them is this rank's.
std::pair<WordAccesses, int> releases_of_leaves(const Participant& self) {
  const int radix = self.integer("radix");
  WordAccesses stores;
  for (int owner = 0; owner < self.size; owner += radix)
    stores.push_back(WordAccess::store(owner, 1));
  return {stores, self.rank / radix};
}

class CombiningTree final : public SplittableBarrier {
 public:
  explicit CombiningTree(const Team& team) : waiter_(team.waiter), origin_(team.initial_value) {
    for (const auto [owner, index, children] : path_to_root(team)) {
      if (children == 1) continue;
      path_.push_back({&team.word(owner, index), &team.word(owner, index + 1),
                       static_cast<std::uint32_t>(children)});
    }
    if (!is_flat(team)) return;
    const auto [stores, mine] = releases_of_leaves(team);
    for (const WordAccess& store : stores) leaves_.push_back(&team.word(store.owner, store.index));
    for (Node& node : path_) node.released = leaves_[mine];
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
    for (Word* const leaf : leaves_) waiter_.publish(*leaf, origin_ + episode_);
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
    while (won_ > 0 && leaves_.empty())
      waiter_.publish(*path_[--won_].released, origin_ + episode_);
  }

  struct Node {
    Word* arrivals;
    Word* released;
    std::uint32_t children;
  };

  std::vector<Node> path_;
  /// The words that release the leaves. Only release=flat has them.
  std::vector<Word*> leaves_;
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

/// One rank's accesses in an episode. It adds to each node from its leaf upwards, for as long as it
/// is the last to arrive there, and then releases the nodes that it passed.
WordAccesses climb_and_release(const Participant& self) {
  const std::vector<NodeShape> path = path_to_root(self);
  const auto [stores, mine] = releases_of_leaves(self);
  const bool flat = is_flat(self);
  WordAccesses above = flat ? stores : WordAccesses{};
  for (auto node = path.rbegin(); node != path.rend(); ++node) {
    const auto [owner, index, children] = *node;
    if (children == 1) continue;
    const WordAccess release = flat ? stores[mine] : WordAccess::store(owner, index + 1);
    if (!flat) above.push_back(release);
    above = {WordAccess::add(owner, index, children, /*if_last=*/above,
                             /*otherwise=*/{WordAccess::await(release.owner, release.index)})};
  }
  return above;
}

const RegisterSplittable<CombiningTree> combining_tree_registration({
    .name = "combining-tree",
    .summary = "A tree of counters; the last to arrive at one carries on",
    .parameters = {radix_parameter("ranks that share a counter", 4),
                   {.name = "release",
                    .summary = "back down the tree, or all leaves by the last rank",
                    .default_value = "tree",
                    .choices = {"tree", "flat"}}},
    .words = two_words_per_owned_node,
    .accesses = climb_and_release,
});

}  // namespace
}  // namespace barrier_bench
