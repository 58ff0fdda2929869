#include "benchmark/cli/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "benchmark/cli/help.hpp"
#include "benchmark/cli/unknown_words.hpp"
#include "build_info.hpp"

namespace barrier_bench::internal {
namespace {

void add_options(CLI::App& app, const std::vector<OptionGroup>& groups, CommandLine& line) {
  for (const Option& option : all_options()) {
    if (std::ranges::count(groups, option.group) == 0) continue;
    const auto keep = [&](const std::string& text) {
      std::vector<std::string>& texts = line.given[&option];
      if (option.form != Option::Form::repeatable) texts.clear();
      texts.push_back(text);
    };
    if (option.form == Option::Form::flag) {
      app.add_flag_callback(option.names, [keep] { keep({}); });
      continue;
    }
    CLI::Option& added = *app.add_option_function<std::string>(option.names, keep);
    if (option.form == Option::Form::list) added.join(',');
    if (option.form == Option::Form::repeatable) added.trigger_on_parse();
  }
  const auto add_plugin = [&](const std::string& file) { line.plugins.push_back(file); };
  app.add_option_function<std::string>("--plugin", add_plugin)->trigger_on_parse();
}

/// Options may stand before the subcommand, but only those that it has.
void refuse_foreign_options(const CLI::App& app, const CLI::App& subcommand) {
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() > 0 && subcommand.get_option_no_throw(option->get_name()) == nullptr) {
      throw Error(fmt::format("{} takes no {}", subcommand.get_name(), option->get_name()));
    }
  }
}

[[noreturn]] void refuse_unknown(const CLI::App& app, const std::string& word) {
  refuse_option_of_other_benchmark(word);
  std::vector<std::string> known;
  for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
  for (const CLI::App* subcommand : app.get_subcommands({}))
    known.push_back(subcommand->get_name());
  throw Error(fmt::format("unknown {} '{}'; the nearest is {}, and --help-all lists all",
                          word.starts_with('-') ? "option" : "word", word,
                          nearest_to(word.substr(0, word.find('=')), known)));
}

/// The Google Benchmark flags that are in force, which only a timed run takes. A variable gives way
/// to a typed flag, and to our own option of the same meaning.
GoogleFlags google_flags_for(const CommandLine& line, GoogleFlags typed) {
  if (!line.command.empty()) {
    if (typed.empty()) return {};
    throw Error(fmt::format("{} takes no --benchmark_{}", line.command, typed.begin()->first));
  }
  GoogleFlags defaults = google_flags_in_environment();
  for (const auto& [option, texts] : line.given) {
    if (option->names == "--rounds") defaults.erase("repetitions");
    if (option->names == "--min-time") defaults.erase("min_time");
  }
  typed.merge(defaults);
  return typed;
}

/// Calls the reader of each option that has one of type `Read`, with the given text or the default.
template <class Read>
void read_options(const CommandLine& line, Request& request, const auto&... context) {
  for (const Option& option : all_options()) {
    const Read* const read = std::get_if<Read>(&option.read);
    if (read == nullptr) continue;
    if (line.given.contains(&option)) {
      for (const std::string& text : line.given.at(&option)) (*read)(request, text, context...);
    } else if (option.default_text) {
      (*read)(request, *option.default_text, context...);
    }
  }
}

}  // namespace

CommandLine parse_command_line(const std::vector<std::string>& arguments,
                               const std::vector<CommandSyntax>& commands) {
  CommandLine line{arguments};
  CLI::App app("", "barrier-bench");
  app.set_help_all_flag("--help-all");
  app.require_subcommand(0, 1);
  for (const CommandSyntax& command : commands) {
    if (command.name.starts_with("--")) {
      app.add_flag_callback(command.name, [&] { line.command = command.name; });
    } else {
      add_options(command.name.empty() ? app : *app.add_subcommand(command.name), command.options,
                  line);
    }
  }
  app.set_version_flag(
      "--version", fmt::format("barrier-bench {}\ncompiler: {}\nlauncher: {}", build_info::version,
                               build_info::compiler, build_info::launcher));
  const auto help = [&](bool whole) {
    const std::string name =
        app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name();
    return help_text(*std::ranges::find(commands, name, &CommandSyntax::name), commands, whole);
  };
  std::vector<std::string> words(arguments.begin() + 1, arguments.end());
  const GoogleFlags typed = take_google_flags(words);
  // IMB's -time would otherwise be read as -t ime.
  for (const std::string& word : words) {
    if (word.starts_with('-') && !word.starts_with("--") && word.size() > 2)
      refuse_option_of_other_benchmark(word);
  }
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    return {.arguments = arguments, .answer = help(/*whole=*/false)};
  } catch (const CLI::CallForAllHelp&) {
    return {.arguments = arguments, .answer = help(/*whole=*/true)};
  } catch (const CLI::CallForVersion& version) {
    return {.arguments = arguments, .answer = fmt::format("{}\n", version.what())};
  } catch (const CLI::ExtrasError&) {
    const CLI::App& used = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
    refuse_unknown(used, app.remaining(/*recurse=*/true).at(0));
  } catch (const CLI::ParseError& error) {
    throw Error(fmt::format("{}; see --help", error.what()));
  }
  for (const CLI::App* subcommand : app.get_subcommands()) {
    refuse_foreign_options(app, *subcommand);
    line.command = subcommand->get_name();
  }
  line.google_flags = google_flags_for(line, typed);
  // A command that is a flag ignores the options beside it.
  if (line.command.starts_with("--")) line.given.clear();
  return line;
}

Request read_request(const CommandLine& line) {
  Request request;
  request.arguments = line.arguments;
  read_options<Option::Read>(line, request);
  apply_google_flags(line.google_flags, request);
  return request;
}

void read_algorithms(const CommandLine& line, const Catalogue& catalogue, Request& request) {
  read_options<Option::ReadNames>(line, request, catalogue);
}

}  // namespace barrier_bench::internal
