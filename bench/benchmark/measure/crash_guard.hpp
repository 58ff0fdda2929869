#pragma once

#include <array>
#include <csetjmp>
#include <csignal>

namespace barrier_bench::internal {

/// While it lives, a barrier that crashes in run() costs only its own verdict, and not the launch.
class CrashGuard {
 public:
  CrashGuard();
  CrashGuard(const CrashGuard&) = delete;
  CrashGuard& operator=(const CrashGuard&) = delete;
  ~CrashGuard();

  /// Returns the signal that ended `step`, or zero. Nothing in a step that crashed is destroyed.
  template <class Step>
  static int run(Step step) {
    sigjmp_buf here;
    const Landing landing(here);
    if (const int signal = sigsetjmp(here, 0); signal != 0) return signal;
    step();
    return 0;
  }

 private:
  /// Marks the place to which a crash on this thread jumps.
  struct Landing {
    explicit Landing(sigjmp_buf& place) { current = &place; }
    Landing(const Landing&) = delete;
    Landing& operator=(const Landing&) = delete;
    ~Landing() { current = nullptr; }

    static inline thread_local sigjmp_buf* volatile current = nullptr;
  };

  static void land(int signal);

  static constexpr std::array signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
  std::array<struct sigaction, signals.size()> earlier_{};
};

}  // namespace barrier_bench::internal
