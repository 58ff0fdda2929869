// What the writers of JSON and CSV share.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "barrier_bench/participant.hpp"

namespace barrier_bench::internal {

struct LaunchIdentity;
struct Results;

using Json = nlohmann::ordered_json;

/// Writes JSON. A user's bytes that are not UTF-8 become the replacement character.
inline std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

inline Json parameters_as_json(const Parameters& parameters) {
  Json object = Json::object();
  for (const auto& [name, value] : parameters) {
    object[name] = std::visit([](const auto& held) { return Json(held); }, value);
  }
  return object;
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json identity_as_json(const LaunchIdentity& identity);
/// What every file says of the launch that wrote it.
Json launch_as_json(const Results& results, int format);
Json cases_as_json(const Results& results);

}  // namespace barrier_bench::internal
