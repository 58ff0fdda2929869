// The drop-in's steps that may find a rank without it.
#pragma once

#include <mpi.h>

namespace barrier_bench::internal::drop_in {

/// False if it reaches into a spawned or connected job. That was started without barrier-run, and
/// so must see nothing but the library's barrier. All its ranks get the same answer, each by
/// itself.
bool within_this_job(MPI_Comm communicator);

enum class Verdict { take_over, not_yet, never };

/// Collective. Call it right after one of the library's barriers, when all ranks are known to be
/// near. If some then do not answer they lack the drop-in, and since a collective call cannot be
/// taken back, it ends the job.
Verdict agree(MPI_Comm communicator, bool willing);

/// The library's barrier under `nap`. Returns MPI's code. If `first`, a long wait gets a warning.
int napping_barrier(MPI_Comm communicator, bool first);

/// While it lives, MPI's errors do not reach the program's handler.
class ReturningErrors {
 public:
  explicit ReturningErrors(MPI_Comm communicator) : communicator_(communicator) {
    MPI_Comm_get_errhandler(communicator_, &original_);
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN);
  }
  ReturningErrors(const ReturningErrors&) = delete;
  ReturningErrors& operator=(const ReturningErrors&) = delete;
  ~ReturningErrors() {
    MPI_Comm_set_errhandler(communicator_, original_);
    MPI_Errhandler_free(&original_);
  }

 private:
  MPI_Comm communicator_;
  MPI_Errhandler original_ = MPI_ERRHANDLER_NULL;
};

}  // namespace barrier_bench::internal::drop_in
