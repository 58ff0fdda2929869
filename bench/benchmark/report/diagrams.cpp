#include "benchmark/report/diagrams.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "benchmark/report/text.hpp"

namespace barrier_bench::internal {
namespace {

constexpr std::size_t pitch = 5;

std::size_t column_of(int rank) { return static_cast<std::size_t>(rank) * pitch; }

/// Draws one step's signals on the first of `lines` that has room, or on a new one.
void draw(std::vector<std::string>& lines, const std::string& blank, int sender,
          const std::vector<int>& receivers) {
  const std::size_t left = column_of(std::min(sender, std::ranges::min(receivers)));
  const std::size_t length = column_of(std::max(sender, std::ranges::max(receivers))) - left + 1;
  auto line = std::ranges::find_if(lines, [&](const std::string& each) {
    return each.compare(left, length, blank, left, length) == 0;
  });
  if (line == lines.end()) line = lines.insert(line, blank);
  line->replace(left, length, length, '-');
  for (const int receiver : receivers) (*line)[column_of(receiver)] = receiver > sender ? '>' : '<';
  (*line)[column_of(sender)] = 'o';
}

}  // namespace

std::string timeline(const TeamSchedule& schedule,
                     const std::vector<std::vector<int>>& depth_before) {
  const auto ranks = static_cast<int>(schedule.size());
  std::string blank(column_of(ranks - 1) + 1, ' ');
  std::string text = "  rank  ";
  for (int rank = 0; rank < ranks; ++rank) {
    blank[column_of(rank)] = '|';
    text += fmt::format("{:>{}}", rank, rank == 0 ? 3 : pitch);
  }
  std::map<int, std::vector<std::string>> hops;
  for (int rank = 0; rank < ranks; ++rank) {
    for (std::size_t step = 0; step < schedule[rank].size(); ++step) {
      const std::vector<int>& receivers = schedule[rank][step].signal;
      if (!receivers.empty()) draw(hops[depth_before[rank][step] + 1], blank, rank, receivers);
    }
  }
  text += "\n";
  for (const auto& [hop, lines] : hops) {
    text += fmt::format("  {:<8}{}\n", "", blank);
    for (const std::string& line : lines) {
      text +=
          fmt::format("  {:<8}{}\n", &line == lines.data() ? fmt::format("hop {}", hop) : "", line);
    }
  }
  return text;
}

std::string signal_matrix(const std::vector<std::vector<double>>& counts) {
  const bool square = std::ssize(counts) <= most_ranks_in_diagram;
  std::string text;
  if (square) {
    text = "      ";
    for (std::size_t rank = 0; rank < counts.size(); ++rank) text += fmt::format("{:>5}", rank);
    text += "\n";
  }
  for (std::size_t sender = 0; sender < counts.size(); ++sender) {
    std::string cells;
    for (std::size_t receiver = 0; receiver < counts[sender].size(); ++receiver) {
      const double count = counts[sender][receiver];
      if (square) {
        cells += fmt::format("{:>5}", count == 0 ? "." : fmt::format("{:.2g}", count));
      } else if (count != 0) {
        cells += fmt::format(" [{}]={:.2g}", receiver, count);
      }
    }
    text += paragraph(fmt::format("{:>6}", sender), cells);
  }
  return text;
}

}  // namespace barrier_bench::internal
