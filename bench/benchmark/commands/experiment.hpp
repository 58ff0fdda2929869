// The life of a launch that runs barriers: plan, prepare, measure, save and report.
#pragma once

#include "benchmark/commands/command.hpp"
#include "benchmark/measure/director.hpp"
#include "benchmark/report/files.hpp"

namespace barrier_bench::internal {

/// What a subcommand does on rank 0.
struct CommandHooks {
  /// Throws Error if the plan will not do.
  std::function<void(const Plan&)> admit = [](const Plan&) {};
  std::function<void(const MeasureContext&)> measure;
  /// Adds to the results before they are saved or shown.
  std::function<void(Results&)> annotate = [](Results&) {};
  std::function<std::string(const Results&)> report;
  Content content = Content::cases;
};

/// Collective. Returns the exit status, and throws on all ranks before anything is measured.
int run_experiment(Request& request, const Launch& launch, const CommandHooks& hooks);

}  // namespace barrier_bench::internal
