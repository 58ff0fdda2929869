#include "benchmark/mpi_library/library.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "runtime/catalogue/parameters.hpp"
#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// The dialect of the MPI library in use, or a plain one if the library is unknown.
std::unique_ptr<Dialect> recognize(const ToolInterface& tools) {
  const std::string text = library_version_text();
  for (const auto recognizer : registered<Recognizer>()) {
    if (auto dialect = recognizer(tools, text)) return dialect;
  }
  return std::make_unique<Dialect>(tools, LibraryIdentity{split(text, '\n').front(), "", "", text});
}

/// The variant of MPI_Barrier that `spec` names, or null if it names none.
const Variant* find_variant(const std::vector<Variant>& variants, const AlgorithmSpec& spec) {
  const auto given = spec.given.find("variant");
  if (spec.algorithm->name != "mpi-barrier" || given == spec.given.end()) return nullptr;
  const auto found = std::ranges::find(variants, to_string(given->second), &Variant::name);
  return found == variants.end() ? nullptr : &*found;
}

Schedule binomial_broadcast(int rank, int size) {
  const int span =
      rank == 0 ? static_cast<int>(std::bit_ceil(static_cast<unsigned>(size))) : rank & -rank;
  Schedule steps;
  if (rank > 0) steps.push_back({.await = {rank - span}});
  for (int stride = span / 2; stride > 0; stride /= 2) {
    if (rank + stride < size) steps.push_back({.signal = {rank + stride}});
  }
  return steps;
}

}  // namespace

ControlOverride::ControlOverride(const ToolInterface& tools, const std::vector<Setting>& settings) {
  for (const Setting& setting : settings) {
    const ControlVariable* const control = tools.control(setting.variable);
    if (const auto original = tools.value(setting.variable)) {
      if (*original == setting.value) continue;
      originals_.emplace_back(control, *original);
      if (control->write(setting.value)) continue;
    }
    restore();
    throw Error(fmt::format("{} cannot be changed inside the job; start it with {}={}",
                            setting.variable, setting.environment_name, setting.environment_value));
  }
}

void ControlOverride::restore() {
  // A variable that refuses now refused before, and so still has its value.
  for (const auto& [control, value] : originals_) std::ignore = control->write(value);
}

Library::Library(Catalogue& catalogue)
    : catalogue_(catalogue),
      dialect_(recognize(tools_)),
      variants_(dialect_->variants({.ranks = 2, .nodes = 1})) {
  std::vector<std::string> names = names_of(variants_);
  names.insert(names.begin(), "default");
  catalogue.add_parameter("mpi-barrier", {.name = "variant",
                                          .summary = "one of the library's own algorithms",
                                          .default_value = "default",
                                          .choices = names});
}

std::vector<std::string> Library::futile_settings(const Situation& situation) const {
  constexpr std::string_view open_mpi_prefix = "OMPI_MCA_";
  std::vector<std::string> messages = dialect_->futile_settings(situation);
  for (const auto& [name, value] : process_variables()) {
    const bool open_mpi_style = name.starts_with(open_mpi_prefix);
    if (!open_mpi_style && !name.starts_with("MPIR_CVAR_")) continue;
    if (normalized(name).find("barrier") == std::string::npos) continue;
    if (tools_.control(name.substr(open_mpi_style ? open_mpi_prefix.size() : 0)) != nullptr)
      continue;
    messages.push_back(fmt::format(
        "{} has no effect, since {} has no such variable. `barrier-bench library` lists its own",
        name, identity().summary()));
  }
  return messages;
}

std::optional<Variant> Library::variant_of(const AlgorithmSpec& spec,
                                           const Situation& situation) const {
  if (find_variant(variants_, spec) == nullptr) return std::nullopt;
  const std::vector<Variant> here = dialect_->variants(situation);
  return *find_variant(here, spec);
}

void Library::require_variant(const AlgorithmSpec& spec, const Situation& situation) const {
  const std::optional<Variant> variant = variant_of(spec, situation);
  if (!variant) return;
  if (!variant->obstacle.empty()) throw Error(variant->obstacle);
  const ControlOverride trial(tools_, variant->settings);
}

std::string Library::variables_for(const AlgorithmSpec& spec) const {
  const Variant* const variant = find_variant(variants_, spec);
  std::string text;
  for (const Setting& each : variant == nullptr ? std::vector<Setting>{} : variant->settings)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", each.environment_name,
                        each.environment_value);
  return text;
}

ControlOverride Library::switch_to(const AlgorithmSpec& spec) const {
  const Variant* const variant = find_variant(variants_, spec);
  return {tools_, variant == nullptr ? std::vector<Setting>{} : variant->settings};
}

AlgorithmSpec Library::as_modelled(const AlgorithmSpec& spec, int ranks) const {
  if (spec.algorithm->name != "mpi-barrier" || find_variant(variants_, spec) != nullptr)
    return spec;
  const std::optional<KnownSchedule> known = dialect_->schedule(ranks);
  if (!known) return spec;
  Algorithm modelled = *spec.algorithm;
  modelled.schedule = [inner = catalogue_.parse_one(known->algorithm),
                       broadcasts = known->then_broadcast](const Participant& self) {
    const Parameters defaults = inner.resolved(Transport::mpi);
    Schedule steps = inner.algorithm->schedule({self.rank, self.size, self.locality, defaults});
    if (broadcasts)
      std::ranges::move(binomial_broadcast(self.rank, self.size), std::back_inserter(steps));
    return steps;
  };
  return {std::make_shared<Algorithm>(std::move(modelled)), spec.given, Transport::mpi};
}

}  // namespace barrier_bench::internal
