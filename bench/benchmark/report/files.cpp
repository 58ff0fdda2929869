#include "benchmark/report/files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/files.hpp"

namespace barrier_bench::internal {

namespace fs = std::filesystem;

ResultFiles::ResultFiles(const std::vector<std::string>& paths, Content content)
    : formats_(registered<Format>()), paths_(paths.begin(), paths.end()) {
  std::erase_if(formats_, [&](const Format& format) { return format.content != content; });
  for (const fs::path& path : paths_) {
    std::ignore = format_of(path);
    const fs::path partial = fs::path(path).replace_extension(".partial.json");
    if (std::ranges::count(paths_, partial) > 0)
      cannot_write(partial, "that name is kept for the unfinished run");
    if (std::ranges::count(partial_paths_, partial) == 0) partial_paths_.push_back(partial);
    require_writable(path);
    require_writable(partial);
  }
}

const Format& ResultFiles::format_of(const fs::path& path) const {
  for (const Format& format : formats_) {
    if (same_name(path.extension().string(), format.name)) return format;
  }
  cannot_write(path, fmt::format("its name must end in {}", fmt::join(names_of(formats_), " or ")));
}

std::string ResultFiles::partial_path() const { return partial_paths_.front().string(); }

void ResultFiles::save_partial(const Results& results) const {
  const std::string json = format_of(partial_paths_.front()).write(results);
  for (const fs::path& path : partial_paths_) write_whole(path, json);
}

void ResultFiles::save(const Results& results) const {
  // One full disk must not cost the files on the others.
  std::vector<std::string> failures;
  for (const fs::path& path : paths_) {
    std::string failure = failure_of([&] { write_whole(path, format_of(path).write(results)); });
    if (!failure.empty()) failures.push_back(std::move(failure));
  }
  if (!failures.empty()) throw Error(fmt::format("{}", fmt::join(failures, "; ")));
  std::error_code never_written;
  for (const fs::path& path : partial_paths_) fs::remove(path, never_written);
}

}  // namespace barrier_bench::internal
