// A family of schedules that follows the machine, from its innermost level outwards. Before a
// level, a rank has heard of its whole group; the level joins the sibling groups in one of two
// ways:
//
//   x4  Exchange: dissemination of radix 4 among the groups, each rank with its counterparts.
//   g4  Gather: along a tree of radix 4 to the lowest rank. The others only await their release.
//
// `levels=g4-x4-x2` has an entry for each level that joins any ranks. The last entry also serves
// any further levels, and entries beyond the last level are not used.
#include <algorithm>
#include <charconv>
#include <numeric>

#include "barrier_bench/error.hpp"
#include "barrier_bench/trees.hpp"

namespace barrier_bench {
namespace {

using Ranks = std::vector<int>;

/// What the ranks do at one level of the machine: gather at a leader, or disseminate.
struct Layer {
  bool gathers;
  int radix = 0;
};

std::vector<Layer> read_layers(const std::string& text) {
  std::vector<Layer> layers;
  for (std::size_t start = 0, end = 0; end < text.size() || start == 0; start = end + 1) {
    end = std::min(text.find('-', start), text.size());
    Layer& layer = layers.emplace_back(Layer{text[start] == 'g'});
    const char* const last = text.data() + end;
    const bool is_read = (layer.gathers || text[start] == 'x') &&
                         std::from_chars(text.data() + start + 1, last, layer.radix).ptr == last;
    if (is_read && layer.radix >= 2 && layer.radix <= 1024) continue;
    throw Error(
        "levels should be like g4-x4-x2: for each level from the innermost, x to exchange "
        "or g to gather, and a radix of 2..1024");
  }
  return layers;
}

int place_in(const Ranks& ranks, int rank) {
  return static_cast<int>(std::ranges::find(ranks, rank) - ranks.begin());
}

/// Where groups differ in size, the ranks of the smaller one take several counterparts each.
void exchange(int rank, const Ranks& members, const Ranks& group_of, int radix, Schedule& steps) {
  std::map<int, Ranks> by_leader;
  for (const int member : members) by_leader[group_of[member]].push_back(member);
  std::vector<Ranks> groups;
  groups.reserve(by_leader.size());
  for (const auto& [leader, ranks] : by_leader) groups.push_back(ranks);
  // With this rank's group first, a group's index is its distance.
  std::ranges::rotate(groups, std::ranges::find(groups, by_leader[group_of[rank]]));

  const auto count = static_cast<int>(groups.size());
  const auto place = static_cast<std::size_t>(place_in(groups[0], rank));
  for (int stride = 1; stride < count; stride *= radix) {
    Step& step = steps.emplace_back();
    for (int j = 1; j < radix && j * stride < count; ++j) {
      const int distance = j * stride;
      const Ranks& ahead = groups[distance];
      const Ranks& behind = groups[count - distance];
      for (std::size_t other = place; other < ahead.size(); other += groups[0].size())
        step.signal.push_back(ahead[other]);
      step.await.push_back(behind[place % behind.size()]);
    }
  }
}

/// Joins `rank` to a tree over `members`, whose root is the first.
void join_tree(int rank, const Ranks& members, int radix, TreeNode& node) {
  const TreeNode local =
      heap_node(place_in(members, rank), static_cast<int>(members.size()), radix);
  for (const int child : local.children) node.children.push_back(members[child]);
  if (local.parent) node.parent = members[*local.parent];
}

/// Each rank of `leader_of` releases all that it leads.
TreeNode star(int rank, const Ranks& leader_of) {
  if (leader_of[rank] != rank) return {leader_of[rank], {}};
  TreeNode node;
  for (int other = rank + 1; other < std::ssize(leader_of); ++other) {
    if (leader_of[other] == rank) node.children.push_back(other);
  }
  return node;
}

Schedule layered(const Participant& self) {
  const std::vector<Layer> layers = read_layers(self.text("levels"));
  const std::string& release = self.text("release");
  const int release_radix =
      release == "flat" || release == "level" ? self.size : std::stoi(release);

  // For each rank: the leader of its group so far, and the rank that stands in for it.
  Ranks group_of(self.size);
  std::iota(group_of.begin(), group_of.end(), 0);
  Ranks stand_in = group_of;
  Schedule steps;
  TreeNode wake_up;
  auto layer = layers.begin();
  for (const Level& level : self.locality) {
    if (level.leader == group_of) continue;
    if (stand_in[self.rank] == self.rank) {
      Ranks members;
      for (int rank = 0; rank < self.size; ++rank) {
        if (stand_in[rank] == rank && level.leader[rank] == level.leader[self.rank])
          members.push_back(rank);
      }
      if (layer->gathers) {
        TreeNode arrival;
        join_tree(self.rank, members, layer->radix, arrival);
        if (!arrival.children.empty()) steps.push_back({.await = arrival.children});
        if (arrival.parent) steps.push_back({.signal = {*arrival.parent}});
        join_tree(self.rank, members, release_radix, wake_up);
      } else {
        exchange(self.rank, members, group_of, layer->radix, steps);
      }
    }
    group_of = level.leader;
    if (layer->gathers) stand_in = level.leader;
    if (layer + 1 != layers.end()) ++layer;
  }

  if (release == "flat") wake_up = star(self.rank, stand_in);
  if (wake_up.parent) steps.back().await = {*wake_up.parent};
  if (!wake_up.children.empty())
    steps.push_back({.signal = with_children_reversed(wake_up).children});
  return steps;
}

const RegisterSchedule layered_registration({
    .name = "layered",
    .summary = "At each level of the machine, an exchange or a gather to a leader",
    .parameters = {{.name = "levels",
                    .summary = "from the innermost level that joins ranks: x to exchange or g to "
                               "gather, and a radix, as in g4-x4-x2. The last serves any further "
                               "levels; spare ones are not used",
                    .default_value = "x4"},
                   {.name = "release",
                    .summary = "of gathered ranks: down a tree of this radix at each level, all of "
                               "a level at once, or all at once",
                    .default_value = "4",
                    .choices = {"2", "3", "4", "8", "level", "flat"}}},
    .schedule = layered,
});

}  // namespace
}  // namespace barrier_bench
