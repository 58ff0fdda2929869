#include "support/deep_stack.hpp"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <memory>
#include <span>

namespace barrier_bench::internal {
namespace {

constexpr std::size_t enough_stack_bytes = 512 << 10;
/// As much as a main thread usually has. Pages that are never touched cost nothing.
constexpr std::size_t spare_stack_bytes = 8 << 20;

std::span<std::byte> stack_of_this_thread() {
  // For the main thread, pthread_getattr_np() would read all of /proc/self/maps. The program's name
  // lies near the top of that stack, which is close enough.
  rlimit limit{};
  if (syscall(SYS_gettid) == getpid() && getrlimit(RLIMIT_STACK, &limit) == 0) {
    const std::size_t bytes = std::min<rlim_t>(limit.rlim_cur, spare_stack_bytes);
    return {reinterpret_cast<std::byte*>(getauxval(AT_EXECFN) - bytes), bytes};
  }
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  return {static_cast<std::byte*>(lowest), bytes};
}

bool stack_has_room() {
  thread_local const std::span<std::byte> stack = stack_of_this_thread();
  const std::uintptr_t room = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                              reinterpret_cast<std::uintptr_t>(stack.data());
  return room >= enough_stack_bytes && room < stack.size();
}

/// A step that runs on another stack, with the contexts that lead there and back.
struct Detour {
  const std::function<void()>* step;
  std::exception_ptr failure{};
  ucontext_t there{};
  ucontext_t back{};
};

/// makecontext() cannot pass a pointer.
thread_local Detour* starting_detour = nullptr;

/// The first function on the new stack. An exception cannot leave that stack, so it is stored.
void take_detour() {
  Detour& detour = *starting_detour;
  try {
    (*detour.step)();
  } catch (...) {
    detour.failure = std::current_exception();
  }
}

}  // namespace

void with_deep_stack(const std::function<void()>& step) {
  if (stack_has_room()) return step();
  using Stack = std::array<std::byte, spare_stack_bytes>;
  const std::unique_ptr<Stack> stack(new (std::nothrow) Stack);
  // With no memory for a stack, the step will only find out that it has none either, which needs
  // little room.
  if (!stack) return step();
  const std::unique_ptr<Detour> detour(new Detour{&step});
  getcontext(&detour->there);
  detour->there.uc_stack = {.ss_sp = stack->data(), .ss_flags = 0, .ss_size = stack->size()};
  detour->there.uc_link = &detour->back;
  makecontext(&detour->there, take_detour, 0);
  starting_detour = detour.get();
  swapcontext(&detour->back, &detour->there);
  if (detour->failure) std::rethrow_exception(detour->failure);
}

}  // namespace barrier_bench::internal
