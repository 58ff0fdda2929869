# The libraries are made here, so that they lie side by side as they do once installed.
subdir('support')
subdir('runtime')
subdir('drop_in')

# As in PluginInterface.
interface_version = 2
runtime_headers = [public_headers, include_directories('.')]
barrier_library = shared_library(
  'barrier_bench', barrier_sources, baseline_sources, runtime_sources,
  include_directories: runtime_headers,
  dependencies: [mpi, hwloc, fmt, ck_shim, threads, dl],
  cpp_pch: precompiled,
  cpp_args: '-fvisibility-inlines-hidden',
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'runtime/api/exports.map',
  link_depends: 'runtime/api/exports.map',
  soversion: interface_version,
  install: true,
  install_rpath: ':'.join(dependency_rpath),
)
runtime = declare_dependency(
  link_with: barrier_library,
  include_directories: runtime_headers,
  dependencies: [mpi, hwloc, fmt, threads],
)

subdir('benchmark')

drop_in_core = shared_library(
  'barrier_bench_drop_in', core_sources,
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
  profile_sources,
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
    input: 'runtime/api' / name + '.cmake.in',
    output: name + '.cmake',
    configuration: {
      'VERSION': meson.project_version(),
      'LIBRARY': 'libbarrier_bench.so.@0@'.format(interface_version),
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
