# The libraries are made here, so that they lie side by side as they do once installed.
subdir('support')
subdir('runtime')
subdir('drop_in')

# As in PluginInterface.
interface_version = 2
# What a program loads takes fmt as headers, since its library needs a C++ library of its own.
fmt_headers = declare_dependency(compile_args: '-DFMT_HEADER_ONLY',
                                 dependencies: fmt.partial_dependency(compile_args: true, includes: true))
runtime_headers = [public_headers, include_directories('.')]
# The objects of three libraries are linked once more below. Meson 1.0 miscounts those of a unity
# build if the unity size divides the count of files, so each gets the next size that does not.
unity_size_for = {}
foreach name, sources : {'library': runtime_sources, 'core': core_sources, 'profile': profile_sources}
  foreach size : range(get_option('unity_size'), get_option('unity_size') + sources.length() + 2)
    if sources.length() % size != 0
      unity_size_for += {name: 'unity_size=@0@'.format(size)}
      break
    endif
  endforeach
endforeach

barriers = static_library(
  'barriers', barrier_sources, baseline_sources,
  override_options: file_by_file,
  include_directories: runtime_headers,
  dependencies: [mpi, ck_shim],
  cpp_args: ['-fvisibility-inlines-hidden'] + (has_openmp ? ['-DBARRIER_BENCH_WITH_OPENMP'] : []),
)
barrier_library = shared_library(
  'barrier_bench', runtime_sources,
  objects: barriers.extract_all_objects(recursive: true),
  override_options: unity_size_for['library'],
  include_directories: runtime_headers,
  dependencies: [mpi, hwloc, fmt_headers, json, ck, threads, dl, rt],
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
  dependencies: [mpi, hwloc, threads],
)

openmp_module = []
if has_openmp
  openmp_module = shared_module('barrier_bench_openmp', openmp_source, c_args: '-fopenmp',
                                link_args: '-fopenmp', install: true)
endif

subdir('checker')
lib_to_prefix = '.'
foreach folder : get_option('libdir').split('/')
  lib_to_prefix = lib_to_prefix / '..'
endforeach
subdir('benchmark')

drop_in_core = shared_library(
  'barrier_bench_drop_in', core_sources,
  override_options: unity_size_for['core'],
  dependencies: [runtime, fmt_headers, dl],
  cpp_pch: precompiled,
  install: true,
  install_rpath: ':'.join(['$ORIGIN'] + dependency_rpath),
)

# A library of its own, so that a program that is not profiled does not load libdw.
dw = dependency('libdw', required: get_option('dw'), include_type: 'system')
dw_folder = dw.found() ? dw.get_variable('libdir') : '/usr/lib'
profile_rpath = dependency_rpath + (dw_folder.startswith('/usr/lib') ? [] : [dw_folder])
profile = shared_library(
  'barrier_bench_profile',
  profile_sources,
  override_options: unity_size_for['profile'],
  dependencies: [runtime, fmt_headers, dl, dw, json],
  link_with: drop_in_core,
  cpp_args: dw.found() ? '-DHAVE_LIBDW' : [],
  cpp_pch: precompiled,
  install: true,
  install_rpath: ':'.join(['$ORIGIN'] + profile_rpath),
)

# The core once more in one file, with its own C++ library; and the same with the profile.
drop_in_libraries = [drop_in_core, profile]
# Not -static-libstdc++, which Meson undoes.
static_cpp = '-l:libstdc++.a'
has_static_library = cpp.links('#include <string>\nint main() { return std::stoi("0"); }',
                               args: static_cpp, name: 'a static C++ library')
if has_static_library and get_option('b_sanitize') == 'none'
  objects = barrier_library.extract_all_objects(recursive: true)
  foreach name, library : {'self_contained': drop_in_core, 'self_contained_profile': profile}
    objects = [objects, library.extract_all_objects(recursive: true)]
    drop_in_libraries += shared_library(
      'barrier_bench_' + name,
      objects: objects,
      dependencies: [mpi, hwloc, ck, threads, dl, rt, dw],
      link_language: 'cpp',
      link_args: [static_cpp, '-Wl,--gc-sections',
                  '-Wl,--version-script=' + meson.current_source_dir() / 'drop_in/exports.map'],
      link_depends: 'drop_in/exports.map',
      install: true,
      install_rpath: ':'.join(profile_rpath),
    )
  endforeach
endif

# shim.c tells a program's ABI by the same signs.
abi = 'unknown'
foreach name, symbol : {'MPICH': 'MPIR_Dup_fn', 'Open MPI': 'ompi_mpi_comm_world'}
  if cpp.links('extern "C" char @0@(); int main() { return @0@(); }'.format(symbol), dependencies: mpi)
    abi = name
  endif
endforeach
if cpp.get_define('MPI_ABI_VERSION', prefix: '#include <mpi.h>', dependencies: mpi) != ''
  abi = 'standard'
endif
drop_in_libraries += shared_library(
  'barrier_bench_preload', shim_sources,
  c_args: '-DBUILT_FOR_ABI="@0@"'.format(abi),
  dependencies: [dl, threads],
  override_options: ['b_sanitize=none'],
  install: true,
)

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
