#include "support/regex.hpp"

#include <fmt/format.h>

#include <array>

#include "barrier_bench/error.hpp"

namespace barrier_bench::internal {

Regex::Regex(const std::string& expression, bool ignores_case) {
  const int flags = REG_EXTENDED | REG_NOSUB | (ignores_case ? REG_ICASE : 0);
  const int error = regcomp(&compiled_, expression.c_str(), flags);
  if (error == 0) return;
  std::array<char, 200> cause{};
  regerror(error, &compiled_, cause.data(), cause.size());
  throw Error(fmt::format("'{:.200}' is no regular expression: {}", expression, cause.data()));
}

}  // namespace barrier_bench::internal
