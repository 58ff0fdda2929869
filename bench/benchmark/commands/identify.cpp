#include "benchmark/commands/identify.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace barrier_bench::internal {

LaunchIdentity identify_launch(const Request& request, const Machine& machine) {
  std::map<std::string, std::string> options{
      {"min_time_ns", std::to_string(request.sampling.min_time_ns)}};
  if (const auto& episodes = request.sampling.episodes)
    options["episodes"] = std::to_string(*episodes);
  if (const auto& baseline = request.axes.baseline)
    options["baseline"] = fmt::format("{}/{}", baseline->name(), to_string(baseline->transport()));
  if (const auto& cpus = request.cpu_filter.cpus) options["cpus"] = format_cpus(*cpus);
  if (const auto& kind = request.cpu_filter.kind)
    options["core_kind"] = core_kind_names.at(static_cast<std::size_t>(*kind));
  if (!request.pvars.empty()) options["pvars"] = fmt::to_string(fmt::join(request.pvars, ","));
  return {request.loaded_files, options, without_paths(timing_variables()),
          machine.topology.processor().value_or("unknown processor"), machine.topology.summary()};
}

}  // namespace barrier_bench::internal
