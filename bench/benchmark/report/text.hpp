// Text as the terminal's reports set it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace barrier_bench::internal {

inline constexpr std::size_t line_width = 100;

inline constexpr const char* unvalidated_note =
    "Predictions for shared memory above 2 ranks are unvalidated.";

/// `head`, then `text` broken into lines that are indented to follow it.
std::string paragraph(const std::string& head, std::string_view text);

/// Three or four digits, and separators for thousands: "2.41", "61.0", "730", "8,120".
std::string format_number(double value);

/// For an estimate: "9 s", "6 min" or "3 h".
std::string rough_time(double seconds);

/// "a, b and c", or "a, b and 7 more".
std::string listed(std::vector<std::string> names, std::size_t most = 6);

/// The path of one of our programs, which lies beside this one, as a shell word.
std::string our_program(std::string_view name);

}  // namespace barrier_bench::internal
