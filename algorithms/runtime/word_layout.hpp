// Where in shared memory each rank's words lie.
#pragma once

#include "runtime/blueprint.hpp"

namespace barrier_bench {

/// Words lie `padding` bytes apart in their owner's zone. With less padding than a cache line the
/// point is to share lines, so all ranks' words then follow each other in rank 0's zone.
class WordLayout {
 public:
  WordLayout(std::vector<int> words_per_rank, int padding);

  [[nodiscard]] Footprint footprint() const;
  /// Creates the words of `owner`, with zeros between them.
  void initialize(const std::vector<std::byte*>& zones, int owner, std::uint32_t value) const;
  [[nodiscard]] Word& word(const std::vector<std::byte*>& zones, int owner, int index) const;

 private:
  struct Block {
    int words;
    int zone;
    std::size_t offset;
  };

  [[nodiscard]] std::size_t bytes(int words) const;
  [[nodiscard]] std::byte* address(const std::vector<std::byte*>& zones, int owner,
                                   int index) const;

  std::vector<Block> blocks_;
  std::size_t padding_;
};

/// For baselines, which bring their own structures: ask for words_spanning(bytes) words, and find
/// that many zeroed bytes at raw_memory().
int words_spanning(std::size_t bytes);
void* raw_memory(const Team& team, int owner);

}  // namespace barrier_bench
