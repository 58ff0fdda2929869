// What the user asked of the drop-in, through the environment.
#pragma once

#include "runtime/catalogue/catalogue.hpp"

namespace barrier_bench::internal::drop_in {

struct Settings {
  /// The barrier to run, or nothing if the library's is to be used.
  std::optional<AlgorithmSpec> wanted;
  Wait wait = Wait::adaptive;
  /// After this many barriers every communicator is taken over, whether or not that pays.
  std::optional<std::uint64_t> take_over_at;
  /// `tuned` races after this many further barriers, and again each time that count doubles.
  std::optional<std::uint64_t> tune_after;
  bool verbose = false;
  /// The file for a profile, if one is wanted.
  std::string profile;
  /// The tuning file's name, for the report. Ranks agree on its content separately, since a bad
  /// file costs only its winners.
  std::string tuning_file;
  /// Why a setting cannot be used. It is empty if all are sound.
  std::string fault;
  /// A hash of all that ranks must agree on.
  std::size_t hash = 0;
};

const Settings& settings();

}  // namespace barrier_bench::internal::drop_in
