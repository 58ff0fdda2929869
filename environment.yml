# All that scripts/quickstart and scripts/test need, for a machine without apt or without root.
name: barrier-bench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - meson
  - pkg-config
  - help2man
  - mpich  # The scripts leave these two out where a site's MPI is loaded.
  - mpi4py
  - libhwloc
  - libxml2-devel  # hwloc.pc asks for it.
  - benchmark
  - cli11
  - fmt
  - nlohmann_json
  - elfutils
  - zlib  # libdw.pc asks for these two.
  - liblzma-devel
  - jinja2
  - matplotlib-base
  - scipy
  - tabulate
  - gtest
  - pytest
  - pytest-xdist
  - gfortran
