#include "runtime/catalogue/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/catalogue/parameters.hpp"
#include "support/parsed_name.hpp"
#include "support/registry.hpp"
#include "support/scale.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

Parameter parameter_of(const Algorithm& algorithm, std::string_view key) {
  const std::vector<Parameter> declared = algorithm.parameters_on(Transport::shm);
  return declared[index_of_name(algorithm.name + " parameter", key, names_of(declared))];
}

/// Adds `name` to `taken`, or throws. Names appear inside lists and case names, so they cannot hold
/// the separators of those.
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
    throw Error(fmt::format("the name '{}' is already taken; choose another .name", name));
  }
}

/// Throws unless the algorithm can be built, and its parameters have sound names and defaults.
void check_declaration(const Algorithm& algorithm) {
  if (!algorithm.schedule && !algorithm.prepare && !algorithm.make && !algorithm.threads.run &&
      algorithm.unavailable.empty()) {
    throw Error(fmt::format("'{}' has neither a schedule nor a make function", algorithm.name));
  }
  std::set<std::string> taken;
  for (const Parameter& parameter : algorithm.parameters_on(Transport::shm)) {
    claim_name(parameter.name, taken, ",:/#=");
    if (is_free_text(parameter) && !algorithm.schedule)
      throw Error(fmt::format("{} of {} has no choices", parameter.name, algorithm.name));
    read_value(parameter, algorithm.name, to_string(parameter.default_value));
  }
}

/// Tries a free-text parameter on a team of one rank, so that a typing mistake is reported as bad
/// input and not as a wrong barrier.
void check_free_text(const AlgorithmSpec& spec) {
  if (std::ranges::none_of(spec.algorithm->parameters, is_free_text)) return;
  const std::string failure = failure_of(
      [&] { spec.algorithm->schedule({0, 1, {{"Machine", {0}}}, spec.resolved(Transport::shm)}); });
  if (!failure.empty()) throw Error(fmt::format("in '{}', {}", spec.name(), failure));
}

using Registered = std::shared_ptr<const Algorithm>;

bool fits_this_library(PluginInterface built_for) {
  return built_for.version == PluginInterface().version &&
         built_for.parameter_bytes == sizeof(Parameter);
}

/// This runs before main, or inside dlopen, where nothing may throw: the Catalogue checks it later.
/// The declaration of another interface may have another layout, so it is not even read.
void register_if_it_fits(const void* registration, PluginInterface built_for,
                         const std::function<void(Algorithm&)>& read_declaration) {
  auto algorithm = std::make_shared<Algorithm>();
  if (fits_this_library(built_for)) read_declaration(*algorithm);
  algorithm->built_for = built_for;
  algorithm->registration = registration;
  algorithm->plugin = plugin_being_loaded();
  registered<Registered>().push_back(std::move(algorithm));
}

}  // namespace

PluginFiles& plugin_being_loaded() {
  static PluginFiles& files = never_destroyed(PluginFiles{});
  return files;
}

const std::vector<Registered>& registered_algorithms() { return registered<Registered>(); }

RegisterAlgorithm::RegisterAlgorithm(Algorithm algorithm) {
  register_if_it_fits(this, {}, [&](Algorithm& entry) { entry = std::move(algorithm); });
}

Catalogue::Catalogue() {
  std::set<std::string> taken{"all", "rivals"};
  for (const auto& algorithm : registered_algorithms()) {
    if (const PluginInterface built_for = algorithm->built_for; !fits_this_library(built_for)) {
      throw Error(fmt::format(
          "a plug-in was built for interface version {} and {} C++ library, and this is version "
          "{}; rebuild it",
          built_for.version, built_for.parameter_bytes == sizeof(Parameter) ? "this" : "another",
          PluginInterface().version));
    }
    claim_name(algorithm->name, taken, ",:/#");
    check_declaration(*algorithm);
    all_.push_back({algorithm});
  }
  std::ranges::sort(all_, {}, [](const AlgorithmSpec& spec) {
    return std::tie(spec.algorithm->baseline, spec.algorithm->name);
  });
}

std::vector<std::string> Catalogue::names() const {
  std::vector<std::string> found;
  found.reserve(all_.size());
  for (const AlgorithmSpec& spec : all_) found.push_back(spec.algorithm->name);
  return found;
}

std::size_t Catalogue::index_of(std::string_view name) const {
  return index_of_name("algorithm", name, names());
}

