#include "runtime/execute/word_layout.hpp"

#include <cstring>
#include <new>

namespace barrier_bench::internal {

Spacing Spacing::of(const Parameters& parameters, const Locality& locality) {
  const auto given = parameters.find("padding");
  const int* const bytes = given == parameters.end() ? nullptr : std::get_if<int>(&given->second);
  return {bytes == nullptr ? default_padding(locality) : *bytes, cache_line_bytes(locality)};
}

WordLayout::WordLayout(const SharedWords& words, Spacing spacing) : words_(words) {
  const bool in_one_zone = spacing.shares_lines();
  std::size_t bytes = 0;
  for (int owner = 0; owner < std::ssize(words.per_rank); ++owner) {
    blocks_.push_back(
        {in_one_zone ? 0 : owner, in_one_zone ? bytes : 0, words.offsets(owner, spacing.padding)});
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
