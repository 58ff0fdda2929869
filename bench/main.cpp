#include <optional>

#include "commands.hpp"
#include "launch.hpp"
#include "plugins.hpp"
#include "report/terminal.hpp"

namespace barrier_bench {
namespace {

int dispatch(const std::vector<std::string>& arguments, Launch& launch) {
  // Under a launcher MPI starts first, whatever is asked, since other ranks may be asked otherwise.
  if (launch.has_company()) launch.start_mpi();
  launch.require_same("options", {arguments.begin() + 1, arguments.end()});
  const Options options = parse_command_line(arguments);

  std::optional<Catalogue> catalogue;
  launch.together([&] { catalogue = load_plugins(options.plugins); });
  launch.require_same("algorithms from their plug-ins", declarations());
  launch.require_same("builds of their plug-ins", fingerprints(options.plugins));

  switch (options.command) {
    case Command::print_text:
      if (launch.speaks()) print_result(options.text);
      return 0;
    case Command::list:
      return launch.speaks() ? list_command(*catalogue) : 0;
    case Command::explain:
      return launch.speaks() ? explain_command(options, *catalogue) : 0;
    case Command::verify:
      launch.start_mpi();
      return verify_command(options, *catalogue);
    case Command::library:
      launch.start_mpi();
      return library_command(options, *catalogue);
    case Command::run:
      break;
  }
  launch.start_mpi();
  return run_command(options, *catalogue);
}

}  // namespace
}  // namespace barrier_bench

int main(int argc, char** argv) {
  barrier_bench::Launch launch;
  try {
    return barrier_bench::dispatch({argv, argv + argc}, launch);
  } catch (const std::exception& error) {
    // Launchers pass one rank's failure on, and may kill a speaker that another rank outruns.
    if (!launch.speaks()) return 0;
    barrier_bench::print_error(error.what());
    return 2;
  }
}
