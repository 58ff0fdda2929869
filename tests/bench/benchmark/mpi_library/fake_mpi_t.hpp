// An MPI_T for libraries and hardware that are not at hand. It is linked in place of the real one.
#pragma once

#include <mpi.h>

#include <string>
#include <vector>

namespace barrier_bench::fake {

struct Variable {
  std::string name;
  std::vector<int> values;
  std::string description{};
  std::vector<std::string> items{};
  int pvar_class = MPI_T_PVAR_CLASS_COUNTER;
  bool read_only = false;
};

struct Mpi {
  std::string version;
  std::vector<Variable> controls{};
  std::vector<Variable> pvars{};
};

Mpi& mpi();

}  // namespace barrier_bench::fake
