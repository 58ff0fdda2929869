#include "benchmark/report/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "support/text.hpp"

namespace barrier_bench::internal {

std::string paragraph(const std::string& head, std::string_view text) {
  const std::size_t room =
      std::max<std::size_t>(line_width - std::min(line_width, head.size()), 20);
  std::string lines = head;
  while (text.size() > room) {
    std::size_t end = text.rfind(' ', room);
    if (end == std::string_view::npos) end = text.find_last_of(",:", room - 1) + 1;
    if (end == 0) break;
    lines += fmt::format("{}\n{:{}}", text.substr(0, end), "", head.size());
    text = trim(text.substr(end));
  }
  return fmt::format("{}{}\n", lines, text);
}

std::string format_number(double value) {
  const double size = std::abs(value);
  if (size < 0.1 && size > 0) return fmt::format("{:.2g}", value);
  if (size < 99.95) return fmt::format("{:.{}f}", value, size < 9.995 ? 2 : 1);
  return (value < 0 ? "-" : "") + fmt::format("{}", fmt::group_digits(std::llrint(size)));
}

std::string rough_time(double seconds) {
  // From three of a unit on, rounding changes a figure by a sixth at most.
  if (seconds >= 3 * 3600) return fmt::format("{:.0f} h", seconds / 3600);
  if (seconds >= 3 * 60) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.0f} s", std::max(seconds, 1.0));
}

std::string listed(std::vector<std::string> names, std::size_t most) {
  if (const std::size_t count = names.size(); count > most) {
    names.resize(most);
    names.push_back(fmt::format("{} more", count - most));
  }
  if (names.size() == 1) return names.front();
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::string our_program(std::string_view name) {
  return shell_word(
      std::filesystem::read_symlink("/proc/self/exe").replace_filename(name).string());
}

}  // namespace barrier_bench::internal
