// matrix: a user's map as it is understood. barrier-plot draws that, so there is only one reader.
#include "benchmark/commands/command.hpp"
#include "benchmark/launch/terminal.hpp"
#include "benchmark/report/map_files.hpp"

namespace barrier_bench::internal {
namespace {

int print_matrix(const Request& request, const Catalogue& /*catalogue*/) {
  if (!request.latencies) throw Error("matrix needs a map: --latencies FILE");
  const PairTable& table =
      request.messages ? request.latencies->message : request.latencies->core_to_core;
  if (table.size() == 0) throw Error("that map has no times of messages; `map -o FILE.json` has");
  print_result(matrix_as_csv(table));
  return 0;
}

const Register<Command> matrix_command({
    .syntax = {"matrix",
               "Print a map of latencies as clean CSV",
               {OptionGroup::predicting, OptionGroup::converting},
               {"--latencies", "--messages"},
               {"barrier-bench matrix --latencies map.json"}},
    .without_mpi = print_matrix,
});

}  // namespace
}  // namespace barrier_bench::internal
