# What the tests of memory ordering compile again, for threads and without MPI.
portable_sources = files(
  'blueprint.cpp',
  'catalogue.cpp',
  'parameters.cpp',
  'proof.cpp',
  'registration.cpp',
  'shm_executor.cpp',
  'spelling.cpp',
  'text.cpp',
  'trees.cpp',
  'waiter.cpp',
  'word_layout.cpp',
)
word_source = files('word.cpp')
system_sources = word_source + files(
  'mpi.cpp',
  'mpi_executor.cpp',
  'segment.cpp',
  'standalone.cpp',
  'survey.cpp',
  'topology.cpp',
)
