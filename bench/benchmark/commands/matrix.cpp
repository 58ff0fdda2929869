// matrix: a user's map as it is understood. barrier-plot draws that, so there is only one reader.
#include "benchmark/commands/command.hpp"
#include "benchmark/launch/terminal.hpp"
#include "benchmark/report/map_files.hpp"

namespace barrier_bench::internal {
namespace {

int print_matrix(const Request& request, const Catalogue& /*catalogue*/) {
  if (!request.latencies) throw Error("matrix needs a map: --latencies FILE");
  print_result(matrix_as_csv(request.latencies->hand_over));
  return 0;
}

const Register<Command> matrix_command({
    .syntax = {"matrix", "Print a map of latencies as clean CSV", {OptionGroup::predicting}},
    .without_mpi = print_matrix,
});

}  // namespace
}  // namespace barrier_bench::internal
