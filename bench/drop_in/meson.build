shim_sources = files('next_definition.c', 'shim.c')

core_sources = files(
  'agreement.cpp',
  'core.cpp',
  'job.cpp',
  'known.cpp',
  'process.cpp',
  'report.cpp',
  'roll_call.cpp',
  'settings.cpp',
  'take_over.cpp',
)

profile_sources = files(
  'profile/call_sites.cpp',
  'profile/exchange.cpp',
  'profile/node_clock.cpp',
  'profile/profile.cpp',
  'profile/profiler.cpp',
  'profile/recorder.cpp',
  'profile/tally.cpp',
)
