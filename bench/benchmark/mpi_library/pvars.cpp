#include "benchmark/mpi_library/pvars.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace barrier_bench::internal {
namespace {

/// "btl_usnic_" of "btl_usnic_num_sends".
std::string component_of(const std::string& name) {
  return name.substr(0, name.find('_', name.find('_') + 1) + 1);
}

/// MPI_T has no way to say what elements stand for. By custom, another variable of the same
/// component has an enum with an item for each.
const PerformanceVariable* companion_of(const PerformanceVariable& variable, int elements,
                                        const ToolInterface& tools) {
  const std::string component = component_of(variable.name);
  for (const PerformanceVariable& other : tools.pvars()) {
    if (&other != &variable && !component.empty() && other.name.starts_with(component) &&
        std::ssize(other.items) == elements) {
      return &other;
    }
  }
  return nullptr;
}

/// A reading of `variable` that has a label for each element, and no values yet.
PvarReading blank_reading(const PerformanceVariable& variable, int elements,
                          const Library& library) {
  const bool per_peer = library.dialect().counts_per_peer(variable.name);
  const bool accumulates = variable.variable_class == MPI_T_PVAR_CLASS_COUNTER ||
                           variable.variable_class == MPI_T_PVAR_CLASS_AGGREGATE ||
                           variable.variable_class == MPI_T_PVAR_CLASS_TIMER;
  PvarReading reading{variable.name, per_peer || accumulates, per_peer ? "peer" : "index", {}, {}};
  for (int element = 0; element < elements; ++element) {
    reading.labels.push_back(std::to_string(element));
  }
  const PerformanceVariable* const companion = companion_of(variable, elements, library.tools());
  if (!per_peer && companion != nullptr) {
    reading.labelled_by = companion->name;
    reading.labels = names_of(companion->items);
  }
  return reading;
}

}  // namespace

PvarReader::PvarReader(const Library& library, const std::vector<std::string>& names) {
  std::vector<const PerformanceVariable*> readable;
  std::vector<std::string> valid;
  for (const PerformanceVariable& variable : library.tools().pvars()) {
    if (!variable.readable()) continue;
    readable.push_back(&variable);
    valid.push_back(variable.name);
  }
  for (const std::string& name : names) {
    if (valid.empty()) {
      throw Error(fmt::format("unknown performance variable '{}': {} has none; {}", name,
                              library.identity().summary(), library.dialect().how_to_get_pvars()));
    }
    const PerformanceVariable& variable =
        *readable[index_of_name("performance variable", name, valid)];
    const auto is_it = [&](const Watched& each) { return each.blank.name == variable.name; };
    if (std::ranges::any_of(watched_, is_it)) continue;

    auto handle = std::make_unique<PvarHandle>(variable);
    std::ignore = handle->read();  // If it fails, let it fail before anything is measured.
    PvarReading blank = blank_reading(variable, handle->elements(), library);
    watched_.push_back({std::move(handle), std::move(blank)});
  }
}

std::vector<double> PvarReader::observe(const std::function<void()>& barrier,
                                        std::int64_t times) const {
  std::vector<std::vector<double>> before;
  before.reserve(watched_.size());
  for (const Watched& each : watched_) each.handle->start();
  for (const Watched& each : watched_) before.push_back(each.handle->read());
  for (std::int64_t left = times; left > 0; --left) barrier();

  // Each variable's figures follow their number, which may differ from rank to rank.
  std::vector<double> figures;
  for (std::size_t index = 0; index < watched_.size(); ++index) {
    const std::vector<double> after = watched_[index].handle->read();
    figures.push_back(static_cast<double>(after.size()));
    for (std::size_t element = 0; element < after.size(); ++element) {
      const double change = (after[element] - before[index][element]) / static_cast<double>(times);
      figures.push_back(watched_[index].blank.is_change ? change : after[element]);
    }
  }
  for (const Watched& each : watched_) each.handle->stop();
  return figures;
}

std::vector<PvarReading> PvarReader::label(const std::vector<std::vector<double>>& by_rank) const {
  std::vector<PvarReading> readings;
  readings.reserve(watched_.size());
  for (const Watched& each : watched_) readings.push_back(each.blank);
  for (const std::vector<double>& figures : by_rank) {
    auto next = figures.begin();
    for (PvarReading& reading : readings) {
      const auto elements = static_cast<std::ptrdiff_t>(*next++);
      reading.values.emplace_back(next, next + elements);
      next += elements;
      while (std::ssize(reading.labels) < elements) {
        reading.labels.push_back(std::to_string(reading.labels.size()));
      }
    }
  }
  return readings;
}

}  // namespace barrier_bench::internal
