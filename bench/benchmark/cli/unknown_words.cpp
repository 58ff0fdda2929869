#include "benchmark/cli/unknown_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "barrier_bench/error.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// The Levenshtein distance, except that letters missing from the end of `word` count little.
double edits_between(const std::string& word, const std::string& name) {
  std::vector<double> row(name.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : word) {
    double diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const double replaced = std::exchange(diagonal, row[at]) + (letter == name[at - 1] ? 0 : 1);
      row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
    }
  }
  for (std::size_t at = 1; at < row.size(); ++at) row[at] = std::min(row[at], row[at - 1] + 0.3);
  return row.back();
}

/// An option of another benchmark that users may type out of habit, and what to write here.
struct ForeignOption {
  const char* names;
  const char* benchmark;
  const char* equivalent;
};

constexpr const char* osu = "osu_barrier";
constexpr const char* imb = "IMB";
constexpr std::array<ForeignOption, 12> foreign_options{{
    {"-i --iterations", osu, "use --rounds and --min-time, or --benchmark_min_time=1000x"},
    {"-x --warmup", osu, "each sample warms up by itself here"},
    {"-f --full -z --tail-lat", osu, "use --pattern per-call, for each rank's time and the tails"},
    {"-m --message-size -M --mem-limit", osu,
     "a barrier has no message size; see --pattern work:bytes=N"},
    {"-G --graph", osu, "save with -o run.json, and draw that with barrier-plot"},
    {"-npmin", imb, "use --ranks pow2, or a list such as --ranks 4,8,16"},
    {"-iter -iter_policy", imb, "use --rounds, or --benchmark_min_time=1000x"},
    {"-time", imb, "use --min-time with a unit, and --rounds"},
    {"-multi", imb, "use --teams"},
    {"-map", imb, "use --placement"},
    {"-off_cache -msglog -msglen -mem", imb,
     "a barrier has no message size; see --pattern work:bytes=N"},
    {"Barrier Ibarrier -include -exclude -input", imb,
     "use -a mpi-barrier, or -a mpi-ibarrier --pattern overlap"},
}};

}  // namespace

std::string nearest_to(const std::string& word, const std::vector<std::string>& names) {
  const auto bare = [](const std::string& text) {
    return normalized(text.substr(std::min(text.find_first_not_of('-'), text.size()), 100));
  };
  return std::ranges::min(
      names, {}, [&](const std::string& name) { return edits_between(bare(word), bare(name)); });
}

void refuse_option_of_other_benchmark(const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  for (const auto& [names, benchmark, equivalent] : foreign_options) {
    if (std::ranges::count(split(names, ' '), name) > 0)
      throw Error(fmt::format("{} is {}'s: {}", name, benchmark, equivalent));
  }
}

}  // namespace barrier_bench::internal
