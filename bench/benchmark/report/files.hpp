// The files that a run was asked for, and those that stand in for them until it ends.
#pragma once

#include <filesystem>

#include "benchmark/analysis/results.hpp"

namespace barrier_bench::internal {

enum class Content { cases, map };

/// A form of result file. Each form's source file registers one, and docs/reference.md describes
/// it.
struct Format {
  /// The extension with its dot, or `console_format`.
  std::string name;
  std::string (*write)(const Results&);
  Content content = Content::cases;
};

/// The format of that name for a run's cases.
const Format& format_called(const std::string& name);

class ResultFiles {
 public:
  /// Throws Error unless all of `outputs` can be written. Changes none of them.
  ResultFiles(const std::vector<Output>& outputs, Content content);

  [[nodiscard]] bool wanted() const { return !outputs_.empty(); }
  /// Where save_partial() writes: `run.partial.json` for `run.json` or `run.csv`.
  [[nodiscard]] std::string partial_path() const;

  /// Both ways of saving throw Error on failure. Only save() touches the files that were asked for.
  void save_partial(const Results& results) const;
  void save(const Results& results) const;

 private:
  [[nodiscard]] const Format& format_of(const Output& output) const;

  std::vector<Format> formats_;
  std::vector<Output> outputs_;
  std::vector<std::filesystem::path> partial_paths_;
};

}  // namespace barrier_bench::internal
