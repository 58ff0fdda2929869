#include "library/library.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/parameters.hpp"
#include "runtime/text.hpp"

namespace barrier_bench {
namespace {

std::unique_ptr<Dialect> recognize(const ToolInterface& tools) {
  const std::string text = library_version_text();
  for (const auto recognizer : {recognize_mpich, recognize_open_mpi}) {
    if (auto dialect = recognizer(tools, text)) return dialect;
  }
  return std::make_unique<Dialect>(tools, Identity{split(text, '\n').front(), "", "", text});
}

const Variant* find_variant(const std::vector<Variant>& variants, const Choice& choice) {
  const auto given = choice.given.find("variant");
  if (choice.algorithm->name != "mpi-barrier" || given == choice.given.end()) return nullptr;
  const auto found = std::ranges::find(variants, to_string(given->second), &Variant::name);
  return found == variants.end() ? nullptr : &*found;
}

}  // namespace

Override::Override(const ToolInterface& tools, const std::vector<Setting>& settings) {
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

void Override::restore() {
  // A variable that refuses now refused before, and so still has its value.
  for (const auto& [control, value] : originals_) std::ignore = control->write(value);
}

Library::Library(Catalogue& catalogue)
    : dialect_(recognize(tools_)), variants_(dialect_->variants({.ranks = 2, .nodes = 1})) {
  std::vector<std::string> names = names_of(variants_);
  names.insert(names.begin(), "default");
  catalogue.add_parameter("mpi-barrier", {.name = "variant",
                                          .summary = "one of the library's own algorithms",
                                          .default_value = "default",
                                          .choices = names});
}

std::vector<std::string> Library::futile_settings() const {
  constexpr std::string_view open_mpi_prefix = "OMPI_MCA_";
  std::vector<std::string> messages = dialect_->futile_settings();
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

std::optional<Variant> Library::variant_of(const Choice& choice, const Situation& situation) const {
  if (find_variant(variants_, choice) == nullptr) return std::nullopt;
  const std::vector<Variant> here = dialect_->variants(situation);
  return *find_variant(here, choice);
}

void Library::require_variant(const Choice& choice, const Situation& situation) const {
  const std::optional<Variant> variant = variant_of(choice, situation);
  if (!variant) return;
  if (!variant->obstacle.empty()) throw Error(variant->obstacle);
  const Override trial(tools_, variant->settings);
}

Override Library::switch_to(const Choice& choice) const {
  const Variant* const variant = find_variant(variants_, choice);
  return {tools_, variant == nullptr ? std::vector<Setting>{} : variant->settings};
}

}  // namespace barrier_bench
