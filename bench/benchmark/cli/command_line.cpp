#include "benchmark/cli/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "build_info.hpp"

namespace barrier_bench::internal {
namespace {

constexpr const char* examples = R"(Examples:
  mpiexec -n 8 barrier-bench                      the catalogue, ranked against MPI_Barrier
  mpiexec -n 8 barrier-bench -a dissemination,tree:radix=2..4 -t shm --ranks 2..8 -o run.json
  mpiexec -n 8 barrier-bench -a tuned --pattern late:delay=20us,work:time=1us
  mpiexec -n 8 barrier-bench --teams 2            two teams of 4 ranks at once
  mpiexec -n 8 barrier-bench tune -o node.json    store the winners, for barrier-run --tuning
  mpiexec -n 7 barrier-bench verify               check, do not time
  mpiexec -n 8 barrier-bench library              what MPI_Barrier does, and its alternatives
  mpiexec -n 8 barrier-bench map -o map.json      the latency between each two CPUs
  barrier-bench explain --latencies map.json      predict the catalogue from it
  barrier-bench explain --latencies map.json --best 5 -t shm
  barrier-bench explain -a tree --ranks 96 --topology "pack:2 core:24 pu:2"
  barrier-bench --list

Axes take comma lists, and a run is their product.
Exit status: 0 done; 1 a barrier was wrong or hung, or the run was cut short; 2 bad usage or input.)";

void add_options(CLI::App& app, const std::vector<OptionGroup>& groups, CommandLine& line) {
  for (const Option& option : all_options()) {
    if (std::ranges::count(groups, option.group) == 0) continue;
    const auto keep = [&](const std::string& text) {
      std::vector<std::string>& texts = line.given[&option];
      if (option.form != Option::Form::repeatable) texts.clear();
      texts.push_back(text);
    };
    if (option.form == Option::Form::flag) {
      app.add_flag_callback(option.names, [keep] { keep({}); }, option.help);
      continue;
    }
    CLI::Option& added = *app.add_option_function<std::string>(option.names, keep, option.help);
    added.type_name(option.value_name);
    if (option.form == Option::Form::list) added.join(',');
    if (option.form == Option::Form::repeatable) added.trigger_on_parse();
  }
  const auto add_plugin = [&](const std::string& file) { line.plugins.push_back(file); };
  app.add_option_function<std::string>("--plugin", add_plugin, "Load more algorithms")
      ->type_name("FILE.so")
      ->trigger_on_parse();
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

template <class Read>
void read_options(const CommandLine& line, Request& request, const auto&... context) {
  for (const Option& option : all_options()) {
    const Read* const read = std::get_if<Read>(&option.read);
    if (read == nullptr) continue;
    if (line.given.contains(&option)) {
      for (const std::string& text : line.given.at(&option)) (*read)(request, text, context...);
    } else if (option.otherwise) {
      (*read)(request, *option.otherwise, context...);
    }
  }
}

}  // namespace

CommandLine parse_command_line(const std::vector<std::string>& arguments,
                               const std::vector<CommandSyntax>& commands) {
  CommandLine line{arguments};
  CLI::App app(std::ranges::find(commands, "", &CommandSyntax::name)->summary, "barrier-bench");
  app.require_subcommand(0, 1);
  for (const CommandSyntax& command : commands) {
    if (command.name.starts_with("--")) {
      app.add_flag_callback(command.name, [&] { line.command = command.name; }, command.summary);
    } else {
      add_options(command.name.empty() ? app : *app.add_subcommand(command.name, command.summary),
                  command.options, line);
    }
  }
  app.footer(examples);
  app.set_version_flag(
      "--version", fmt::format("barrier-bench {}\ncompiler: {}\nlauncher: {}", build_info::version,
                               build_info::compiler, build_info::launcher));
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend() - 1));
  } catch (const CLI::CallForHelp&) {
    return {.arguments = arguments, .answer = app.help()};
  } catch (const CLI::CallForVersion& version) {
    return {.arguments = arguments, .answer = fmt::format("{}\n", version.what())};
  } catch (const CLI::ExtrasError& error) {
    const CLI::App& used = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
    throw Error(fmt::format("{}; choose from: {}", error.what(), valid_words(used)));
  } catch (const CLI::ParseError& error) {
    throw Error(fmt::format("{}; see --help", error.what()));
  }
  for (const CLI::App* subcommand : app.get_subcommands()) {
    refuse_foreign_options(app, *subcommand);
    line.command = subcommand->get_name();
  }
  // A command that is a flag ignores the options beside it.
  if (line.command.starts_with("--")) line.given.clear();
  return line;
}

Request read_request(const CommandLine& line) {
  Request request;
  request.arguments = line.arguments;
  read_options<Option::Read>(line, request);
  return request;
}

void read_algorithms(const CommandLine& line, const Catalogue& catalogue, Request& request) {
  read_options<Option::ReadNames>(line, request, catalogue);
}

}  // namespace barrier_bench::internal
