gtest = dependency('gtest_main', required: get_option('tests'), include_type: 'system')
if not gtest.found()
  subdir_done()
endif

# What the tests in Python launch. `ninja programs` builds just enough for them.
launched = [barrier_bench, barrier_run, drop_in_libraries, barrier_loop, stencil]
foreach name : ['faulty', 'nothing', 'spies', 'profiler', 'taken']
  launched += shared_module(name, 'bench/benchmark/launch/plugins' / name + '.cpp', dependencies: runtime,
                            name_prefix: '')
endforeach
launched += shared_module('wrong_barriers', 'bench/checker/wrong_barriers.cpp', dependencies: runtime,
                          name_prefix: '')
launched += shared_module('wake_counter', 'bench/benchmark/launch/plugins/wake_counter.c',
                          dependencies: dl, name_prefix: '')
foreach name : ['no_fence', 'one_fast_variant']
  launched += shared_module(name, 'bench/benchmark/launch/plugins' / name + '.c', dependencies: mpi,
                            name_prefix: '')
endforeach
launched += shared_module('slow_library', 'bench/runtime/tuning/slow_library.c', dependencies: mpi,
                          name_prefix: '')
launched += executable('split_calls', 'bench/runtime/api/split_calls.c', dependencies: runtime,
                       link_language: 'cpp')
launched += executable('semantics', 'bench/drop_in/semantics.cpp',
                       dependencies: [mpi, threads], export_dynamic: true)
foreach name : ['costs', 'never_worse', 'random_program', 'rules']
  launched += executable(name, 'bench/drop_in' / name + '.cpp', dependencies: [mpi, threads, dl],
                         export_dynamic: true)
endforeach
launched += shared_module('window_plugin', 'bench/drop_in/window_plugin.cpp', dependencies: runtime,
                          name_prefix: '')
launched += shared_module('slow_start', 'bench/drop_in/slow_start.c', name_prefix: '')
launched += executable('stand_in_user', 'bench/drop_in/stand_in_user.c',
                       link_with: shared_library('stand_in', 'bench/drop_in/stand_in.c'))
launched += executable('uneven', 'bench/drop_in/profile/uneven.c', dependencies: mpi,
                       link_language: 'cpp', override_options: ['debug=true'])
launched += shared_module('loaded_late', '../examples/barrier_loop.cpp', dependencies: mpi,
                          name_prefix: '')
launched += executable('other_mpi_user', 'bench/drop_in/other_mpi_user.c',
                       link_with: shared_library('other_mpi', 'bench/drop_in/other_mpi.c'))
foreach name, define : {'good': 'GOOD', 'slow': 'SLOW', 'crash': 'CRASH'}
  launched += shared_module(name, 'scripts/changing.cpp', cpp_args: '-D' + define,
                            dependencies: runtime, name_prefix: '')
endforeach
launched += executable('steps', 'scripts/steps.c', dependencies: mpi, link_language: 'cpp')
alias_target('programs', launched)

unit_tests = executable(
  'unit_tests',
  'algorithms/counters_test.cpp',
  'algorithms/schedules_test.cpp',
  'bench/benchmark/analysis/conditions_test.cpp',
  'bench/benchmark/analysis/results_test.cpp',
  'bench/benchmark/cli/values_test.cpp',
  'bench/benchmark/launch/home_test.cpp',
  'bench/benchmark/measure/checks_test.cpp',
  'bench/benchmark/measure/mapping_test.cpp',
  'bench/benchmark/measure/patterns_test.cpp',
  'bench/benchmark/measure/rounds_test.cpp',
  'bench/benchmark/mpi_library/fake_mpi_t.cpp',
  'bench/benchmark/mpi_library/library_test.cpp',
  'bench/benchmark/plan/core_kinds_test.cpp',
  'bench/benchmark/plan/placement_test.cpp',
  'bench/benchmark/plan/plan_test.cpp',
  'bench/benchmark/rehearsal_test.cpp',
  'bench/benchmark/report/formats_test.cpp',
  'bench/benchmark/twins_test.cpp',
  'bench/drop_in/profile/tally_test.cpp',
  'bench/runtime/catalogue/catalogue_test.cpp',
  'bench/runtime/execute/program_barrier_test.cpp',
  'bench/runtime/execute/waiting_test.cpp',
  'bench/runtime/execute/word_layout_test.cpp',
  'bench/runtime/machine/seating_test.cpp',
  'bench/runtime/machine/topology_test.cpp',
  'bench/runtime/model/model_test.cpp',
  'bench/runtime/model/search_test.cpp',
  'bench/runtime/schedule/proof_test.cpp',
  'bench/runtime/schedule/wiring_test.cpp',
  'bench/runtime/timing/stretches_test.cpp',
  'bench/runtime/tuning/race_test.cpp',
  'bench/runtime/tuning/tuning_file_test.cpp',
  'bench/support/scale_test.cpp',
  'bench/support/statistics_test.cpp',
  cpp_args: '-DTWINS="@0@"'.format(meson.current_source_dir() / 'twins.json'),
  dependencies: [bench, gtest],
  link_with: profile,
  cpp_pch: 'pch/unit_tests.hpp',
  override_options: ['optimization=0'],
)
test('unit', unit_tests, protocol: 'gtest', timeout: 600)

if has_relacy
  model_tests = executable('model_tests', 'algorithms/ordering/model_test.cpp',
                           dependencies: [modelled, gtest], kwargs: on_the_model)
else
  model_tests = executable('model_tests', 'algorithms/ordering/no_relacy.cpp', dependencies: gtest)
endif
test('model', model_tests, protocol: 'gtest', timeout: 600)

# This compiles the barriers again, and cannot be combined with another sanitizer.
if get_option('b_sanitize') == 'none'
  thread_tests = executable(
    'thread_tests',
    'algorithms/ordering/threads_test.cpp',
    team_source, no_mpi_source, portable_sources, word_source,
    link_whole: static_library('sanitized_barriers', barrier_sources,
                               include_directories: public_headers, dependencies: mpi_header,
                               cpp_args: '-fsanitize=thread',
                               override_options: ['optimization=1'] + file_by_file),
    include_directories: runtime_headers,
    dependencies: [mpi_header, fmt, gtest, threads],
    cpp_args: '-fsanitize=thread',
    link_args: '-fsanitize=thread',
    cpp_pch: precompiled,
    override_options: ['optimization=1'],
  )
  # Older ThreadSanitizers cannot cope with the wide address randomization of newer kernels.
  test('threads', find_program('setarch'), args: ['--addr-no-randomize', thread_tests],
       env: {'GTEST_OUTPUT': 'xml:' + meson.project_build_root() / 'threads.xml'}, timeout: 600)
endif
