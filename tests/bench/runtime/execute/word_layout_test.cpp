#include <array>

#include "runtime/execute/word_layout.hpp"
#include "support.hpp"

namespace barrier_bench::internal {
namespace {

class Layout : public testing::Test {
 protected:
  [[nodiscard]] std::ptrdiff_t offset(const WordLayout& layout, int owner, int index) const {
    return reinterpret_cast<std::byte*>(&layout.word(zones_, owner, index)) - zones_[0];
  }

 private:
  alignas(128) std::array<std::byte, 2048> memory_{};
  std::vector<std::byte*> zones_{memory_.data(), memory_.data() + 1024};
};

TEST_F(Layout, PaddedWordsLieInTheirOwnersZone) {
  const WordLayout layout({{2, 3}}, {128, 64});
  EXPECT_EQ(std::pair(layout.zone_bytes(0), layout.zone_bytes(1)), std::pair(256UL, 384UL));
  EXPECT_EQ(offset(layout, 0, 1), 128);
  EXPECT_EQ(offset(layout, 1, 2), 1024 + 256);
}

TEST_F(Layout, PackedWordsOfAllRanksShareALine) {
  const WordLayout layout({{2, 3}}, {4, 64});
  EXPECT_EQ(std::pair(layout.zone_bytes(0), layout.zone_bytes(1)), std::pair(20UL, 0UL));
  EXPECT_EQ(offset(layout, 1, 2), 16);
}

TEST_F(Layout, PaddingThatIsLessThanALongLinePacksAllRanksToo) {
  EXPECT_EQ(offset(WordLayout({{2, 3}}, {128, 256}), 1, 0), 256);
}

TEST_F(Layout, AGroupOfWordsIsPaddedAsOne) {
  const WordLayout layout({{0, 4}, {{}, {false, true, true, false}}}, {128, 64});
  EXPECT_EQ(layout.zone_bytes(1), 256);
  EXPECT_EQ(std::pair(offset(layout, 1, 2), offset(layout, 1, 3)),
            std::pair(1024L + 8, 1024L + 128));
}

TEST_F(Layout, RefusesAWordThatWasNotAskedFor) {
  EXPECT_TRUE(
      refuses([&] { return offset(WordLayout({{2, 3}}, {4, 64}), 0, 2); }, "word 2 of rank 0"));
}

}  // namespace
}  // namespace barrier_bench::internal
