#include "runtime/schedule/wiring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace barrier_bench::internal {

namespace {

/// Makes the flags of a schedule in three passes over the ranks, in the order of its methods.
class FlagMaker {
 public:
  FlagMaker(const TeamSchedule& schedule, Flags flags)
      : schedule_(schedule), flags_(flags), stores_(schedule.size()), common_(schedule.size()) {
    words.per_rank.resize(schedule.size());
    if (flags.packed) words.packed.resize(schedule.size());
  }

  /// Makes the flags of `sender` that several ranks read. The middle reader owns each, since its
  /// memory is likely to be near most of them.
  void make_common(int sender) {
    for (const Step& step : schedule_[sender]) {
      common_[sender].push_back(
          is_common(step) ? add_word(step.signal[step.signal.size() / 2], false) : WordAccess{});
    }
  }

  /// Makes the flags that `receiver` alone reads, and returns its awaits. Call it for the receivers
  /// in rising order.
  WordAccesses awaits_of(int receiver, const std::vector<Link>& links) {
    WordAccesses awaits;
    for (const Step& step : schedule_[receiver]) {
      bool has_line = false;
      for (std::size_t place = 0; place < step.await.size(); ++place) {
        const Link& link = links[awaits.size()];
        WordAccess flag = common_[link.sender][link.sending_step];
        if (!is_common(schedule_[link.sender][link.sending_step]))
          flag =
              stores_[link.sender].emplace_back(add_word(receiver, std::exchange(has_line, true)));
        awaits.push_back(WordAccess::await(flag.owner, flag.index));
        awaits.back().swept = flags_.swept && place > 0;
      }
    }
    return awaits;
  }

  /// The stores and awaits of `rank` in their order. Call it once all ranks' awaits are known.
  [[nodiscard]] WordAccesses accesses_of(int rank, const WordAccesses& awaits) const {
    const WordAccesses& stores = stores_[rank];
    std::vector<int> taken(stores.size());  // Counted at each receiver's first flag.
    WordAccesses accesses;
    auto awaited = awaits.begin();
    auto common = common_[rank].begin();
    for (const Step& step : schedule_[rank]) {
      if (is_common(step)) {
        accesses.push_back(*common);
      } else {
        for (const int receiver : step.signal) {
          const auto first = std::ranges::lower_bound(stores, receiver, {}, &WordAccess::owner);
          accesses.push_back(first[taken[first - stores.begin()]++]);
        }
      }
      ++common;
      accesses.insert(accesses.end(), awaited, awaited + std::ssize(step.await));
      awaited += std::ssize(step.await);
    }
    return accesses;
  }

  SharedWords words;

 private:
  [[nodiscard]] bool is_common(const Step& step) const {
    return flags_.pull && step.signal.size() > 1;
  }

  WordAccess add_word(int owner, bool may_pack) {
    if (flags_.packed) words.packed[owner].push_back(may_pack);
    return WordAccess::store(owner, words.per_rank[owner]++);
  }

  const TeamSchedule& schedule_;
  Flags flags_;
  /// The stores to flags with one reader: by sender, sorted by receiver and then in the order of
  /// sending.
  std::vector<WordAccesses> stores_;
  /// The stores to flags with several readers, by sender and step.
  std::vector<WordAccesses> common_;
};

}  // namespace

void SharedWords::require(int owner, int index) const {
  if (owner >= 0 && owner < std::ssize(per_rank) && index >= 0 && index < per_rank[owner]) return;
  throw Error(
      fmt::format("the barrier uses word {} of rank {}, but did not ask for it", index, owner));
}

std::vector<std::size_t> SharedWords::offsets(int rank, int padding) const {
  const auto cell = static_cast<std::size_t>(padding);
  std::vector<std::size_t> found;
  std::size_t end = 0;
  for (int index = 0; index <= per_rank[rank]; ++index) {
    const bool follows = index < per_rank[rank] && !packed.empty() && packed[rank][index];
    end = found.emplace_back(follows ? end : (end + cell - 1) / cell * cell) + word_bytes;
  }
  return found;
}

Wiring wire(const TeamSchedule& schedule, const Proof& proof, Flags flags) {
  const auto ranks = static_cast<int>(schedule.size());
  FlagMaker maker(schedule, flags);
  std::vector<WordAccesses> accesses(ranks);
  for (int rank = 0; rank < ranks; ++rank) maker.make_common(rank);
  for (int rank = 0; rank < ranks; ++rank)
    accesses[rank] = maker.awaits_of(rank, proof.awaited[rank]);
  for (int rank = 0; rank < ranks; ++rank) accesses[rank] = maker.accesses_of(rank, accesses[rank]);
  return {std::move(maker.words), std::move(accesses)};
}

}  // namespace barrier_bench::internal
