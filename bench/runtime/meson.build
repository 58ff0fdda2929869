# What the tests of memory ordering compile again, for threads and without MPI.
portable_sources = support_sources + files(
  'catalogue/algorithm.cpp',
  'catalogue/catalogue.cpp',
  'catalogue/parameters.cpp',
  'execute/prepared_barrier.cpp',
  'execute/shm_executor.cpp',
  'execute/waiting.cpp',
  'execute/word_layout.cpp',
  'schedule/proof.cpp',
  'schedule/wiring.cpp',
)
word_source = files('execute/word.cpp')

runtime_sources = portable_sources + word_source + files(
  'api/c_api.cpp',
  'api/cpp_api.cpp',
  'api/standalone.cpp',
  'catalogue/assembler.cpp',
  'catalogue/plugin_file.cpp',
  'execute/mpi_executor.cpp',
  'execute/segment.cpp',
  'machine/communicators.cpp',
  'machine/cpu_set.cpp',
  'machine/launcher_env.cpp',
  'machine/locality.cpp',
  'machine/mpi.cpp',
  'machine/progress.cpp',
  'machine/seating.cpp',
  'machine/topology.cpp',
  'model/model.cpp',
  'model/prediction.cpp',
  'model/search.cpp',
  'tuning/race.cpp',
  'tuning/trials.cpp',
  'tuning/tuned.cpp',
  'tuning/tuning.cpp',
)
