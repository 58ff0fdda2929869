// Finds what is known of a communicator by its handle, with no lock and no store.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace barrier_bench::internal::drop_in {

/// A hash table that any thread may read while one writes. It is only a shortcut: where too many
/// handles fall into one cache line, the later ones are left out.
template <class Value>
class HandleTable {
 public:
  [[nodiscard]] Value* find(std::uintptr_t handle) const {
    for (const Slot& slot : lines_[line_of(handle)].slots) {
      if (slot.handle.load(std::memory_order_acquire) != handle) continue;
      Value* const value = slot.value.load(std::memory_order_acquire);
      // Another thread may have given the slot to another handle meanwhile.
      return slot.handle.load(std::memory_order_relaxed) == handle ? value : nullptr;
    }
    return nullptr;
  }

  void insert(std::uintptr_t handle, Value* value) {
    erase(handle);
    for (Slot& slot : lines_[line_of(handle)].slots) {
      if (slot.value != nullptr) continue;
      slot.value = value;
      slot.handle = handle;
      return;
    }
  }

  void erase(std::uintptr_t handle) {
    for (Slot& slot : lines_[line_of(handle)].slots) {
      if (slot.handle != handle) continue;
      slot.handle = 0;
      slot.value = nullptr;
    }
  }

 private:
  static constexpr unsigned line_bits = 11;

  struct Slot {
    std::atomic<std::uintptr_t> handle;
    std::atomic<Value*> value;
  };
  struct alignas(64) Line {
    std::array<Slot, 4> slots;
  };

  /// Fibonacci hashing, since handles are counts in one library and addresses in another.
  static std::size_t line_of(std::uint64_t handle) {
    return handle * 0x9e3779b97f4a7c15U >> (64 - line_bits);
  }

  std::array<Line, 1U << line_bits> lines_{};
};

}  // namespace barrier_bench::internal::drop_in
