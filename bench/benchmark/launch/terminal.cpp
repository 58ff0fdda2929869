#include "benchmark/launch/terminal.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "barrier_bench/error.hpp"

namespace barrier_bench::internal {
namespace {

std::FILE* results_stream = nullptr;

/// Writes `text` without control characters, since users' text may hold escape codes. Returns false
/// if it failed.
bool write(std::FILE* stream, std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }, ' ');
  return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
         std::fflush(stream) == 0;
}

}  // namespace

void reserve_standard_output() {
  results_stream = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w");
  if (results_stream != nullptr) dup2(STDERR_FILENO, STDOUT_FILENO);
}

void print_result(std::string_view text) {
  if (write(results_stream != nullptr ? results_stream : stdout, std::string(text))) return;
  throw Error("cannot write to standard output: " + std::generic_category().message(errno));
}

void print_progress(std::string_view line) {
  write(stderr, fmt::format("barrier-bench: {}\n", line));
}

void print_warning(std::string_view code, std::string_view message) {
  print_progress(fmt::format("warning ({}): {}", code, message));
}

void print_error(std::string_view message) { print_progress(fmt::format("error: {}", message)); }

}  // namespace barrier_bench::internal
