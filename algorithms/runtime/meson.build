# What the model checker's tests compile again, with a Word of their own.
portable_sources = files(
  'blueprint.cpp',
  'catalogue.cpp',
  'mpi.cpp',
  'mpi_executor.cpp',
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
system_sources = word_source + files('segment.cpp', 'standalone.cpp', 'survey.cpp', 'topology.cpp')
