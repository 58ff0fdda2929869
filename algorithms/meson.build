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

ck = dependency('ck', required: get_option('ck'), include_type: 'system')
ck_shim = declare_dependency()
if ck.found()
  ck_shim = declare_dependency(
    sources: files('baselines/concurrency_kit_shim.c'),
    compile_args: '-DBARRIER_BENCH_WITH_CK',
    dependencies: ck,
  )
endif

openmp = dependency('openmp', language: 'c', required: get_option('openmp'))
openmp_source = files('baselines/openmp_module.c')
