#include "benchmark/measure/crash_guard.hpp"

namespace barrier_bench::internal {

CrashGuard::CrashGuard() {
  struct sigaction action{};
  action.sa_handler = land;
  action.sa_flags = SA_NODEFER;
  for (std::size_t index = 0; index < signals.size(); ++index)
    sigaction(signals.at(index), &action, &earlier_.at(index));
}

CrashGuard::~CrashGuard() {
  for (std::size_t index = 0; index < signals.size(); ++index)
    sigaction(signals.at(index), &earlier_.at(index), nullptr);
}

void CrashGuard::land(int signal) {
  if (Landing::current != nullptr) siglongjmp(*Landing::current, signal);
  // The crash was outside a barrier, so it ends the process as usual.
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace barrier_bench::internal
