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
  'profile/findings.cpp',
  'profile/log.cpp',
  'profile/node_clock.cpp',
  'profile/profile.cpp',
  'profile/profile_file.cpp',
  'profile/profiler.cpp',
  'profile/rank_totals.cpp',
  'profile/recorder.cpp',
  'profile/tally.cpp',
)
