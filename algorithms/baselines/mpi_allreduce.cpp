// The smallest MPI_Allreduce. Nobody has the sum before all have given their part.
#include "barrier_bench/team.hpp"

namespace barrier_bench {
namespace {

class Allreduce final : public Barrier {
 public:
  explicit Allreduce(const Team& team) : communicator_(team.communicator) {}

  void wait() override {
    const int one = 1;
    int sum = 0;
    const int code = MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, communicator_);
    if (code != MPI_SUCCESS) throw Error::from_mpi(code);
  }

 private:
  MPI_Comm communicator_;
};

const RegisterBarrier allreduce_registration({
    .name = "mpi-allreduce",
    .summary = "MPI_Allreduce of one integer",
    .transport = Transport::mpi,
    .make = construct<Allreduce>,
    .baseline = true,
});

}  // namespace
}  // namespace barrier_bench
