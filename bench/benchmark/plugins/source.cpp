#include "benchmark/plugins/source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "build_info.hpp"
#include "runtime/machine/communicators.hpp"
#include "support/files.hpp"
#include "support/subprocess.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using Paths = std::vector<fs::path>;

fs::path cache_folder() {
  const char* const cache = std::getenv("XDG_CACHE_HOME");
  const char* const home = std::getenv("HOME");
  const bool has_cache = cache != nullptr && *cache == '/';
  if (!has_cache && home == nullptr)
    throw Error("set HOME or XDG_CACHE_HOME, to keep the build in");
  const fs::path folder =
      (has_cache ? fs::path(cache) : fs::path(home) / ".cache") / "barrier-bench";
  std::error_code error;
  fs::create_directories(folder, error);
  if (access(folder.c_str(), W_OK) == 0) return folder;
  throw Error(
      fmt::format("cannot write to '{}'; set XDG_CACHE_HOME to a folder that all hosts of "
                  "the job can write to",
                  folder.string()));
}

/// The files of a rule that a compiler wrote for make, which escapes spaces, # and $.
Paths inputs_in(const std::string& rule) {
  Paths inputs;
  std::string word;
  for (std::size_t at = rule.find(':') + 1; at <= rule.size(); ++at) {
    const std::string_view pair = std::string_view(rule).substr(at, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      word += rule[++at];
    } else if (!pair.empty() && pair != "\\\n" && pair[0] != ' ' && pair[0] != '\n') {
      word += pair[0];
    } else if (!word.empty()) {
      inputs.emplace_back(std::exchange(word, {}));
    }
  }
  return inputs;
}

/// Compiles a plug-in's source to a shared library, unless the cache has a build of the same files.
class Builder {
 public:
  Builder(const fs::path& source, Purpose purpose)
      : source_(fs::absolute(source)),
        tools_(toolchain_for(purpose)),
        recipe_(fmt::format("{} {} {} {} {}", build_info::version, build_info::compiler,
                            source_.string(), tools_.compile, tools_.libraries)) {}

  BuiltSource build() {
    if (const auto built = earlier_build()) return *built;
    // The lock only saves work, since files get their names only once they are whole.
    const FileLock lock(named(recipe_, ".lock"));
    if (const auto built = earlier_build()) return *built;

    const std::string scratch = fmt::format("{:x}", unguessable_token());
    const Paths files{named(scratch, ".o"), named(scratch, ".d"), named(scratch, ".tmp")};
    BuiltSource built;
    const std::string failure = failure_of([&] { built = build_in(files[0], files[1], files[2]); });
    for (const fs::path& file : files) fs::remove(file);
    if (!failure.empty()) throw Error(failure);
    return built;
  }

 private:
  /// A file in the cache, named for the source and a hash of `key`.
  [[nodiscard]] fs::path named(const std::string& key, const char* extension) const {
    // The loader and barrier-run take some characters for separators.
    std::string stem = source_.stem().string().substr(0, 40);
    std::ranges::replace_if(
        stem, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    return folder_ / fmt::format("{}-{}{}", stem, digest_of(key), extension);
  }

  /// A build is named for all that went into it, so a running job keeps its own.
  [[nodiscard]] BuiltSource build_of(const Paths& inputs) const {
    std::string key = recipe_;
    for (const fs::path& input : inputs) key += input.string() + digest_of(bytes_of(input));
    return {named(key, ".so"), inputs};
  }

  /// The files that the latest build read, or else just the source.
  [[nodiscard]] Paths known_inputs() const {
    const Paths inputs = inputs_in(bytes_of(named(recipe_, ".inputs")));
    return inputs.empty() ? Paths{source_} : inputs;
  }

  [[nodiscard]] std::optional<BuiltSource> earlier_build() const {
    const BuiltSource built = build_of(known_inputs());
    return fs::exists(built.library) ? std::optional(built) : std::nullopt;
  }

  /// Compiles and links into these scratch files, and then moves the library into the cache.
  BuiltSource build_in(const fs::path& object, const fs::path& rule,
                       const fs::path& library) const {
    const Paths before = known_inputs();
    const fs::path unchanged = build_of(before).library;
    run(tools_.compile,
        {"-MMD", "-MT", "it", "-MF", rule, "-x", "c++", "-c", source_, "-o", object});
    Words rest{object, "-o", library};
    rest.insert(rest.end(), tools_.libraries.begin(), tools_.libraries.end());
    run(tools_.link, rest);
    if (build_of(before).library != unchanged) throw Error("it changed while it was being built");

    const BuiltSource built = build_of(inputs_in(bytes_of(rule)));
    fs::rename(library, built.library);
    fs::rename(rule, named(recipe_, ".inputs"));
    return built;
  }

  /// Runs a compiler or linker, and throws an Error with its output if it fails.
  void run(Words words, const Words& rest) const {
    constexpr int not_found = 127;
    words.insert(words.end(), rest.begin(), rest.end());
    ProgramEnd ended{not_found, {}};
    const std::string failure =
        failure_of([&] { ended = run_program(words, std::chrono::minutes(10), tools_.variables); });
    if (ended.status == 0) return;
    if (ended.status != not_found) throw Error(fmt::format("\n{:.8000}", trim(ended.output)));
    Words by_hand = tools_.compile;
    by_hand.insert(by_hand.end(), {"-shared", source_, "-o", source_.stem().string() + ".so"});
    by_hand.insert(by_hand.end(), tools_.libraries.begin(), tools_.libraries.end());
    std::ranges::transform(by_hand, by_hand.begin(), shell_word);
    throw Error(
        fmt::format("the compiler is missing here ({}). Build it where there is one, and "
                    "give the .so to --plugin:\n  {}",
                    failure.empty() ? trim(ended.output) : failure, fmt::join(by_hand, " ")));
  }

  fs::path source_;
  Toolchain tools_;
  /// All that decides a build but the content of its inputs.
  std::string recipe_;
  fs::path folder_ = cache_folder();
};

}  // namespace

BuiltSource build_source(const fs::path& source, Purpose purpose) {
  try {
    if (!fs::is_regular_file(source)) throw Error("there is no such file");
    return Builder(source, purpose).build();
  } catch (const std::exception& error) {
    throw Error(fmt::format("cannot build the plug-in '{}': {}", source.string(), error.what()));
  }
}

}  // namespace barrier_bench::internal
