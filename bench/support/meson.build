support_sources = files(
  'deep_stack.cpp',
  'files.cpp',
  'parsed_name.cpp',
  'scale.cpp',
  'statistics.cpp',
  'text.cpp',
)
