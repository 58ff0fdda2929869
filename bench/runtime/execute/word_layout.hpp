// Where in shared memory each rank's words lie.
#pragma once

#include <cstddef>

#include "barrier_bench/team.hpp"
#include "runtime/machine/locality.hpp"
#include "runtime/schedule/wiring.hpp"

namespace barrier_bench::internal {

/// The bytes from word to word, and the length of a cache line.
struct Spacing {
  /// `parameters` are resolved for `locality`.
  static Spacing of(const Parameters& parameters, const Locality& locality);

  [[nodiscard]] bool shares_lines() const { return padding < line_bytes; }

  int padding;
  int line_bytes;
};

/// Words lie `padding` bytes apart in their owner's zone. With less padding than a cache line the
/// point is to share lines, so all ranks' words then follow each other in rank 0's zone.
class WordLayout {
 public:
  WordLayout(const SharedWords& words, Spacing spacing);

  [[nodiscard]] std::size_t zone_bytes(int rank) const;
  /// Creates the words of `owner`, with zeros between them. With a `sleepers_offset`, it also
  /// creates each word's count of sleepers.
  void initialize(const std::vector<std::byte*>& zones, int owner, std::uint32_t value,
                  std::ptrdiff_t sleepers_offset) const;
  [[nodiscard]] Word& word(const std::vector<std::byte*>& zones, int owner, int index) const;

 private:
  /// Where one rank's words lie.
  struct Block {
    int zone;
    std::size_t offset;
    /// Where each word begins in the block, and then where the block ends.
    std::vector<std::size_t> offsets;
  };

  SharedWords words_;
  std::vector<Block> blocks_;
};

}  // namespace barrier_bench::internal
