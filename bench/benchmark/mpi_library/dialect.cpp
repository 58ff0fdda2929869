#include "benchmark/mpi_library/dialect.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace barrier_bench::internal {

bool Dialect::bears_on_barriers(std::string_view control) const {
  return normalized(control).find("barrier") != std::string::npos;
}

std::vector<Statement> Dialect::describe(const Situation& /*situation*/) const {
  return {{true, fmt::format("The source of {} is not known to this program, so it cannot say what "
                             "MPI_Barrier does. The measurements hold all the same.",
                             identity_.summary())}};
}

std::string Dialect::how_to_get_pvars() const {
  return "see its manual for how to build it with MPI_T performance variables";
}

std::string Dialect::current(std::string_view control) const {
  const ControlVariable* const variable = tools_.control(control);
  if (variable == nullptr) return {};
  for (const EnumItem& item : choices(*variable)) {
    if (item.value == variable->read()) return item.name;
  }
  return variable->read_text();
}

}  // namespace barrier_bench::internal
