// Runs a barrier under Relacy. Its macros and its `new` are kept to relacy.cpp.
#pragma once

#include <array>
#include <cstddef>

namespace barrier_bench::model {

/// One half of an ordering, at one line of the source.
struct Ordering {
  const char* file;
  unsigned line;
  bool is_acquire;
};

struct Sabotage {
  const Ordering* weaken = nullptr;
  bool drop_wake_ups = false;
  bool sleep_without_looking = false;
};

class Subject {
 public:
  virtual ~Subject() = default;
  virtual void set_up() = 0;
  virtual void wait(int thread) = 0;
  virtual void tear_down() = 0;
};

enum class Verdict { correct, raced, stuck };

struct Outcome {
  Verdict verdict = Verdict::correct;
  /// Those that the run came across.
  std::array<Ordering, 16> orderings{};
  std::size_t ordering_count = 0;
};

/// Three episodes on 2 to 4 threads, with plain data written before each and read after it.
Outcome check(Subject& subject, int threads, const Sabotage& sabotage = {});

}  // namespace barrier_bench::model
