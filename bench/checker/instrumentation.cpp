// For the model checker, a plug-in is compiled as for ThreadSanitizer, so that it calls a function
// for each access to memory and each fence. Those functions are here, in place of the sanitizer's.
#include "checker/instrumentation.hpp"

#include <dlfcn.h>
#include <sys/syscall.h>

#include <array>
#include <cstdarg>
#include <cstdint>
#include <cstring>
#include <utility>

#include "checker/interleavings.hpp"

namespace barrier_bench::model {
namespace {

std::span<const std::byte> watched;
void (*give_up_with)(const char*) = nullptr;

/// Notes a plain load or store. The model cannot follow one that goes to the barrier's words.
void touch(const volatile void* place) {
  const auto offset =
      reinterpret_cast<std::uintptr_t>(place) - reinterpret_cast<std::uintptr_t>(watched.data());
  if (offset < watched.size()) give_up_with("it reaches its words other than through Word");
}

/// Does an atomic update plainly. That is right outside the words, where memory is one rank's own,
/// and all ranks run on one thread.
template <class Value, class Change>
Value update(Value* place, Change change) {
  touch(place);
  return std::exchange(*place, static_cast<Value>(change(*place)));
}

}  // namespace

void watch_for_bypasses(std::span<const std::byte> words, void (*give_up)(const char*)) {
  watched = words;
  give_up_with = give_up;
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses,readability-named-parameter)
#define ACCESSES_OF(bytes)                                         \
  void __tsan_read##bytes(void* place) { touch(place); }           \
  void __tsan_write##bytes(void* place) { touch(place); }          \
  void __tsan_unaligned_read##bytes(void* place) { touch(place); } \
  void __tsan_unaligned_write##bytes(void* place) { touch(place); }

#define UPDATE_OF(bits, name, result)                                                \
  std::uint##bits##_t __tsan_atomic##bits##_##name(std::uint##bits##_t* place,       \
                                                   std::uint##bits##_t value, int) { \
    return update(place, [&]([[maybe_unused]] auto old) { return result; });         \
  }

#define ATOMICS_OF(bits)                                                                        \
  UPDATE_OF(bits, store, value)                                                                 \
  UPDATE_OF(bits, exchange, value)                                                              \
  UPDATE_OF(bits, fetch_add, old + value)                                                       \
  UPDATE_OF(bits, fetch_sub, old - value)                                                       \
  UPDATE_OF(bits, fetch_and, old& value)                                                        \
  UPDATE_OF(bits, fetch_or, old | value)                                                        \
  UPDATE_OF(bits, fetch_xor, old ^ value)                                                       \
  std::uint##bits##_t __tsan_atomic##bits##_load(std::uint##bits##_t* place, int) {             \
    touch(place);                                                                               \
    return *place;                                                                              \
  }                                                                                             \
  std::uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(                               \
      std::uint##bits##_t* place, std::uint##bits##_t expected, std::uint##bits##_t value, int, \
      int) {                                                                                    \
    return update(place, [&](auto old) { return old == expected ? value : old; });              \
  }                                                                                             \
  SWAP_OF(bits, strong)                                                                         \
  SWAP_OF(bits, weak)

#define SWAP_OF(bits, kind)                                                                     \
  int __tsan_atomic##bits##_compare_exchange_##kind(std::uint##bits##_t* place,                 \
                                                    std::uint##bits##_t* expected,              \
                                                    std::uint##bits##_t value, int, int) {      \
    const auto old = __tsan_atomic##bits##_compare_exchange_val(place, *expected, value, 0, 0); \
    return static_cast<int>(std::exchange(*expected, old) == old);                              \
  }

extern "C" {

ACCESSES_OF(1)
ACCESSES_OF(2)
ACCESSES_OF(4)
ACCESSES_OF(8)
ACCESSES_OF(16)
ATOMICS_OF(8)
ATOMICS_OF(16)
ATOMICS_OF(32)
ATOMICS_OF(64)

void __tsan_init() {}
void __tsan_func_entry(void*) {}
void __tsan_func_exit() {}
void __tsan_vptr_read(void*) {}
void __tsan_vptr_update(void*, void*) {}
void __tsan_atomic_signal_fence(int) {}
void __tsan_atomic_thread_fence(int order) { fence(static_cast<std::memory_order>(order)); }
void __tsan_read_range(void* place, std::size_t) { touch(place); }
void __tsan_write_range(void* place, std::size_t) { touch(place); }

void* __tsan_memset(void* place, int value, std::size_t bytes) {
  touch(place);
  return std::memset(place, value, bytes);
}
void* __tsan_memmove(void* to, const void* from, std::size_t bytes) {
  touch(to);
  touch(from);
  return std::memmove(to, from, bytes);
}
void* __tsan_memcpy(void* to, const void* from, std::size_t bytes) {
  return __tsan_memmove(to, from, bytes);
}

/// Replaces the C library's syscall(), through which any futex must go.
long syscall(long number, ...) noexcept {
  if (number == SYS_futex && give_up_with != nullptr) give_up_with("it has a futex of its own");
  std::array<long, 6> words{};
  std::va_list rest;
  va_start(rest, number);
  for (long& word : words) word = va_arg(rest, long);
  va_end(rest);
  const auto next = reinterpret_cast<long (*)(long, ...)>(dlsym(RTLD_NEXT, "syscall"));
  return next(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses,readability-named-parameter)

}  // namespace barrier_bench::model
