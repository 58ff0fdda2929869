// From a return address to a place in a file, and from there to a name.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace barrier_bench::internal::drop_in {

/// Identifies a place in the code. It is the same in all processes, and leaves its highest byte
/// free.
using SiteId = std::uint64_t;

/// A place that calls MPI_Barrier. It means the same in every process, wherever the module was
/// loaded, and after it was unloaded.
struct CallSite {
  std::string module;
  /// Inside the call's instruction, as addr2line takes it.
  std::uint64_t offset = 0;

  static CallSite returning_to(const void* address);
  [[nodiscard]] SiteId id() const;
};

/// "solve at solver.c:88", "solve at solver+0x11d4" or "solver+0x11d4", as the files allow. Slow.
std::map<SiteId, std::string> name_sites(const std::map<SiteId, CallSite>& sites);

}  // namespace barrier_bench::internal::drop_in
