// #pragma omp barrier. An OpenMP runtime may bind whichever thread loads it, so it is loaded only
// here, by a thread that is no rank's own.
#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>

#include "barrier_bench/threads.hpp"
#include "openmp_module.h"

namespace barrier_bench {
namespace {

/// The program or library that holds this address.
std::filesystem::path file_with(const void* address) {
  Dl_info place{};
  return dladdr(address, &place) != 0 ? place.dli_fname : "";
}

/// Loads our OpenMP module, which lies beside this library, and returns one of its symbols.
void* find_in_module(const char* symbol) {
  static const char here = 0;
  const auto file = file_with(&here).replace_filename("libbarrier_bench_openmp.so");
  void* const module = dlopen(file.c_str(), RTLD_NOW);
  if (module == nullptr) throw Error(dlerror());
  return dlsym(module, symbol);
}

class OpenMpBarrier final : public Barrier {
 public:
  explicit OpenMpBarrier(const OpenMpModule& module) : wait_(module.wait) {}
  void wait() override { wait_(); }

 private:
  void (*wait_)();
};

void run_parallel_region(int count, const ThreadBody& body) {
  const auto& module = *static_cast<const OpenMpModule*>(find_in_module("barrier_bench_openmp"));
  const auto on_thread = [&](int thread) {
    OpenMpBarrier barrier(module);
    body(thread, barrier);
  };
  const auto call = [](int thread, const void* context) {
    (*static_cast<decltype(&on_thread)>(context))(thread);
  };
  if (const int given = module.run(count, call, &on_thread); given != count) {
    throw Error("OpenMP gave " + std::to_string(given) + " of " + std::to_string(count) +
                " threads; unset OMP_THREAD_LIMIT");
  }
}

std::string name_openmp_runtime() {
  const char* const policy = std::getenv("OMP_WAIT_POLICY");
  std::string text = file_with(find_in_module("omp_get_thread_num")).filename().string() +
                     ", wait policy " + (policy != nullptr ? policy : "default");
  for (const std::string name : {"GOMP_SPINCOUNT", "KMP_BLOCKTIME", "KMP_LIBRARY"}) {
    if (const char* const value = std::getenv(name.c_str())) text += ", " + name + "=" + value;
  }
  return text;
}

const RegisterThreads openmp_registration({
    .name = "openmp",
    .summary = "#pragma omp barrier, among the threads of one rank",
    .run = run_parallel_region,
    .runtime = name_openmp_runtime,
#ifndef BARRIER_BENCH_WITH_OPENMP
    .unavailable = "this build has no OpenMP",
#endif
});

}  // namespace
}  // namespace barrier_bench
