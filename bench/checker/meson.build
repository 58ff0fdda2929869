# The helper programs of `verify`, which lie beside the library.
team_source = files('thread_team.cpp')
no_mpi_source = files('no_mpi.cpp')
checker_helpers = [executable(
  'barrier-bench-initial-value', 'initial_value.cpp', 'helper.cpp', team_source, subprocess_source,
  dependencies: [runtime, fmt],
  cpp_pch: precompiled,
  install: true,
  install_dir: get_option('libdir') / 'barrier-bench',
  install_rpath: ':'.join(['$ORIGIN/..'] + dependency_rpath),
)]

# Not has_header(), whose answer Meson keeps even when the package has arrived since.
find_relacy = cpp.cmd_array() + get_option('cpp_args') + ['-M', '-include', 'relacy/relacy.hpp']
has_relacy = get_option('relacy').require(
  get_option('b_sanitize') == 'none' and
  run_command(find_relacy, '-x', 'c++', '/dev/null', check: false).returncode() == 0,
  error_message: 'Relacy\'s headers are missing, or this build has a sanitizer').allowed()
mpi_header = mpi.partial_dependency(compile_args: true, includes: true)
if has_relacy
  on_the_model = {
    'include_directories': runtime_headers,
    'cpp_args': '-DBARRIER_BENCH_MODEL_CHECKER',
    'override_options': ['optimization=1'],
  }
  # A library of its own that exports only our names, since Relacy replaces `new` and `delete`.
  relacy = shared_library(
    'barrier_bench_relacy', 'relacy.cpp',
    link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    link_depends: 'exports.map',
    install: true,
    install_dir: get_option('libdir') / 'barrier-bench',
    kwargs: on_the_model,
  )
  # Our barriers and what runs them, compiled again on the model's Word.
  modelled = declare_dependency(
    link_whole: [
      static_library('modelled', portable_sources, team_source, no_mpi_source,
                     dependencies: [mpi_header, fmt], cpp_pch: precompiled, kwargs: on_the_model),
      static_library('modelled_barriers', barrier_sources, dependencies: [mpi_header, fmt],
                     kwargs: on_the_model + {'override_options': ['optimization=1'] + file_by_file}),
    ],
    link_with: relacy,
    dependencies: [mpi_header, fmt, dl],
  )
  checker_helpers += executable(
    'barrier-bench-ordering', 'ordering.cpp', 'model_run.cpp', 'helper.cpp', subprocess_source,
    # Apart, since it declares syscall() otherwise than the C library does.
    link_whole: static_library('instrumentation', 'instrumentation.cpp', kwargs: on_the_model),
    dependencies: modelled,
    export_dynamic: true,
    install: true,
    install_dir: get_option('libdir') / 'barrier-bench',
    install_rpath: ':'.join(['$ORIGIN'] + dependency_rpath),
    kwargs: on_the_model,
  )
endif
