#include "benchmark/report/settings_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "benchmark/report/text.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

namespace fs = std::filesystem;

/// What one script sets, and why.
struct Script {
  std::vector<Setting> settings{};
  /// A sentence for its reader, which is also said when it is sourced.
  std::string reason{};
  /// If it names a rules file: that file, and the variable that must not name another.
  std::string rules_path{};
  std::string rules_variable{};
};

/// The script's text. It is for sourcing in any POSIX shell, so it never exits, and leaves no
/// variable of its own.
std::string text_of(const Script& script, const Dialect& dialect) {
  const std::string library = dialect.identity().summary();
  const auto saying = [](const std::string& words) {
    return fmt::format("  printf '%s\\n' {} >&2\n", shell_word("barrier-bench: " + words));
  };
  std::string text = fmt::format(
      "# For MPI_Barrier with {}, as measured on one node. Source it before the launcher.\n# {}\n",
      library, script.reason);
  if (script.settings.empty()) return text;
  text += fmt::format(
      "if command -v mpiexec >/dev/null && ! mpiexec --version 2>&1 </dev/null | grep -E {} "
      ">/dev/null; then\n{}",
      shell_word(dialect.launcher_version_line()),
      saying(fmt::format("nothing is set, since the mpiexec on the path is not that of {}.",
                         library)));
  std::string caution =
      "It holds for all sizes and across nodes, but nothing was measured on more than one node.";
  if (!script.rules_path.empty()) {
    const std::string path = shell_word(script.rules_path);
    text += fmt::format("elif [ -n \"${{{0}:-}}\" ] && [ \"${0}\" != {1} ]; then\n{2}",
                        script.rules_variable, path,
                        saying("nothing is set, since it would displace the rules file in " +
                               script.rules_variable + "."));
    text += fmt::format("elif [ ! -r {} ]; then\n{}", path,
                        saying("nothing is set, since " + script.rules_path + " cannot be read."));
    caution = fmt::format(
        "That was measured on one node. All hosts of a job must see {}, or its barrier hangs.",
        script.rules_path);
  }
  text += "else\n";
  for (const Setting& setting : script.settings)
    text += fmt::format("  export {}={}\n", setting.environment_name,
                        shell_word(setting.environment_value));
  return text + saying(script.reason + " " + caution) + "fi\n";
}

std::string gain_in_words(const Gain& gain) {
  return fmt::format("{} is {:.2f}x as fast at {}", gain.variant.name, gain.speedup,
                     counted(gain.ranks, "rank"));
}

std::string gains_in_words(const std::vector<Gain>& gains) {
  std::vector<std::string> each(gains.size());
  std::ranges::transform(gains, each.begin(), gain_in_words);
  return listed(each, SIZE_MAX) + ".";
}

/// Chooses the settings, and writes a rules file if they need one. Plain variables are preferred
/// where they get every win, since a rank that cannot read a rules file hangs.
Script script_for(const LibraryFindings& findings, const Dialect& dialect, const fs::path& folder) {
  std::vector<Gain> wins;
  std::map<int, std::optional<Variant>> by_ranks;
  for (const auto& [ranks, win] : findings.wins) {
    by_ranks[ranks] = win ? std::optional(win->variant) : std::nullopt;
    if (win) wins.push_back(*win);
  }
  if (wins.empty()) return {.reason = "No setting was shown to beat the default."};

  const std::vector<Gain>& of_one = findings.gains_of_one_variant;
  const bool has_plain = !of_one.empty() && !of_one.front().variant.is_only_for_two_ranks;
  const auto is_that_one = [&](const Gain& win) {
    return win.variant.name == of_one.front().variant.name;
  };
  const fs::path path = fs::absolute(folder / "barrier.rules").lexically_normal();
  if (!has_plain || !std::ranges::all_of(wins, is_that_one)) {
    if (const auto rules = dialect.rules_file(by_ranks, path.string())) {
      write_whole(path, rules->text);
      return {rules->settings, gains_in_words(wins), path, rules->variable};
    }
  }
  if (has_plain) return {of_one.front().variant.settings, gains_in_words(of_one)};
  return {
      .reason =
          "No one setting serves all rank counts, and the library has no room for rules of ours."};
}

}  // namespace

void prepare_settings_folder(const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) cannot_write(folder, failure.message());
  require_writable(folder / "settings.sh");
}

std::string plain_name(const Suggestion& suggestion) {
  std::string name = suggestion.name;
  std::ranges::replace(name, '/', '-');
  return name;
}

std::map<std::string, std::string> write_settings(const fs::path& folder,
                                                  const LibraryFindings& findings,
                                                  const Dialect& dialect) {
  const Script script = script_for(findings, dialect, folder);
  write_whole(folder / "settings.sh", text_of(script, dialect));
  for (const Suggestion& each : findings.suggestions) {
    const std::string reason = fmt::format("Not yet timed. {} is {}.", each.name, each.what_it_is);
    write_whole(folder / (plain_name(each) + ".sh"), text_of({{each.setting}, reason}, dialect));
  }
  std::map<std::string, std::string> variables;
  for (const Setting& setting : script.settings)
    variables[setting.environment_name] = setting.environment_value;
  return variables;
}

}  // namespace barrier_bench::internal
