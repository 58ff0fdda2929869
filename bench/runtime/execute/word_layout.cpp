#include "runtime/execute/word_layout.hpp"

#include <cstring>
#include <new>

namespace barrier_bench::internal {

WordLayout::WordLayout(const SharedWords& words, int padding) : words_(words) {
  const bool in_one_zone = padding < cache_line_bytes;
  std::size_t bytes = 0;
  for (int owner = 0; owner < std::ssize(words.per_rank); ++owner) {
    blocks_.push_back(
        {in_one_zone ? 0 : owner, in_one_zone ? bytes : 0, words.offsets(owner, padding)});
    bytes += blocks_.back().offsets.back();
  }
}

std::size_t WordLayout::zone_bytes(int rank) const {
  std::size_t total = 0;
  for (const Block& block : blocks_) total += block.zone == rank ? block.offsets.back() : 0;
  return total;
}

void WordLayout::initialize(const std::vector<std::byte*>& zones, int owner, std::uint32_t value,
                            std::ptrdiff_t sleepers_offset) const {
  if (blocks_.empty()) return;
  const auto& [zone, start, offsets] = blocks_[owner];
  for (std::size_t index = 0; index + 1 < offsets.size(); ++index) {
    std::byte* const place = zones[zone] + start + offsets[index];
    std::memset(place, 0, offsets[index + 1] - offsets[index]);
    new (place) Word(value);
    if (sleepers_offset != 0) new (place + sleepers_offset) Word(0);
  }
}

Word& WordLayout::word(const std::vector<std::byte*>& zones, int owner, int index) const {
  words_.require(owner, index);
  const auto& [zone, start, offsets] = blocks_[owner];
  return *reinterpret_cast<Word*>(zones[zone] + start + offsets[index]);
}

}  // namespace barrier_bench::internal
