#include <fmt/format.h>
#include <fmt/ranges.h>

#include "benchmark/commands/command.hpp"
#include "benchmark/launch/mpi_session.hpp"
#include "benchmark/launch/terminal.hpp"
#include "benchmark/plugins/source.hpp"
#include "runtime/catalogue/plugin_file.hpp"
#include "support/files.hpp"

using namespace barrier_bench;
using namespace barrier_bench::internal;

namespace {

/// What a process works out by itself, before MPI starts.
struct Intent {
  CommandLine line;
  /// Null if only the help or the version is asked for.
  const Command* command = nullptr;
  Request request{};
  /// Set only if the command runs on all ranks.
  std::optional<Home> home{};
};

/// Reads the command line. For a command on all ranks, it also moves this process to its NUMA node.
Intent prepare(const std::vector<std::string>& arguments, const MpiSession& session) {
  std::vector<CommandSyntax> syntaxes;
  for (const Command& command : registered<Command>()) syntaxes.push_back(command.syntax);
  Intent intent{parse_command_line(arguments, syntaxes)};
  auto& [line, command, request, home] = intent;
  if (!line.answer.empty()) return intent;
  command = &registered<Command>()[index_of_name("subcommand", line.command, names_of(syntaxes))];
  const bool on_all_ranks = command->on_all_ranks != nullptr;
  if (on_all_ranks || session.prints()) request = read_request(line);
  if (request.printed_format != console_format) reserve_standard_output();
  const bool imagines_ranks =
      request.dry_run && (request.topology || !session.launcher().is_launched);
  if (on_all_ranks && !imagines_ranks) {
    home = move_home(request.cpu_filter, request.axes.placements.front(),
                     session.launcher().rank_on_host);
  }
  return intent;
}

/// The algorithms with their default parameters, latest first. All ranks must have the same.
std::vector<std::string> declarations() {
  std::vector<std::string> lines;
  for (const auto& algorithm : registered_algorithms()) {
    AlgorithmSpec spec{algorithm};
    spec.given = spec.resolved(Transport::mpi);
    lines.insert(lines.begin(), spec.name());
  }
  return lines;
}

/// Each file's name with a hash of its content.
std::vector<std::string> fingerprints(const std::vector<std::string>& files) {
  std::vector<std::string> lines;
  lines.reserve(files.size());
  for (const std::string& file : files)
    lines.push_back(fmt::format("{} (hash {})", file, digest_of(bytes_of(file))));
  return lines;
}

/// Collective. Builds the plug-ins that are given as source, and loads all.
std::vector<Plugin> build_and_load(const std::vector<std::string>& files,
                                   const MpiSession& session) {
  std::vector<Plugin> plugins;
  const auto load = [&] {
    plugins.clear();
    for (const std::string& file : files) {
      const BuiltSource built =
          is_source(file) ? build_source(file, Purpose::running) : BuiltSource{file, {}};
      load_plugin(built.library, is_source(file) ? file : "");
      plugins.push_back({file, built});
    }
  };
  // One rank goes first, so that a compiler runs once even where files cannot be locked.
  if (std::ranges::any_of(files, is_source)) {
    session.together([&] {
      if (session.prints()) load();
    });
  }
  session.together(load);
  return plugins;
}

/// Starts MPI if it is needed, makes sure that all ranks were asked the same, and runs the
/// subcommand.
int dispatch(const std::vector<std::string>& arguments, MpiSession& session) {
  Intent intent;
  const std::string failure = failure_of([&] { intent = prepare(arguments, session); });
  const CommandLine& line = intent.line;
  Request& request = intent.request;
  // Under a launcher MPI starts whatever is asked, since other ranks may be asked otherwise.
  if (intent.home || session.launcher().may_have_other_ranks())
    session.start_mpi(request.checks_dev_shm);
  session.require_same("options", {arguments.begin() + 1, arguments.end()});
  session.together([&] {
    if (!failure.empty()) throw Error(failure);
  });
  session.require_same("BENCHMARK_ variables", {fmt::format("{}", line.google_flags)});
  const std::vector<Plugin> plugins = build_and_load(line.plugins, session);
  if (intent.command == nullptr) {
    if (session.prints()) print_result(line.answer);
    return 0;
  }

  // The files are listed before any case can make MPI load more, so that the list does not depend
  // on the cases.
  const bool is_recorded =
      request.dry_run || !request.outputs.empty() || request.printed_format != console_format;
  if (session.prints() && is_recorded) request.loaded_files = loaded_files(plugins);
  Catalogue catalogue;
  session.require_same("algorithms from their plug-ins", declarations());
  session.require_same("builds of their plug-ins", fingerprints(line.plugins));
  if (!intent.home) {
    // The library adds its variants to the catalogue, and a dry run may name them.
    if (request.dry_run) std::ignore = Library(catalogue);
    read_algorithms(line, catalogue, request);
    return session.prints() ? intent.command->without_mpi(request, catalogue) : 0;
  }
  const Library library(catalogue);
  session.together([&] { read_algorithms(line, catalogue, request); });
  return intent.command->on_all_ranks(request, {catalogue, library, *intent.home});
}

}  // namespace

int main(int argc, char** argv) {
  MpiSession session;
  try {
    return dispatch({argv, argv + argc}, session);
  } catch (const std::exception& error) {
    // Only the rank that prints fails. One status is enough for a launcher, which might otherwise
    // kill that rank before it has printed.
    if (!session.prints()) return 0;
    print_error(error.what());
    return 2;
  }
}
