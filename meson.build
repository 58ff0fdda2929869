project(
  'barrier-bench', 'cpp', 'c',
  version: '0.3.0',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'warning_level=2', 'libdir=lib'],
)

fs = import('fs')
least = {}
foreach line : fs.read('scripts/least-versions').strip().split('\n')
  least += {line.split()[0]: '>=' + line.split()[1]}
endforeach
cpp = meson.get_compiler('cpp')
assert(cpp.get_id() != 'gcc' or cpp.version().version_compare(least['c++']),
       'GCC ' + cpp.version() + ' is too old; it must be ' + least['c++'])
# Ranks are ints, as in MPI, and index vectors everywhere.
add_project_arguments('-Wconversion', '-Wno-sign-conversion', language: 'cpp')
# In a unity build, a file's locals would shadow other files' names.
add_project_arguments(get_option('unity') == 'off' ? ['-Wshadow'] : [], language: 'cpp')
add_project_arguments('-DMPICH_SKIP_MPICXX', '-DOMPI_SKIP_MPICXX', language: 'cpp')
add_project_arguments('-D_GNU_SOURCE', language: 'c')
if cpp.get_id() == 'gcc' and cpp.version().version_compare('<13')
  # GCC 12 sees faults in std::string, std::optional and fmt that are not there.
  add_project_arguments('-Wno-restrict', '-Wno-stringop-overflow', '-Wno-maybe-uninitialized',
                        language: 'cpp')
elif cpp.get_id() == 'gcc'
  # Later ones take what never_destroyed() returns for a reference to its argument.
  add_project_arguments('-Wno-dangling-reference', language: 'cpp')
endif
if cpp.get_id() == 'clang'
  # Clang blames us for what std::stable_sort calls inside GCC 12's library.
  add_project_arguments('-Wno-deprecated-declarations', language: 'cpp')
endif
precompiled = meson.project_source_root() / 'bench/support/pch/common.hpp'

# MPI: from the compiler if that is a wrapper such as mpicxx, else by pkg-config.
mpi_probe = '''#define OMPI_SKIP_MPICXX  // Open MPI 4's C++ bindings are in a library of their own.
#include <mpi.h>
static_assert(MPI_VERSION >= 3);
int main() { return MPI_Init(nullptr, nullptr); }'''
mpi_package = get_option('mpi')
if mpi_package == 'auto'
  mpi_package = cpp.links(mpi_probe, name: 'MPI from the compiler alone') ? 'compiler' : 'mpich'
endif
if mpi_package == 'compiler'
  wrapper = find_program(cpp.cmd_array()[-1]).full_path()
  mpi_bin = fs.parent(wrapper)
  # Not every wrapper tells the loader where its library is.
  mpi_lib = fs.parent(mpi_bin) / 'lib'
  # The C compiler is no wrapper, so it is told where this one finds the header.
  mpi_headers = []
  foreach word : run_command(cpp.cmd_array(), '-M', '-include', 'mpi.h', '-x', 'c++', '/dev/null',
                             check: true).stdout().split()
    mpi_headers += word.endswith('/mpi.h') ? ['-I' + fs.parent(word)] : []
  endforeach
  mpi = declare_dependency(compile_args: mpi_headers,
                           link_args: mpi_bin == '/usr/bin' ? [] : ['-Wl,-rpath,' + mpi_lib],
                           variables: {'libdir': mpi_lib})
  # Debian keeps libraries apart by a suffix: mpicxx.mpich goes with mpiexec.mpich.
  mpi_suffix = fs.name(wrapper).contains('.') ? '.' + fs.name(wrapper).split('.')[-1] : ''
else
  mpi = dependency(mpi_package, method: 'pkg-config', include_type: 'system', not_found_message:
                   'Install MPICH, or name another MPI with -Dmpi=ompi-c or CXX=mpicxx')
  mpi_bin = mpi.get_variable('prefix').split('/lib/')[0] / 'bin'
  mpi_suffix = mpi_package.startswith('ompi') ? '.openmpi' : '.' + mpi_package
endif
assert(cpp.links(mpi_probe, dependencies: mpi, name: 'an MPI program'),
       'An MPI 3 program does not link with -Dmpi=' + mpi_package + '. Try CXX=mpicxx instead')

