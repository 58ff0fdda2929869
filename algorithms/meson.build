# A new barrier is a file in one of these folders, and a line here.
barrier_sources = files(
  'counters/combining_tree.cpp',
  'counters/counter.cpp',
  'counters/grouped_counter.cpp',
  'counters/sense_reversal.cpp',
  'schedules/all_to_all.cpp',
  'schedules/dissemination.cpp',
  'schedules/hierarchical.cpp',
  'schedules/layered.cpp',
  'schedules/linear.cpp',
  'schedules/mcs.cpp',
  'schedules/recursive_doubling.cpp',
  'schedules/tournament.cpp',
  'schedules/tree.cpp',
)

baseline_sources = files(
  'baselines/concurrency_kit.cpp',
  'baselines/mpi_allreduce.cpp',
  'baselines/mpi_barrier.cpp',
  'baselines/mpi_win_fence.cpp',
  'baselines/openmp.cpp',
  'baselines/pthread.cpp',
  'baselines/std_barrier.cpp',
)

# A new barrier often starts as a copy of another, whose private names it keeps. So each of these
# files is compiled by itself, even in a unity build.
file_by_file = ['unity=off']

ck = dependency('ck', required: get_option('ck'), include_type: 'system')
# The system's pkg-config also finds packages that conda's compiler cannot see.
if ck.found() and not meson.get_compiler('c').has_header('ck_barrier.h', dependencies: ck,
                                                         required: get_option('ck'))
  ck = dependency('', required: false)
endif
ck_shim = declare_dependency()
if ck.found()
  ck_shim = declare_dependency(
    sources: files('baselines/concurrency_kit_shim.c'),
    compile_args: '-DBARRIER_BENCH_WITH_CK',
    dependencies: ck,
  )
endif

# Not dependency('openmp'), which in an older Meson does not know a newer compiler's.
has_openmp = meson.get_compiler('c').links(
  '#include <omp.h>\nint main(void) { return omp_pause_resource_all(omp_pause_soft); }',
  args: '-fopenmp', name: 'OpenMP 5')
has_openmp = get_option('openmp').require(has_openmp).allowed()
openmp_source = files('baselines/openmp_module.c')
