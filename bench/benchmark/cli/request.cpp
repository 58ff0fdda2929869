#include "benchmark/cli/request.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "benchmark/cli/topology_source.hpp"
#include "benchmark/cli/values.hpp"

namespace barrier_bench::internal {
namespace {

using enum OptionGroup;
using enum Option::Form;

/// The enumerator with this name. Throws an error that lists the names if there is none.
template <class Enum>
Enum one_of(std::string_view what, std::string_view name, const auto& names) {
  return static_cast<Enum>(index_of_name(what, name, {names.begin(), names.end()}));
}

template <class Item>
void read_list(std::vector<Item>& items, std::string_view text, auto read) {
  for (const std::string& item : split(text, ',')) items.push_back(read(item));
}

std::int64_t read_count(std::string_view what, std::string_view text, std::int64_t minimum,
                        std::int64_t maximum) {
  return Scale{Scale::Of::count, minimum, maximum}.read(what, text);
}

std::optional<Wait> parse_wait(std::string_view name) {
  if (same_name(name, "auto")) return std::nullopt;
  return one_of<Wait>("wait", name, wait_names);
}

Placement parse_placement(std::string_view name) {
  return one_of<Placement>("placement", name, placement_names);
}

std::string patterns_with_defaults() {
  std::string defaults;
  for (const PatternKind& kind : registered<PatternKind>()) {
    if (!kind.parameters.empty()) defaults += "\n" + kind.name;
    for (const auto& [name, amount, scale] : kind.parameters)
      defaults += fmt::format(":{}={}", name, scale.format(amount));
  }
  return fmt::format("{}\nHow ranks arrive [back-to-back]. Parameters:{}",
                     fmt::join(names_of(registered<PatternKind>()), ", "), defaults);
}

}  // namespace

const std::vector<Option>& all_options() {
  // clang-format off
  static const std::vector<Option> options{
    {selection, "-a,--algorithm", list, "LIST",
     "Such as tuned,tree:radix=2..4/shm, or rivals [all]\nNAME[:key=values...][/TRANSPORT]; see --list.\nrivals is all baselines, with those among threads",
     [](Request& to, auto& text, auto& all) { to.axes.algorithms = all.parse(text); }},
    {counting, "--ranks", list, "LIST", "2,4,8 or 2..16 or pow2,all [all]",
     [](Request& to, auto& text) { read_list(to.axes.ranks, text, parse_rank_counts); }},
    {placing, "--placement", list, "LIST", "compact, spread, smt, launcher [auto]",
     [](Request& to, auto& text) { read_list(to.axes.placements, text, parse_placement); },
     "auto"},
    {placing, "--cpus", value, "LIST", "Use only these CPUs, such as 0-3,8",
     [](Request& to, auto& text) { to.cpu_filter.cpus = parse_cpus(text); }},
    {placing, "--core-kind", value, "KIND", "Use only performance or efficiency cores",
     [](Request& to, auto& text) {
       to.cpu_filter.kind = one_of<CoreKind>("core kind", text, core_kind_names); }},
    {teaming, "--teams", list, "LIST", "Groups of --ranks ranks that run a case at once [1]",
     [](Request& to, auto& text) { to.axes.teams = parse_team_counts(text); }, "1"},
    {selection, "-t,--transport", list, "LIST", "shm, mpi, rma [shm,mpi]",
     [](Request& to, auto& text) { read_list(to.axes.transports, text, parse_transport); },
     "shm,mpi"},
    {waiting, "--wait", list, "LIST",
     "spin, yield, sleep, adaptive, nap [auto]\nauto is spin, or yield when oversubscribed",
     [](Request& to, auto& text) { read_list(to.axes.waits, text, parse_wait); }, "auto"},
    {launching, "--timeout", value, "TIME", "A sample that takes longer has hung [30s]",
     [](Request& to, auto& text) {
       to.sampling.timeout_ns = durations.read("--timeout", text); }, "30s"},
    {launching, "--seed", value, "N", "For the order of samples and for random delays [random]",
     [](Request& to, auto& text) {
       to.sampling.seed = static_cast<std::uint32_t>(read_count("--seed", text, 0, ~0U)); },
     std::to_string(std::random_device()())},
    {launching, "-o,--out", repeatable, "FILE", "Write a .json or .csv; repeatable",
     [](Request& to, auto& text) { to.outputs.push_back({text}); }},
    {launching, "--label", value, "TEXT", "Names this run in result files and plots",
     [](Request& to, auto& text) { to.label = text; }},
    {launching, "--skip-shm-check", flag, "", "Start MPI even if /dev/shm looks too small for it",
     [](Request& to, auto&) { to.checks_dev_shm = false; }},
    {launching, "--quiet", flag, "", "Show no progress",
     [](Request& to, auto&) { to.quiet = true; }},
    {timing, "--pattern", list, "LIST", patterns_with_defaults(),
     [](Request& to, auto& text) { to.axes.patterns = parse_patterns(text); },
     "back-to-back"},
    {timing, "--rounds", value, "N", "Samples of each case [100, or 10 if oversubscribed]",
     [](Request& to, auto& text) {
       to.sampling.rounds = static_cast<int>(round_counts.read("--rounds", text)); }},
    {timing, "--min-time", value, "TIME", "Length of a sample, in ns, us, ms, s or min [2ms]",
     [](Request& to, auto& text) {
       to.sampling.min_time_ns = durations.read("--min-time", text); }, "2ms"},
    {timing, "--pvar", repeatable, "NAME", "Record an MPI_T performance variable; repeatable",
     [](Request& to, auto& text) { to.pvars.push_back(text); }},
    {comparing, "--baseline", value, "NAME",
     "What speed-ups refer to [mpi-barrier/mpi]\nUnder overlap, mpi-ibarrier stands in for one\nthat has no split form",
     [](Request& to, auto& text, auto& all) {
       to.axes.baseline = parse_baseline(text, all);
       to.axes.split_baseline = parse_baseline("mpi-ibarrier", all); },
     "mpi-barrier/mpi"},
    {planning, "--dry-run", flag, "",
     "Only show the plan, and about how long it takes\nNeeds no launcher; takes --topology and --json",
     [](Request& to, auto&) { to.dry_run = true; }},
    {predicting, "--latencies", value, "FILE", "The .csv or .json of `map`, to predict times from",
     [](Request& to, auto& text) { to.latencies = load_latencies(text); }},
    {mapping, "--budget", value, "TIME", "After this long, the other pairs are estimated [30s]",
     [](Request& to, auto& text) { to.map_budget_ns = durations.read("--budget", text); }, "30s"},
    {checking, "--episodes", value, "N",
     "Barriers with random delays, per case [0.5 s worth]",
     [](Request& to, auto& text) {
       to.episodes = read_count("--episodes", text, 1, 1'000'000'000'000); }},
    {imagining, "--topology", value, "MACHINE",
     "An hwloc XML file, or such as \"pack:2 core:8 pu:2\"",
     [](Request& to, auto& text) { to.topology = load_topology(text); }},
    {explaining, "--best", value, "K",
     "Search for the K fastest; needs --latencies and one -t",
     [](Request& to, auto& text) {
       to.best = static_cast<std::size_t>(read_count("--best", text, 1, 100)); }},
    {scripting, "--json", flag, "", "Print JSON",
     [](Request& to, auto&) { to.json = true; }},
    {advising, "--settings", value, "DIR", "Write the fastest settings to DIR/settings.sh",
     [](Request& to, auto& text) { to.settings_folder = text; }},
    {converting, "--messages", flag, "", "The times of messages, which only the .json has",
     [](Request& to, auto&) { to.messages = true; }},
  };
  // clang-format on
  return options;
}

}  // namespace barrier_bench::internal
