barrier_loop = executable('barrier_loop', 'barrier_loop.cpp', dependencies: mpi)
