support_sources = files(
  'files.cpp',
  'parsed_name.cpp',
  'scale.cpp',
  'statistics.cpp',
  'text.cpp',
)
