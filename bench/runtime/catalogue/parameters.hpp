// Reading parameter values, and the parameters that shared memory adds to an algorithm's own.
#pragma once

#include <string>
#include <string_view>

#include "barrier_bench/participant.hpp"
#include "runtime/schedule/wiring.hpp"

namespace barrier_bench::internal {

const Parameter& padding_parameter();
const Parameter& poll_parameter();
const Parameter& flags_parameter();
Flags flags_in(const Parameters& parameters);
const Parameter& fence_parameter();
/// Whether a schedule begins with a fence for stores alone, and not with a full one.
bool fences_only_stores(const Parameters& parameters);

/// Whether the parameter takes any text, which only its algorithm's schedule can judge.
bool is_free_text(const Parameter& parameter);

/// Reads one value of a parameter. Throws an Error that names the valid values.
Value read_value(const Parameter& parameter, std::string_view algorithm, std::string_view text);
/// Reads a value or a range, and returns each value that it stands for as text.
std::vector<std::string> read_values(const Parameter& parameter, std::string_view algorithm,
                                     std::string_view text);

std::string to_string(const Value& value);

/// "2..1024" or "push, pull".
std::string valid_values(const Parameter& parameter);

}  // namespace barrier_bench::internal
