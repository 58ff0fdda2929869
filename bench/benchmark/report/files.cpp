#include "benchmark/report/files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/files.hpp"

namespace barrier_bench::internal {

namespace fs = std::filesystem;

const Format& format_called(const std::string& name) {
  return *std::ranges::find_if(registered<Format>(), [&](const Format& format) {
    return format.name == name && format.content == Content::cases;
  });
}

ResultFiles::ResultFiles(const std::vector<Output>& outputs, Content content)
    : formats_(registered<Format>()), outputs_(outputs) {
  std::erase_if(formats_, [&](const Format& format) {
    return format.content != content || format.name == console_format;
  });
  for (const Output& output : outputs_) {
    std::ignore = format_of(output);
    const fs::path partial = fs::path(output.path).replace_extension(".partial.json");
    if (std::ranges::count(outputs_, partial.string(), &Output::path) > 0)
      cannot_write(partial, "that name is kept for the unfinished run");
    if (std::ranges::count(partial_paths_, partial) == 0) partial_paths_.push_back(partial);
    require_writable(output.path);
    require_writable(partial);
  }
}

const Format& ResultFiles::format_of(const Output& output) const {
  if (!output.format.empty()) return format_called(output.format);
  for (const Format& format : formats_) {
    if (same_name(fs::path(output.path).extension().string(), format.name)) return format;
  }
  cannot_write(output.path,
               fmt::format("its name must end in {}", fmt::join(names_of(formats_), " or ")));
}

std::string ResultFiles::partial_path() const { return partial_paths_.front().string(); }

void ResultFiles::save_partial(const Results& results) const {
  const std::string json = format_of({partial_path()}).write(results);
  for (const fs::path& path : partial_paths_) write_whole(path, json);
}

void ResultFiles::save(const Results& results) const {
  // One full disk must not cost the files on the others.
  std::vector<std::string> failures;
  for (const Output& output : outputs_) {
    std::string failure =
        failure_of([&] { write_whole(output.path, format_of(output).write(results)); });
    if (!failure.empty()) failures.push_back(std::move(failure));
  }
  if (!failures.empty()) throw Error(fmt::format("{}", fmt::join(failures, "; ")));
  std::error_code never_written;
  for (const fs::path& path : partial_paths_) fs::remove(path, never_written);
}

}  // namespace barrier_bench::internal
