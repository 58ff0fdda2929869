#include "runtime/catalogue/parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <climits>

#include "barrier_bench/error.hpp"
#include "runtime/execute/waiting.hpp"
#include "runtime/machine/locality.hpp"
#include "support/registry.hpp"
#include "support/scale.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// A parameter's value. Throws unless the algorithm declared the parameter with this type.
template <class Type>
const Type& look_up(const Parameters& parameters, const std::string& name, std::string_view kind) {
  const auto found = parameters.find(name);
  if (found == parameters.end() || !std::holds_alternative<Type>(found->second)) {
    throw Error(fmt::format("the algorithm declares no {} parameter '{}'", kind, name));
  }
  return std::get<Type>(found->second);
}

/// The unit and the range in which a numeric parameter is read.
Scale scale_of(const Parameter& parameter) {
  if (parameter.name != padding_parameter().name)
    return {Scale::Of::count, parameter.minimum, parameter.maximum};
  return {Scale::Of::bytes, parameter.minimum, parameter.maximum, word_bytes};
}

bool takes_text(const Parameter& parameter) {
  return std::holds_alternative<std::string>(parameter.default_value);
}

}  // namespace

const Parameter& padding_parameter() {
  static const Parameter& parameter =
      never_destroyed(Parameter{.name = "padding",
                                .summary = "bytes from flag to flag; by default at least a cache "
                                           "line, and below one they share lines",
                                .default_value = least_default_padding,
                                .minimum = word_bytes,
                                .maximum = 4096});
  return parameter;
}

const Parameter& poll_parameter() {
  static const Parameter& parameter = never_destroyed(Parameter{
      .name = "poll",
      .summary =
          "how a waiter reads a flag, and the pauses (-N, else one) or ticks (-Nt) between reads",
      .default_value = Poll().name,
      .choices = names_of(all_polls())});
  return parameter;
}

const Parameter& flags_parameter() {
  static const Parameter& parameter = never_destroyed(Parameter{
      .name = "flags",
      .summary = "store once per receiver, or once per step for all its receivers to read. packed: "
                 "a rank's flags of a step share a cache line. swept: they are polled together",
      .default_value = "push",
      .choices = {"push", "pull", "push-swept", "pull-swept", "push-packed", "pull-packed",
                  "push-packed-swept", "pull-packed-swept"}});
  return parameter;
}

const Parameter& fence_parameter() {
  static const Parameter& parameter = never_destroyed(
      Parameter{.name = "entry-fence",
                .summary = "what orders streaming stores on x86: sfence, or a locked instruction",
                .default_value = "sfence",
                .choices = {"sfence", "lock"}});
  return parameter;
}

bool fences_only_stores([[maybe_unused]] const Parameters& parameters) {
#if defined(__x86_64__)
  return look_up<std::string>(parameters, "entry-fence", "text") == "sfence";
#else
  return false;
#endif
}

Flags flags_in(const Parameters& parameters) {
  const auto& name = look_up<std::string>(parameters, "flags", "text");
  return {name.starts_with("pull"), name.find("packed") != std::string::npos,
          name.ends_with("swept")};
}

bool is_free_text(const Parameter& parameter) {
  return takes_text(parameter) && parameter.choices.empty();
}

Value read_value(const Parameter& parameter, std::string_view algorithm, std::string_view text) {
  if (is_free_text(parameter)) return normalized(text);
  if (takes_text(parameter)) {
    const std::string what = fmt::format("{} {}", algorithm, parameter.name);
    return parameter.choices[index_of_name(what, text, parameter.choices)];
  }
  return static_cast<int>(
      scale_of(parameter).read(fmt::format("{} of {}", parameter.name, algorithm), text));
}

std::vector<std::string> read_values(const Parameter& parameter, std::string_view algorithm,
                                     std::string_view text) {
  if (is_free_text(parameter) ||
      (takes_text(parameter) && text.find("..") == std::string_view::npos))
    return {to_string(read_value(parameter, algorithm, text))};
  // Choices may be numerals, and then have ranges too.
  const Scale scale =
      takes_text(parameter) ? Scale{Scale::Of::count, INT_MIN, INT_MAX} : scale_of(parameter);
  return scale.read_each(fmt::format("{} of {}", parameter.name, algorithm), text);
}

std::string to_string(const Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

std::string valid_values(const Parameter& parameter) {
  if (is_free_text(parameter)) return "text";
  if (!parameter.choices.empty()) return fmt::format("{}", fmt::join(parameter.choices, ", "));
  return scale_of(parameter).valid_values();
}

}  // namespace barrier_bench::internal

int barrier_bench::Participant::integer(const std::string& name) const {
  return internal::look_up<int>(parameters, name, "integer");
}

const std::string& barrier_bench::Participant::text(const std::string& name) const {
  return internal::look_up<std::string>(parameters, name, "text");
}
