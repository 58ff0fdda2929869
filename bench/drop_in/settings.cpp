#include "drop_in/settings.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "runtime/api/standalone.hpp"
#include "runtime/catalogue/plugin_file.hpp"
#include "support/registry.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal::drop_in {
namespace {

std::string variable(const char* name, const char* otherwise = "") {
  const char* const value = std::getenv(name);
  return value == nullptr || *value == '\0' ? otherwise : value;
}

std::optional<std::uint64_t> count_in_variable(const char* name) {
  const std::string text = variable(name);
  if (text.empty()) return std::nullopt;
  if (to_integer(text) < 1)
    throw Error(fmt::format("{} must be a count from 1, not '{}'", name, text));
  return to_integer(text);
}

/// Reads the environment variables. Throws at the first that is bad, and leaves those before it
/// set.
void read_into(Settings& read) {
  read.verbose = variable("BARRIER_BENCH_VERBOSE", "0") != "0";
  read.profile = variable("BARRIER_BENCH_PROFILE");
  read.tuning_file = variable("BARRIER_BENCH_TUNING");
  const std::string wait = variable("BARRIER_BENCH_WAIT", "adaptive");
  if (index_of_name("BARRIER_BENCH_WAIT", wait, {"adaptive", "nap"}) == 1) read.wait = Wait::nap;
  read.take_over_at = count_in_variable("BARRIER_BENCH_TAKE_OVER");
  read.tune_after = count_in_variable("BARRIER_BENCH_TUNE_AFTER");
  for (const std::string& file : split(variable("BARRIER_BENCH_PLUGINS"), ':')) {
    if (!file.empty()) load_plugin(file);
  }
  try {
    AlgorithmSpec wanted = choose_for_application(variable("BARRIER_BENCH_ALGORITHM", "tuned"));
    if (wanted.algorithm->name == "mpi-barrier") return;
    read.wanted = std::move(wanted);
  } catch (const Error& error) {
    throw Error(fmt::format("BARRIER_BENCH_ALGORITHM: {}", error.what()));
  }
}

}  // namespace

const Settings& settings() {
  static const Settings& all = never_destroyed([] {
    Settings read;
    read.fault = failure_of([&] { read_into(read); });
    read.hash = std::hash<std::string>()(fmt::format(
        "{} {} {} {} {}", read.wanted ? read.wanted->full_name() : "", read.wait == Wait::nap,
        read.take_over_at.value_or(0), read.tune_after.value_or(0), read.profile.empty()));
    return read;
  }());
  return all;
}

}  // namespace barrier_bench::internal::drop_in
