# The barriers. A new one is a file here and a line in this list.
barrier_sources = files(
  'all_to_all.cpp',
  'combining_tree.cpp',
  'counter.cpp',
  'dissemination.cpp',
  'grouped_counter.cpp',
  'hierarchical.cpp',
  'layered.cpp',
  'linear.cpp',
  'mcs.cpp',
  'recursive_doubling.cpp',
  'sense_reversal.cpp',
  'tournament.cpp',
  'tree.cpp',
)

# What the tests of memory ordering compile again, for threads and without MPI.
portable_sources = files(
  'runtime/scale.cpp',
  'runtime/text.cpp',
  'runtime/catalogue/catalogue.cpp',
  'runtime/catalogue/parameters.cpp',
  'runtime/catalogue/parsed_name.cpp',
  'runtime/catalogue/prepared_barrier.cpp',
  'runtime/catalogue/registration.cpp',
  'runtime/catalogue/shm_executor.cpp',
  'runtime/schedule/proof.cpp',
  'runtime/schedule/wiring.cpp',
  'runtime/shm/waiting.cpp',
  'runtime/shm/word_layout.cpp',
)
word_source = files('runtime/shm/word.cpp')
system_sources = word_source + files(
  'runtime/whole_file.cpp',
  'runtime/api/c_api.cpp',
  'runtime/api/split_barrier.cpp',
  'runtime/api/standalone.cpp',
  'runtime/catalogue/assembler.cpp',
  'runtime/catalogue/mpi_executor.cpp',
  'runtime/catalogue/plugin_file.cpp',
  'runtime/choice/prediction.cpp',
  'runtime/choice/race.cpp',
  'runtime/choice/search.cpp',
  'runtime/choice/trials.cpp',
  'runtime/choice/tuning.cpp',
  'runtime/machine/job_end.cpp',
  'runtime/machine/mpi.cpp',
  'runtime/machine/progress.cpp',
  'runtime/machine/rank_locations.cpp',
  'runtime/machine/topology.cpp',
  'runtime/schedule/model.cpp',
  'runtime/shm/segment.cpp',
)

subdir('baselines')

runtime_headers = [public_headers, include_directories('.')]
barrier_library = shared_library(
  'barrier_bench', barrier_sources, 'tuned.cpp', baseline_sources, portable_sources, system_sources,
  include_directories: runtime_headers,
  dependencies: [mpi, hwloc, fmt, ck_shim, threads, dl],
  cpp_pch: precompiled,
  cpp_args: '-fvisibility-inlines-hidden',
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
  soversion: 0,
  install: true,
  install_rpath: ':'.join(dependency_rpath),
)
runtime = declare_dependency(
  link_with: barrier_library,
  include_directories: runtime_headers,
  dependencies: [mpi, hwloc, fmt, threads],
)

drop_in_core = shared_library(
  'barrier_bench_drop_in',
  'drop_in/agreement.cpp',
  'drop_in/core.cpp',
  'drop_in/report.cpp',
  'drop_in/settings.cpp',
  'drop_in/take_over.cpp',
  dependencies: runtime,
  cpp_pch: precompiled,
  install: true,
  install_rpath: ':'.join(['$ORIGIN'] + dependency_rpath),
)

# A library of its own, so that a program that is not profiled does not load libdw.
dw = dependency('libdw', required: get_option('dw'), include_type: 'system')
dw_folder = dw.found() ? dw.get_variable('libdir') : '/usr/lib'
profile = shared_library(
  'barrier_bench_profile',
  'drop_in/profile/call_sites.cpp',
  'drop_in/profile/exchange.cpp',
  'drop_in/profile/lifetime.cpp',
  'drop_in/profile/node_clock.cpp',
  'drop_in/profile/profile.cpp',
  'drop_in/profile/recorder.cpp',
  'drop_in/profile/tally.cpp',
  dependencies: [runtime, dl, dw, json],
  link_with: drop_in_core,
  cpp_args: dw.found() ? '-DHAVE_LIBDW' : [],
  cpp_pch: precompiled,
  install: true,
  install_rpath: ':'.join(['$ORIGIN'] + dependency_rpath + (dw_folder.startswith('/usr/lib') ? [] : [dw_folder])),
)

# What every library with the same handles has, under whatever name and version.
family_symbol = 'PMPI_Barrier'
foreach symbol : ['MPIR_Dup_fn', 'ompi_mpi_comm_world']
  if cpp.links('extern "C" char @0@(); int main() { return @0@(); }'.format(symbol), dependencies: mpi)
    family_symbol = symbol
  endif
endforeach
preload = shared_library(
  'barrier_bench_preload', 'drop_in/shim.c',
  c_args: [
    '-DFAMILY_SYMBOL="@0@"'.format(family_symbol),
    '-DHANDLE_BYTES=@0@'.format(cpp.sizeof('MPI_Comm', prefix: '#include <mpi.h>', dependencies: mpi)),
  ],
  dependencies: [dl, threads],
  override_options: ['b_sanitize=none'],
  install: true,
)

lib_to_prefix = '.'
foreach folder : get_option('libdir').split('/')
  lib_to_prefix = lib_to_prefix / '..'
endforeach
foreach name : ['barrier-bench-config', 'barrier-bench-config-version']
  configure_file(
    input: name + '.cmake.in',
    output: name + '.cmake',
    configuration: {
      'VERSION': meson.project_version(),
      'LAUNCHER': launcher,
      'MPI_SUFFIX': fs.name(launcher).endswith(mpi_suffix) ? mpi_suffix : '',
      'LIB_TO_INCLUDE': lib_to_prefix / get_option('includedir'),
    },
    install_dir: get_option('libdir') / 'cmake/barrier-bench',
  )
endforeach

import('pkgconfig').generate(
  name: 'barrier-bench',
  description: 'Barriers for MPI programs on one node, and plug-ins for barrier-bench',
  libraries: [barrier_library, '-Wl,-rpath,${libdir}'] + (mpi_package == 'compiler' ? [mpi] : []),
  requires: mpi_package == 'compiler' ? [] : [mpi_package],
  extra_cflags: ['-DMPICH_SKIP_MPICXX', '-DOMPI_SKIP_MPICXX'],
)
