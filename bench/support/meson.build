support_sources = files(
  'deep_stack.cpp',
  'files.cpp',
  'parsed_name.cpp',
  'regex.cpp',
  'resource_limits.cpp',
  'scale.cpp',
  'statistics.cpp',
  'text.cpp',
)
# Not in the library that programs load.
subprocess_source = files('subprocess.cpp')
