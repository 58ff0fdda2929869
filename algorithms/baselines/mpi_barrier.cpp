// The MPI library's own barrier, in its three forms.
#include "barrier_bench/team.hpp"

namespace barrier_bench {
namespace {

void require_success(int code) {
  if (code != MPI_SUCCESS) throw Error::from_mpi(code);
}

class Blocking final : public Barrier {
 public:
  explicit Blocking(const Team& team) : communicator_(team.communicator) {}
  void wait() override { require_success(MPI_Barrier(communicator_)); }

 private:
  MPI_Comm communicator_;
};

/// A subclass starts the request.
class OnRequest : public SplittableBarrier {
 public:
  void wait() final {
    arrive();
    complete();
  }
  bool test() final {
    int passed = 0;
    require_success(MPI_Test(&request, &passed, MPI_STATUS_IGNORE));
    return passed != 0;
  }
  void complete() final { require_success(MPI_Wait(&request, MPI_STATUS_IGNORE)); }

 protected:
  MPI_Request request = MPI_REQUEST_NULL;
};

class Nonblocking final : public OnRequest {
 public:
  explicit Nonblocking(const Team& team) : communicator_(team.communicator) {}
  void arrive() override { require_success(MPI_Ibarrier(communicator_, &request)); }

 private:
  MPI_Comm communicator_;
};

class Persistent final : public OnRequest {
 public:
// Open MPI 5 has the function, but still calls itself MPI 3.1.
#if MPI_VERSION >= 4 || (defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION >= 5)
  static constexpr const char* lack = "";
  explicit Persistent(const Team& team) {
    require_success(MPI_Barrier_init(team.communicator, MPI_INFO_NULL, &request));
  }
#else
  static constexpr const char* lack =
      "this MPI library has no MPI_Barrier_init, which came with MPI 4";
  explicit Persistent(const Team& /*team*/) { throw Error(lack); }
#endif
  ~Persistent() override { MPI_Request_free(&request); }
  void arrive() override { require_success(MPI_Start(&request)); }
};

const RegisterBarrier blocking_registration({
    .name = "mpi-barrier",
    .summary = "MPI_Barrier",
    .transport = Transport::mpi,
    .make = construct<Blocking>,
    .baseline = true,
});

const RegisterSplittable<Nonblocking> nonblocking_registration({
    .name = "mpi-ibarrier",
    .summary = "MPI_Ibarrier, then MPI_Wait",
    .transport = Transport::mpi,
    .baseline = true,
});

const RegisterSplittable<Persistent> persistent_registration({
    .name = "mpi-persistent",
    .summary = "MPI_Barrier_init, then MPI_Start and MPI_Wait",
    .transport = Transport::mpi,
    .baseline = true,
    .unavailable = Persistent::lack,
});

}  // namespace
}  // namespace barrier_bench
