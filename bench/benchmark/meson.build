sanitizers = get_option('b_sanitize')
compiler_flags = ['-std=' + get_option('cpp_std'), '-O' + get_option('optimization')]
compiler_flags += get_option('cpp_args') + (sanitizers == 'none' ? [] : ['-fsanitize=' + sanitizers])

# What it takes to build a plug-in from its source, as pkg-config would tell a user.
plugin_compiler = []
foreach word : cpp.cmd_array()
  if plugin_compiler.length() > 0
    plugin_compiler += word
  elif not word.endswith('ccache')
    plugin_compiler += find_program(word).full_path()
  endif
endforeach
plugin_flags = {
  '--cflags': ['-std=c++20', '-DMPICH_SKIP_MPICXX', '-DOMPI_SKIP_MPICXX'] + get_option('cpp_args'),
  '--libs': get_option('cpp_link_args'),
}
foreach kind, flags : mpi_package == 'compiler' ? {} : plugin_flags
  plugin_flags += {kind: flags + run_command(
    find_program('pkg-config', 'pkgconf'), kind, mpi_package, check: true,
    env: {'PKG_CONFIG_PATH': ':'.join(get_option('pkg_config_path'))}).stdout().split()}
endforeach
# The checker's programs load no MPI library, so a plug-in that calls one must find it by itself.
foreach folder : dependency_rpath
  plugin_flags += {'--libs': plugin_flags['--libs'] + ['-Wl,-rpath,' + folder]}
endforeach
wrapper_variables = []
foreach name : ['MPICH_CXX', 'OMPI_CXX', 'I_MPI_CXX']
  chosen = run_command('sh', '-c', 'command -v "$' + name + '"', check: false).stdout().strip()
  wrapper_variables += chosen == '' ? [] : [name + '=' + chosen]
endforeach

variable_rules = {}
foreach line : fs.read('../../scripts/barrier_tools/sweep/variables.txt').split('\n')
  rule = line.split(' ')[0]
  variable_rules += {rule: variable_rules.get(rule, []) + [line.replace(rule + ' ', '')]}
endforeach

build_info = configure_file(
  input: 'launch/build_info.hpp.in',
  output: 'build_info.hpp',
  configuration: {
    'VERSION': meson.project_version(),
    'COMPILER': cpp.get_id() + ' ' + cpp.version(),
    'FLAGS': ' '.join(compiler_flags),
    'SANITIZERS': sanitizers == 'none' ? '' : sanitizers,
    'LAUNCHER': launcher,
    'COMPILER_COMMAND': '\n'.join(plugin_compiler),
    'PLUGIN_COMPILE_FLAGS': '\n'.join(plugin_flags['--cflags']),
    'PLUGIN_LINK_FLAGS': '\n'.join(plugin_flags['--libs']),
    'WRAPPER_VARIABLES': '\n'.join(wrapper_variables),
    'BUILT_LIBRARY_FOLDER': meson.project_build_root() / 'bench',
    'SOURCE_HEADERS_FOLDER': meson.project_source_root() / 'include',
    'LIBRARY_TO_HEADERS': lib_to_prefix / get_option('includedir'),
    'VARIABLES_AFFECTING_TIMING': '|'.join(variable_rules['affects_timing']),
    'VARIABLES_OF_THE_JOB': '|'.join(variable_rules['of_the_job']),
    'SECRET_VARIABLES': '|'.join(variable_rules['secret']),
  },
)

bench_dependencies = [
  runtime,
  fmt,
  google_benchmark,
  cli11,
  json,
  dl,
  rt,
]

# A library, so that the tests can link all but main.
bench_library = static_library(
  'bench',
  # Subcommands, patterns, formats and MPI libraries register themselves, in this order.
  'commands/run.cpp',
  'commands/tune.cpp',
  'commands/verify.cpp',
  'commands/explain.cpp',
  'commands/map.cpp',
  'commands/matrix.cpp',
  'commands/library.cpp',
  'commands/list.cpp',
  'measure/patterns/back_to_back.cpp',
  'measure/patterns/overlap.cpp',
  'measure/patterns/per_call.cpp',
  'measure/patterns/late.cpp',
  'measure/patterns/random.cpp',
  'measure/patterns/work.cpp',
  'report/json.cpp',
  'report/csv.cpp',
  'report/map_files.cpp',
  'mpi_library/mpich.cpp',
  'mpi_library/open_mpi.cpp',

  'analysis/cpu_quota.cpp',
  'analysis/early_warnings.cpp',
  'analysis/environment.cpp',
  'analysis/findings.cpp',
  'analysis/kernel_settings.cpp',
  'analysis/late_warnings.cpp',
  'analysis/launch_identity.cpp',
  'analysis/node_map.cpp',
  'analysis/pauses.cpp',
  'analysis/results.cpp',
  'analysis/winners.cpp',
  'cli/command_line.cpp',
  'cli/google_flags.cpp',
  'cli/help.cpp',
  'cli/latency_source.cpp',
  'cli/request.cpp',
  'cli/spreadsheet.cpp',
  'cli/topology_source.cpp',
  'cli/unknown_words.cpp',
  'cli/values.cpp',
  'commands/dry_run.cpp',
  'commands/experiment.cpp',
  'commands/identify.cpp',
  'commands/reporter.cpp',
  'commands/scenes.cpp',
  'launch/death_watch.cpp',
  'launch/home.cpp',
  'launch/mpi_session.cpp',
  'launch/survey.cpp',
  'launch/terminal.cpp',
  'launch/watchdog.cpp',
  'measure/checks.cpp',
  'measure/crash_guard.cpp',
  'measure/deadlock_watch.cpp',
  'measure/director.cpp',
  'measure/duration.cpp',
  'measure/launch_memory.cpp',
  'measure/loops.cpp',
  'measure/mapping.cpp',
  'measure/mpi_director.cpp',
  'measure/noise_log.cpp',
  'measure/pair_timing.cpp',
  'measure/prepared_cases.cpp',
  'measure/rank_checker.cpp',
  'measure/rounds.cpp',
  'measure/same_barriers.cpp',
  'measure/sample_log.cpp',
  'measure/sampler.cpp',
  'measure/signal_storm.cpp',
  'measure/stand_ins.cpp',
  'measure/team_communicators.cpp',
  'measure/timing.cpp',
  'measure/word_checks.cpp',
  'measure/worker.cpp',
  'mpi_library/dialect.cpp',
  'mpi_library/identity.cpp',
  'mpi_library/library.cpp',
  'mpi_library/pvars.cpp',
  'mpi_library/tool_interface.cpp',
  'plan/boundaries.cpp',
  'plan/core_kinds.cpp',
  'plan/team_set.cpp',
  'plan/pacing.cpp',
  'plan/placement.cpp',
  'plan/plan.cpp',
  'plugins/loaded_files.cpp',
  'plugins/source.cpp',
  'plugins/toolchain.cpp',
  'report/answer.cpp',
  'report/diagrams.cpp',
  'report/explanation_json.cpp',
  'report/explanation_text.cpp',
  'report/files.cpp',
  'report/google_rows.cpp',
  'report/grid.cpp',
  'report/next_step.cpp',
  'report/prediction_text.cpp',
  'report/settings_files.cpp',
  'report/table.cpp',
  'report/text.cpp',
  subprocess_source,
  dependencies: bench_dependencies,
  cpp_pch: precompiled,
)
bench = declare_dependency(
  link_whole: bench_library,
  include_directories: include_directories('.'),
  dependencies: bench_dependencies,
)
