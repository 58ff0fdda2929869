// How a rank passes the time in a barrier.
#pragma once

#include <functional>

namespace barrier_bench {

enum class Wait {
  spin,
  yield,
  sleep,
  /// For applications, which cannot know who else wants their CPU.
  spin_then_yield,
};

struct Waiting {
  Wait wait = Wait::spin;
  /// Called now and then while spinning, at every yield, and after every sleep that timed out.
  std::function<void()> progress = [] {};
};

}  // namespace barrier_bench
