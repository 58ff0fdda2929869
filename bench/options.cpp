#include "options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "barrier_bench/error.hpp"
#include "build_info.hpp"
#include "values.hpp"

namespace barrier_bench {
namespace {

constexpr int most_rounds = 10'000;
constexpr std::int64_t most_episodes = 1'000'000'000'000;

constexpr const char* examples = R"(Examples:
  mpiexec -n 8 barrier-bench                      the catalogue, ranked against MPI_Barrier
  mpiexec -n 8 barrier-bench -a dissemination,tree:radix=2..4 -t shm --ranks 2..8 -o run.json
  mpiexec -n 8 barrier-bench -a tuned --pattern late:delay=20us,work:time=1us
  mpiexec -n 7 barrier-bench verify               check, do not time
  mpiexec -n 8 barrier-bench library              what MPI_Barrier does, and its alternatives
  barrier-bench explain -a tree --ranks 96 --topology "pack:2 core:24 pu:2"
  barrier-bench --list

Axes take comma lists, and a run is their product.
Exit status: 0 done; 1 a barrier was wrong or hung, or the run was cut short; 2 bad usage or input.)";

/// An axis may be given several times; the lists are joined.
template <class Text>
void add_axis(CLI::App& app, const std::string& name, Text& target, const std::string& help) {
  app.add_option_function<std::string>(
         name, [&](const std::string& list) { target = list; }, help)
      ->join(',')
      ->type_name("LIST");
}

template <class Read>
CLI::Option* add_value(CLI::App& app, const std::string& name, const std::string& type, Read read,
                       const std::string& help) {
  return app.add_option_function<std::string>(name, read, help)->type_name(type);
}

void add_repeatable(CLI::App& app, const std::string& name, const std::string& type,
                    std::vector<std::string>& target, const std::string& help) {
  add_value(
      app, name, type, [&](const std::string& text) { target.push_back(text); }, help)
      ->trigger_on_parse();
}

void add_selection(CLI::App& app, Options& options) {
  add_axis(app, "-a,--algorithm", options.algorithms,
           "NAME[:key=value...], as in tree:radix=2..4; see --list [all]");
  add_axis(app, "--ranks", options.ranks, "2,4,8 or 2..16 or pow2 [all that there are]");
  add_axis(app, "--placement", options.placements, "compact, spread, smt, launcher [auto]");
  add_value(
      app, "--cpus", "LIST", [&](const std::string& text) { options.cpus = text; },
      "Use only these CPUs, by the system's numbers: 0-3,8");
  add_value(
      app, "--core-kind", "KIND", [&](const std::string& text) { options.core_kind = text; },
      "Use only performance or efficiency cores");
  add_repeatable(app, "--plugin", "FILE.so", options.plugins, "Load more algorithms");
}

void add_execution(CLI::App& app, Options& options) {
  add_selection(app, options);
  add_axis(app, "-t,--transport", options.transports, "shm, mpi [both]");
  add_axis(app, "--wait", options.waits,
           "spin, yield, sleep [auto: spin, or yield when oversubscribed]");
  add_value(
      app, "--timeout", "TIME",
      [&](const std::string& text) { options.timeout_ns = parse_duration("--timeout", text); },
      "A sample that takes longer has hung [30s]");
  add_value(
      app, "--seed", "N",
      [&](const std::string& text) {
        options.seed = static_cast<std::uint32_t>(parse_integer("--seed", text, 0, UINT32_MAX));
      },
      "For the order of samples and for random delays [random]");
  add_repeatable(app, "-o,--out", "FILE", options.outputs, "Write a .json or .csv; repeatable");
  app.add_option("--label", options.label, "Names this run in result files and plots");
  app.add_flag("--quiet", options.quiet, "Show no progress");
}

void add_timing(CLI::App& app, Options& options) {
  add_execution(app, options);
  add_axis(app, "--pattern", options.patterns,
           "per-call, late:delay=5us, random:spread=5us,\nwork:time=1us:bytes=0 [back-to-back]");
  add_value(
      app, "--rounds", "N",
      [&](const std::string& text) {
        options.rounds = static_cast<int>(parse_integer("--rounds", text, 1, most_rounds));
      },
      "Samples of each case [100, or 10 when oversubscribed]");
  add_value(
      app, "--min-time", "TIME",
      [&](const std::string& text) { options.min_time_ns = parse_duration("--min-time", text); },
      "Length of a sample, with a unit: ns, us, ms, s [2ms]");
  add_repeatable(app, "--pvar", "NAME", options.pvars,
                 "Record an MPI_T performance variable; repeatable");
}

/// Options may stand before the subcommand, but only those that it has.
void refuse_foreign_options(const CLI::App& app, const CLI::App& subcommand) {
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() > 0 && subcommand.get_option_no_throw(option->get_name()) == nullptr) {
      throw Error(fmt::format("{} takes no {}", subcommand.get_name(), option->get_name()));
    }
  }
}

