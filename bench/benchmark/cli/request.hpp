// What the user asks for, as typed values, and the options that fill them in.
#pragma once

#include "benchmark/cli/latency_source.hpp"
#include "benchmark/plan/outputs.hpp"
#include "benchmark/plan/plan.hpp"
#include "benchmark/plugins/loaded_files.hpp"

namespace barrier_bench::internal {

inline constexpr Scale round_counts{Scale::Of::count, 1, 10'000};

struct Request {
  /// The arguments and the loaded files are only written into result files.
  std::vector<std::string> arguments;
  std::vector<LoadedFile> loaded_files;
  Axes axes;
  Sampling sampling;
  CpuFilter cpu_filter;
  std::optional<std::int64_t> episodes;
  /// The machine that --topology describes.
  std::optional<Topology> topology;
  std::optional<LatencyFile> latencies;
  std::optional<std::size_t> best;
  std::int64_t map_budget_ns = 0;
  std::vector<Output> outputs;
  /// The format of standard output.
  std::string printed_format = console_format;
  RowOptions rows;
  std::vector<std::string> pvars;
  std::string label;
  std::optional<std::string> settings_folder;
  bool checks_dev_shm = true;
  bool dry_run = false;
  bool lists_cases = false;
  bool quiet = false;
  bool json = false;
  bool messages = false;
};

/// Each option is in one group, and each subcommand takes the options of some groups.
enum class OptionGroup {
  selection,
  counting,
  placing,
  teaming,
  waiting,
  launching,
  timing,
  comparing,
  predicting,
  checking,
  imagining,
  explaining,
  planning,
  scripting,
  mapping,
  converting,
  advising
};

struct Option {
  enum class Form { flag, value, repeatable, list };
  using Read = void (*)(Request&, const std::string& text);
  /// For names of algorithms, which are known only once the plug-ins and MPI have started.
  using ReadNames = void (*)(Request&, const std::string& text, const Catalogue&);

  OptionGroup group;
  std::string names;
  Form form;
  std::string value_name;
  /// The option's help. --help shows only the first line, of up to 56 letters.
  std::string help;
  /// Called for each value of a repeatable option, and once for the others. Throws Error.
  std::variant<Read, ReadNames> read;
  /// The text that is read if the option is not given, under any subcommand.
  std::optional<std::string> default_text{};
};

const std::vector<Option>& all_options();

}  // namespace barrier_bench::internal
