core_sources = files(
  'agreement.cpp',
  'core.cpp',
  'report.cpp',
  'settings.cpp',
  'take_over.cpp',
)

profile_sources = files(
  'profile/call_sites.cpp',
  'profile/exchange.cpp',
  'profile/lifetime.cpp',
  'profile/node_clock.cpp',
  'profile/profile.cpp',
  'profile/recorder.cpp',
  'profile/tally.cpp',
)
