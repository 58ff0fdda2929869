#pragma once

#include <regex.h>

#include <string>

namespace barrier_bench::internal {

/// A POSIX extended regular expression. std::regex would add seconds to a build.
class Regex {
 public:
  /// Throws Error if `expression` is not valid.
  explicit Regex(const std::string& expression, bool ignores_case = false);
  Regex(const Regex&) = delete;
  Regex& operator=(const Regex&) = delete;
  ~Regex() { regfree(&compiled_); }

  [[nodiscard]] bool is_found_in(const std::string& text) const {
    return regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t compiled_{};
};

}  // namespace barrier_bench::internal
