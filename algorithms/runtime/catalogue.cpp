#include "runtime/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/parameters.hpp"
#include "runtime/text.hpp"

namespace barrier_bench {
namespace {

std::vector<Parameter> declared_on(const Algorithm& algorithm, Transport transport) {
  std::vector<Parameter> declared = algorithm.parameters;
  if (transport == Transport::shm) {
    declared.insert(declared.end(), algorithm.shm_parameters.begin(),
                    algorithm.shm_parameters.end());
  }
  return declared;
}

/// Names appear inside lists and case names, so they cannot hold the separators of those.
void claim_name(const std::string& name, std::set<std::string>& taken,
                std::string_view separators) {
  const auto unusable = [&](char letter) {
    return static_cast<unsigned char>(letter) <= ' ' ||
           separators.find(letter) != std::string::npos;
  };
  if (name.empty() || std::ranges::any_of(name, unusable)) {
    throw Error(fmt::format("the name '{}' is empty, or holds a space or one of the characters {}",
                            name, separators));
  }
  if (!taken.insert(normalized(name)).second) {
    throw Error(fmt::format("the name '{}' is already taken", name));
  }
}

void check_declaration(const Algorithm& algorithm) {
  if (!algorithm.fit && algorithm.unavailable.empty()) {
    throw Error(fmt::format("'{}' has neither a schedule nor a make function", algorithm.name));
  }
  std::set<std::string> taken;
  for (const Parameter& parameter : declared_on(algorithm, Transport::shm)) {
    claim_name(parameter.name, taken, ",:/#=");
    read_value(parameter, algorithm.name, to_string(parameter.default_value));
  }
}

}  // namespace

std::string_view to_string(Transport transport) {
  return transport == Transport::shm ? "shm" : "mpi";
}

Transport parse_transport(std::string_view name) {
  return static_cast<Transport>(index_of_name("transport", name, {"shm", "mpi"}));
}

std::string Choice::name() const {
  Spelling spelling{algorithm->name, {}};
  for (const auto& [key, value] : given) spelling.values[key] = to_string(value);
  return to_string(spelling);
}

bool Choice::runs_on(Transport transport) const {
  const Parameters known = Choice{algorithm, {}}.resolved(transport);
  return std::ranges::count(algorithm->transports, transport) > 0 &&
         std::ranges::all_of(given, [&](const auto& entry) { return known.contains(entry.first); });
}

Parameters Choice::resolved(Transport transport) const {
  Parameters values = given;
  for (const Parameter& parameter : declared_on(*algorithm, transport)) {
    values.emplace(parameter.name, parameter.default_value);
  }
  return values;
}

std::unique_ptr<Blueprint> Choice::fit(Transport transport, int rank, int size,
                                       const Locality& locality) const {
  if (!algorithm->unavailable.empty()) throw Error(algorithm->unavailable);
  const Parameters parameters = resolved(transport);
  return algorithm->fit({rank, size, locality, parameters}, transport);
}

Catalogue::Catalogue() {
  std::set<std::string> taken{"all"};
  for (const auto& algorithm : registered_algorithms()) {
    claim_name(algorithm->name, taken, ",:/#");
    check_declaration(*algorithm);
    all_.push_back({algorithm, {}});
  }
  std::ranges::sort(all_, {}, [](const Choice& choice) {
    return std::tie(choice.algorithm->baseline, choice.algorithm->name);
  });
}

std::size_t Catalogue::index_of(std::string_view name) const {
  std::vector<std::string> names;
  names.reserve(all_.size());
  for (const Choice& choice : all_) names.push_back(choice.algorithm->name);
  return index_of_name("algorithm", name, names);
}

Choice Catalogue::choose(const Spelling& spelling) const {
  Choice choice = all_[index_of(spelling.name)];
  const std::string& name = choice.algorithm->name;
  const std::vector<Parameter> declared = declared_on(*choice.algorithm, Transport::shm);
  for (const auto& [key, text] : spelling.values) {
    const Parameter& parameter =
        declared[index_of_name(name + " parameter", key, names_of(declared))];
    choice.given[parameter.name] = read_value(parameter, name, text);
  }
  return choice;
}

std::vector<Choice> Catalogue::parse(std::string_view list) const {
  std::vector<Choice> choices;
  for (const Spelling& spelling : parse_spellings(list)) {
    if (same_name(to_string(spelling), "all")) {
      choices.insert(choices.end(), all_.begin(), all_.end());
    } else {
      choices.push_back(choose(spelling));
    }
  }
  return choices;
}

QualifiedChoice Catalogue::parse_one(std::string_view text) const {
  const std::vector<std::string> parts = split(text, '/');
  const std::vector<Spelling> spellings = parse_spellings(parts.front());
  if (parts.size() > 2 || spellings.size() != 1) {
    throw Error(fmt::format("'{}' should name one barrier, such as tree:radix=4/shm", text));
  }
  QualifiedChoice one{choose(spellings.front()), std::nullopt};
  if (parts.size() == 2) {
    const Transport transport = parse_transport(parts.back());
    if (!one.choice.runs_on(transport)) {
      throw Error(fmt::format("{} does not run over {}", one.choice.name(), to_string(transport)));
    }
    one.transport = transport;
  }
  return one;
}

void Catalogue::add_parameter(std::string_view algorithm, Parameter parameter) {
  Choice& entry = all_[index_of(algorithm)];
  auto extended = std::make_shared<Algorithm>(*entry.algorithm);
  extended->parameters.push_back(std::move(parameter));
  entry.algorithm = std::move(extended);
}

}  // namespace barrier_bench
