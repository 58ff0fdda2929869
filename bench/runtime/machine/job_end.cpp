#include "runtime/machine/job_end.hpp"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <thread>

namespace barrier_bench::internal {
namespace {

bool has_unread_bytes(int stream) {
  struct stat kind{};
  int bytes = 0;
  return fstat(stream, &kind) == 0 && S_ISFIFO(kind.st_mode) &&
         ioctl(stream, FIONREAD, &bytes) == 0 && bytes > 0;
}

}  // namespace

void wait_until_read() {
  for (int looks_left = 400; looks_left > 0; --looks_left) {
    if (!has_unread_bytes(STDOUT_FILENO) && !has_unread_bytes(STDERR_FILENO)) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

void abort_job(MPI_Comm communicator, int status) {
  wait_until_read();
  MPI_Abort(communicator, status);
  // MPICH's may return before the launcher has ended the ranks.
  std::_Exit(status);
}

}  // namespace barrier_bench::internal
