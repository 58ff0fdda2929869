// A counter for each group of ranks that share a cache, and dissemination among the groups.
//
// Inside a cache, adds to one word are cheap. Whoever completes a counter speaks for the group in
// this episode, and then releases it with one store. So no line with several writers leaves a
// cache.
#include <algorithm>
#include <span>

#include "barrier_bench/team.hpp"
#include "barrier_bench/trees.hpp"

namespace barrier_bench {
namespace {

/// The words of a group, which its first rank owns.
enum { arrivals_word, released_word, first_flag };

/// A rank's part in an episode. The barrier runs it, and the model plays it through.
WordAccess count_and_disseminate(const Participant& self) {
  auto groups = cache_groups(self.locality, self.integer("size"));
  // With this rank's group first, a group's index is its distance.
  const auto is_mine = [&](auto& group) { return std::ranges::binary_search(group, self.rank); };
  std::ranges::rotate(groups, std::ranges::find_if(groups, is_mine));
  const auto count = static_cast<int>(groups.size());
  const int owner = groups[0].front();
  const int radix = self.integer("radix");

  WordAccesses if_last;
  for (int stride = 1, flag = first_flag; stride < count; stride *= radix) {
    int awaited = flag;
    for (int distance = stride; distance < std::min(radix * stride, count); distance += stride)
      if_last.push_back(WordAccess::store(groups[distance].front(), flag++));
    while (awaited < flag) if_last.push_back(WordAccess::await(owner, awaited++));
  }
  if_last.push_back(WordAccess::store(owner, released_word));
  return WordAccess::add(owner, arrivals_word, static_cast<int>(groups[0].size()), if_last,
                         /*otherwise=*/{WordAccess::await(owner, released_word)});
}

class GroupedCounter final : public SplittableBarrier {
 public:
  explicit GroupedCounter(const Team& team)
      : waiter_(team.waiter), episode_(team.initial_value), target_(team.initial_value) {
    const auto operation = [&](const WordAccess& flag) {
      return Operation{&team.word(flag.owner, flag.index), flag.kind == WordAccess::Kind::store};
    };
    const WordAccess add = count_and_disseminate(team);
    arrivals_ = &team.word(add.owner, add.index);
    size_ = static_cast<std::uint32_t>(add.writes);
    std::ranges::transform(add.if_last, std::back_inserter(as_last_), operation);
    std::ranges::transform(add.otherwise, std::back_inserter(as_other_), operation);
  }

  void wait() override {
    count_in();
    complete();
  }

  void arrive() override {
    if (count_in()) test();
  }

  bool test() override {
    for (; !left_.empty(); left_ = left_.subspan(1)) {
      const auto [flag, is_store] = left_.front();
      if (is_store) {
        waiter_.publish(*flag, episode_);
      } else if (!reached(flag->load(std::memory_order_acquire), episode_)) {
        return false;
      }
    }
    return true;
  }

  void complete() override {
    for (const auto [flag, is_store] : left_) {
      if (is_store) {
        waiter_.publish(*flag, episode_);
      } else {
        waiter_.await(*flag, episode_);
      }
    }
  }

 private:
  struct Operation {
    Word* flag;
    bool is_store;
  };

  /// Returns whether this rank is the last of its group.
  bool count_in() {
    ++episode_;
    target_ += size_;
    const bool is_last = arrivals_->fetch_add(1, std::memory_order_acq_rel) + 1 == target_;
    left_ = is_last ? as_last_ : as_other_;
    return is_last;
  }

  std::vector<Operation> as_last_;
  std::vector<Operation> as_other_;
  std::span<const Operation> left_;
  Word* arrivals_;
  Waiter waiter_;
  std::uint32_t size_;
  std::uint32_t episode_;
  std::uint32_t target_;
};

/// A group's words all belong to the rank that owns its counter, so other ranks need none.
int words_of_own_group(const Participant& self) {
  const WordAccess add = count_and_disseminate(self);
  if (add.owner != self.rank) return 0;
  const auto flags = std::ranges::count(add.if_last, WordAccess::Kind::await, &WordAccess::kind);
  return first_flag + static_cast<int>(flags);
}

const RegisterSplittable<GroupedCounter> grouped_counter_registration({
    .name = "grouped-counter",
    .summary = "A counter per cache, and dissemination among the caches",
    .parameters = {radix_parameter("factor by which the distance among groups grows", 4),
                   {.name = "size",
                    .summary = "most ranks that share a counter",
                    .default_value = 8,
                    .minimum = 1,
                    .maximum = 1024}},
    .words = words_of_own_group,
    .accesses = [](const Participant& self) { return WordAccesses{count_and_disseminate(self)}; },
});

}  // namespace
}  // namespace barrier_bench
