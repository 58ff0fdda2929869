// The life of a launch that runs barriers: plan, prepare, direct, save and report.
#pragma once

#include <functional>

#include "library/library.hpp"
#include "measure/director.hpp"
#include "measure/results.hpp"
#include "options.hpp"

namespace barrier_bench {

/// What a subcommand does on rank 0.
struct Programme {
  std::function<void(Director&)> direct;
  /// Adds to the results before they are saved or shown.
  std::function<void(Results&)> annotate = [](Results&) {};
  std::function<std::string(const Results&)> report;
};

/// Collective. Returns the exit status, and throws on all ranks before anything is measured.
int conduct(const Options& options, const Catalogue& catalogue, const Library& library,
            const Programme& programme);

}  // namespace barrier_bench