std::vector<AlgorithmSpec> Catalogue::expand_item(std::string_view item) const {
  if (const bool rivals = same_name(item, "rivals"); rivals || same_name(item, "all")) {
    std::vector<AlgorithmSpec> group;
    std::ranges::copy_if(all_, std::back_inserter(group), [&](const AlgorithmSpec& spec) {
      return rivals ? spec.algorithm->baseline : spec.transport() != Transport::threads;
    });
    return group;
  }
  const AlgorithmSpec& plain = all_[index_of(split(item, ':').front())];
  const Algorithm& algorithm = *plain.algorithm;
  const auto read = [&](const std::string& key, const std::string& text) {
    return read_values(parameter_of(algorithm, key), algorithm.name, text);
  };
  std::vector<AlgorithmSpec> specs;
  for (const ParsedName& parsed : parse_item(item, read)) {
    AlgorithmSpec& spec = specs.emplace_back(plain);
    for (const auto& [key, text] : parsed.values) {
      const Parameter parameter = parameter_of(algorithm, key);
      spec.given[parameter.name] = read_value(parameter, algorithm.name, text);
    }
    check_free_text(spec);
  }
  return specs;
}

std::vector<AlgorithmSpec> Catalogue::parse(std::string_view list) const {
  std::vector<std::string> heads = names();
  heads.insert(heads.end(), {"all", "rivals"});
  std::vector<AlgorithmSpec> chosen;
  for (const std::string& item : split_items(list, heads)) {
    const std::size_t slash = item.find('/');
    const std::vector<AlgorithmSpec> specs = expand_item(trim(item.substr(0, slash)));
    std::optional<Transport> transport;
    if (slash != std::string::npos) transport = parse_transport(trim(item.substr(slash + 1)));
    const std::size_t before = chosen.size();
    for (const AlgorithmSpec& spec : specs) {
      if (!transport || spec.runs_on(*transport))
        chosen.push_back({spec.algorithm, spec.given, transport});
    }
    if (transport && chosen.size() == before) {
      throw Error(
          fmt::format("{} does not run over {}", specs.front().name(), to_string(*transport)));
    }
    require_few_cases(static_cast<double>(chosen.size()), list);
  }
  return chosen;
}

AlgorithmSpec Catalogue::parse_one(std::string_view text) const {
  const std::vector<AlgorithmSpec> chosen = parse(text);
  if (chosen.size() == 1) return chosen.front();
  throw Error(fmt::format("'{}' should name one barrier, such as tree:radix=4/shm", text));
}

void Catalogue::add_parameter(std::string_view algorithm, Parameter parameter) {
  AlgorithmSpec& entry = all_[index_of(algorithm)];
  auto extended = std::make_shared<Algorithm>(*entry.algorithm);
  extended->parameters.push_back(std::move(parameter));
  entry.algorithm = std::move(extended);
}

}  // namespace barrier_bench::internal

namespace barrier_bench {

using internal::Algorithm;

RegisterSchedule::RegisterSchedule(ScheduleAlgorithm algorithm, PluginInterface built_for) {
  internal::register_if_it_fits(this, built_for, [&](Algorithm& entry) {
    entry = {{algorithm.name, algorithm.summary, algorithm.parameters}, algorithm.schedule};
    entry.form = internal::Form::split;
  });
}

RegisterBarrier::RegisterBarrier(BarrierAlgorithm algorithm, PluginInterface built_for) {
  internal::register_if_it_fits(this, built_for,
                                [&](Algorithm& entry) { entry = {std::move(algorithm)}; });
}

RegisterBarrier::RegisterBarrier(BarrierAlgorithm algorithm,
                                 std::unique_ptr<SplittableBarrier> (*make)(const Team&),
                                 PluginInterface built_for) {
  internal::register_if_it_fits(this, built_for, [&](Algorithm& entry) {
    entry = {std::move(algorithm)};
    entry.make = make;
    entry.form = internal::Form::split;
  });
}

RegisterThreads::RegisterThreads(ThreadsAlgorithm algorithm, PluginInterface built_for) {
  internal::register_if_it_fits(this, built_for, [&](Algorithm& entry) {
    entry = {{.name = algorithm.name,
              .summary = algorithm.summary,
              .transport = Transport::threads,
              .baseline = true,
              .unavailable = algorithm.unavailable}};
    entry.threads = std::move(algorithm);
  });
}

}  // namespace barrier_bench