std::string valid_words(const CLI::App& app) {
  std::vector<std::string> words;
  for (const CLI::App* subcommand : app.get_subcommands({}))
    words.push_back(subcommand->get_name());
  for (const CLI::Option* option : app.get_options()) words.push_back(option->get_name());
  return fmt::format("{}", fmt::join(words, ", "));
}

}  // namespace

Options parse_command_line(const std::vector<std::string>& arguments) {
  Options options;
  options.arguments = arguments;

  CLI::App app("Measures barrier algorithms inside one node, against MPI_Barrier.",
               "barrier-bench");
  app.require_subcommand(0, 1);
  CLI::App& verify = *app.add_subcommand("verify", "Check barriers on real processes");
  CLI::App& explain = *app.add_subcommand("explain", "Prove and cost schedules; needs no mpiexec");
  CLI::App& library = *app.add_subcommand("library", "What MPI_Barrier does, and its alternatives");
  app.footer(examples);

  add_timing(app, options);
  add_value(
      app, "--baseline", "NAME/TRANSPORT",
      [&](const std::string& text) { options.baseline = text; },
      "What speed-ups refer to [mpi-barrier/mpi]");
  bool list = false;
  app.add_flag("--list", list, "List the algorithms and their parameters");
  app.set_version_flag(
      "--version", fmt::format("barrier-bench {}\ncompiler: {}\nlauncher: {}", build_info::version,
                               build_info::compiler, build_info::launcher));

  add_execution(verify, options);
  add_value(
      verify, "--episodes", "N",
      [&](const std::string& text) {
        options.episodes = parse_integer("--episodes", text, 1, most_episodes);
      },
      "Barriers with random delays, per case [as many as fit in 0.5s]");

  add_selection(explain, options);
  add_value(
      explain, "--topology", "MACHINE", [&](const std::string& text) { options.topology = text; },
      "An hwloc XML file, or a description such as \"pack:2 core:8 pu:2\" [this machine]");
  explain.add_flag("--json", options.json, "Print JSON");

  add_timing(library, options);

  const auto print = [&](std::string text) {
    options.command = Command::print_text;
    options.text = std::move(text);
    return options;
  };
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend() - 1));
  } catch (const CLI::CallForHelp&) {
    return print(app.help());
  } catch (const CLI::CallForVersion& version) {
    return print(fmt::format("{}\n", version.what()));
  } catch (const CLI::ExtrasError& error) {
    const CLI::App& used = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
    throw Error(fmt::format("{}; choose from: {}", error.what(), valid_words(used)));
  } catch (const CLI::ParseError& error) {
    throw Error(fmt::format("{}; see --help", error.what()));
  }

  for (const CLI::App* subcommand : app.get_subcommands()) refuse_foreign_options(app, *subcommand);
  if (list) options.command = Command::list;
  if (verify) options.command = Command::verify;
  if (explain) options.command = Command::explain;
  if (library) options.command = Command::library;
  return options;
}

}  // namespace barrier_bench
