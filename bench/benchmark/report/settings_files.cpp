#include "benchmark/report/settings_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "benchmark/report/text.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

namespace fs = std::filesystem;

std::string exported(const Setting& setting, const std::string& comment) {
  return fmt::format("# {}\nexport {}={}\n", comment, setting.environment_name,
                     shell_word(setting.environment_value));
}

std::string gain_in_words(const Gain& gain) {
  return fmt::format("{} is {:.2f}x as fast at {}", gain.variant.name, gain.speedup,
                     counted(gain.ranks, "rank"));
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

std::map<std::string, std::string> write_settings(const fs::path& folder, const Findings& findings,
                                                  const Dialect& dialect) {
  std::vector<Setting> settings;
  std::vector<std::string> gains;
  std::map<int, std::optional<Variant>> by_ranks;
  for (const auto& [ranks, win] : findings.wins) {
    by_ranks[ranks] = win ? std::optional(win->variant) : std::nullopt;
    if (win) gains.push_back(gain_in_words(*win));
  }
  const fs::path rules_path = fs::absolute(folder / "barrier.rules").lexically_normal();
  if (const auto rules = dialect.rules_file(by_ranks, rules_path.string());
      rules && !gains.empty()) {
    write_whole(rules_path, rules->text);
    settings = rules->settings;
  } else {
    gains.clear();
    for (const Gain& gain : findings.gains_of_one_variant) gains.push_back(gain_in_words(gain));
    if (!gains.empty()) settings = findings.gains_of_one_variant.front().variant.settings;
  }

  std::string script =
      fmt::format("# For MPI_Barrier inside one node, with {}. Source it before the launcher.\n",
                  dialect.identity().summary());
  if (settings.empty()) script += "# No setting was shown to beat the default.\n";
  std::map<std::string, std::string> variables;
  for (const Setting& setting : settings) {
    script += exported(setting, listed(gains, SIZE_MAX) + ".");
    variables[setting.environment_name] = setting.environment_value;
  }
  write_whole(folder / "settings.sh", script);
  for (const Suggestion& each : findings.suggestions) {
    write_whole(folder / (plain_name(each) + ".sh"),
                exported(each.setting,
                         fmt::format("Not yet timed. {} is {}.", each.name, each.what_it_is)));
  }
  return variables;
}

}  // namespace barrier_bench::internal
