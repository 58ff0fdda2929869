/* What openmp.cpp needs of OpenMP, from a library of its own. */
#pragma once

struct OpenMpModule {
  /* Returns how many threads there were. Only if that is `count` do they call `body`. */
  int (*run)(int count, void (*body)(int thread, const void* context), const void* context);
  void (*wait)(void); /* NOLINT(modernize-redundant-void-arg): this is C too. */
};
