// All that the program prints goes through here: results to standard output, the rest to
// standard error.
#pragma once

#include <string>
#include <string_view>

namespace barrier_bench {

inline constexpr std::size_t line_width = 100;

/// Throws Error if standard output does not take it all.
void print_result(std::string_view text);
void print_progress(std::string_view line);
void print_warning(std::string_view code, std::string_view message);
void print_error(std::string_view message);

/// `head`, then `text` broken into lines that are indented to follow it.
std::string paragraph(const std::string& head, std::string_view text);

/// Three or four digits, and separators for thousands: "2.41", "61.0", "730", "8,120".
std::string format_number(double value);

/// Quoted if a shell would otherwise make something of it.
std::string shell_word(std::string_view word);

}  // namespace barrier_bench