launcher = get_option('mpiexec')
foreach candidate : [mpi_bin / 'mpiexec' + mpi_suffix, mpi_bin / 'mpiexec']
  if launcher == '' and fs.exists(candidate)
    launcher = candidate
  endif
endforeach
if launcher == ''
  # A Cray has only Slurm's.
  has_only_srun = (not find_program('mpiexec', required: false).found() and
                   find_program('srun', required: false).found())
  launcher = has_only_srun ? 'srun' : 'mpiexec'
endif

fmt = dependency('fmt', version: least['fmt'], include_type: 'system')
# hwloc 3 changes the signatures of functions that we call.
hwloc = dependency('hwloc', version: [least['hwloc'], '<3'], include_type: 'system')
json = dependency('nlohmann_json', version: least['nlohmann_json'], include_type: 'system')
google_benchmark = dependency('benchmark', version: least['benchmark'], include_type: 'system')
cli11 = dependency('CLI11', version: least['CLI11'], include_type: 'system')
threads = dependency('threads')
dl = dependency('dl')
# Before glibc 2.34, shm_open is in a library of its own.
rt = cpp.find_library('rt')

# Installed programs find our library relative to themselves, and the others where they were built.
dependency_rpath = []
foreach package : [fmt, hwloc, mpi, google_benchmark]
  folder = package.get_variable('libdir', default_value: '/usr/lib')
  if not folder.startswith('/usr/lib') and folder not in dependency_rpath
    dependency_rpath += folder
  endif
endforeach

public_headers = include_directories('include')
install_subdir('include/barrier_bench', install_dir: get_option('includedir'))

subdir('algorithms')
subdir('bench')
subdir('examples')
subdir('scripts')

# Here, so that all programs stand at the top of the build folder.
barrier_bench = executable(
  'barrier-bench', 'bench/benchmark/main.cpp',
  dependencies: bench,
  link_depends: [openmp_module, checker_helpers],
  install: true,
  install_rpath: ':'.join(['$ORIGIN/..' / get_option('libdir')] + dependency_rpath),
)
barrier_run = executable(
  'barrier-run', 'bench/drop_in/barrier_run.c', 'bench/drop_in/witness.c',
  c_args: [
    '-DBIN_TO_LIB="@0@"'.format('..' / get_option('libdir')),
    '-DVERSION="@0@"'.format(meson.project_version()),
  ],
  install: true,
)
# Building barrier-run alone would leave it without what it loads.
alias_target('drop-in', barrier_run, drop_in_libraries)
programs = {'bench': barrier_bench, 'run': barrier_run}
foreach tool : tools
  script = configure_file(
    input: tool_template,
    output: 'barrier-' + tool,
    configuration: {
      'PYTHON': python,
      'TOOL': tool,
      'PACKAGE_FOLDER': meson.project_source_root() / 'scripts',
    },
  )
  programs += python_has_packages ? {tool: script} : {}
endforeach

purposes = {
  'bench': 'time barrier algorithms inside one node',
  'run': 'give an MPI program a faster barrier, or profile it',
  'sweep': 'repeat launches of barrier-bench or of a program',
  'plot': 'draw the results of barrier-bench',
  'compare': 'compare the results of barrier-bench',
}
help2man = find_program('help2man', required: get_option('man'))
foreach name, program : help2man.found() ? programs : {}
  custom_target(
    output: 'barrier-' + name + '.1',
    input: program,
    command: [help2man, '--no-info', '--help-option=--help-all', '--output=@OUTPUT@',
              '--name=' + purposes[name], '--source=barrier-bench ' + meson.project_version(),
              '--version-string=' + meson.project_version(),
              meson.project_build_root() / 'barrier-' + name],
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endforeach
configure_file(
  input: 'scripts/env.sh.in',
  output: 'env.sh',
  configuration: {
    'BUILD': meson.project_build_root().replace('\'', '\'\\\'\''),
    'LAUNCHER': launcher.replace('\'', '\'\\\'\''),
    'TOOLS': fs.parent(meson_path).replace('\'', '\'\\\'\''),
  },
)

subdir('tests')

summary({'MPI': mpi_package, 'Launcher': launcher, 'Concurrency Kit': ck.found(), 'OpenMP': has_openmp,
         'libdw': dw.found(), 'Relacy': has_relacy, 'Man pages': help2man.found()})
