// The main job: check the barriers, time them, rank them.
#include "commands.hpp"
#include "experiment.hpp"
#include "measure/rounds.hpp"
#include "report/answer.hpp"
#include "report/table.hpp"

namespace barrier_bench {

int run_command(const Options& options, Catalogue catalogue) {
  const Library library(catalogue);
  return conduct(options, catalogue, library,
                 {.direct = check_and_time, .report = [](const Results& results) {
                    return heading(results) + ranking(results) + answer(results);
                  }});
}

}  // namespace barrier_bench
