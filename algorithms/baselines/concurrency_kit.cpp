// Concurrency Kit's two fastest barriers. They spin, and call nothing while they do.
#include <cstdlib>
#include <new>

#include "barrier_bench/team.hpp"
#include "concurrency_kit_shim.h"

namespace barrier_bench {
namespace {

#ifdef BARRIER_BENCH_WITH_CK
class Centralized final : public Barrier {
 public:
  explicit Centralized(const Team& team)
      : shared_(team.memory(0)), ranks_(static_cast<unsigned>(team.size)) {}
  void wait() override { shim_centralized_wait(shared_, &sense_, ranks_); }

 private:
  void* shared_;
  unsigned ranks_;
  unsigned sense_ = 0;
};

class Dissemination final : public Barrier {
 public:
  explicit Dissemination(const Team& team) : barrier_(nullptr, std::free) {
    std::vector<void*> shared(team.size);
    for (int rank = 0; rank < team.size; ++rank) shared[rank] = team.memory(rank);
    barrier_.reset(shim_dissemination_make(shared.data(), static_cast<unsigned>(team.rank),
                                           static_cast<unsigned>(team.size)));
    if (!barrier_) throw std::bad_alloc();
  }
  void wait() override { shim_dissemination_wait(barrier_.get()); }

 private:
  std::unique_ptr<ShimDissemination, void (*)(void*)> barrier_;
};

std::size_t dissemination_bytes(const Participant& self) {
  return shim_dissemination_bytes(static_cast<unsigned>(self.size));
}
constexpr auto make_centralized = construct<Centralized>;
constexpr auto make_dissemination = construct<Dissemination>;
constexpr const char* lack_of_kit = "";
#else
constexpr auto dissemination_bytes = nullptr;
constexpr auto make_centralized = nullptr;
constexpr auto make_dissemination = nullptr;
constexpr const char* lack_of_kit = "this build has no Concurrency Kit (Debian: libck-dev)";
#endif

const RegisterBarrier ck_centralized_registration({
    .name = "ck-centralized",
    .summary = "Concurrency Kit's sense-reversing counter",
    .bytes = [](const Participant& self) { return self.rank == 0 ? 2 * sizeof(unsigned) : 0; },
    .make = make_centralized,
    .baseline = true,
    .unavailable = lack_of_kit,
});

const RegisterBarrier ck_dissemination_registration({
    .name = "ck-dissemination",
    .summary = "Concurrency Kit's dissemination barrier",
    .bytes = dissemination_bytes,
    .make = make_dissemination,
    .baseline = true,
    .unavailable = lack_of_kit,
});

}  // namespace
}  // namespace barrier_bench
