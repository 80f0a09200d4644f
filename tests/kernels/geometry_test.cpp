#include <gmock/gmock.h>

#include <random>

#include "kernels/stencil.hpp"
#include "tests/refusal.hpp"

namespace shakedown::qcd {
namespace {

using testing::HasSubstr;

TEST(Extents, AreReadAsPeopleTypeThem) {
  for (const char* text : {"8x16x24x32", "8X16X24X32", "8.16.24.32"})
    EXPECT_EQ(parse_extents(text, "lattice"), (Extents{8, 16, 24, 32}));
  for (const char* text :
       {"", "16", "8x8x8", "8x8x8x8x8", "8x8x8x", "8x8x0x8", "8x-8x8x8", "8x8x8x99999999999", "8x8x8x8a"})
    EXPECT_THAT(refusal([&] { parse_extents(text, "lattice"); }), HasSubstr("must be four numbers")) << text;
}

TEST(Extents, MustBeEven) {
  EXPECT_THAT(refusal([] { check_lattice({8, 8, 7, 8}); }), HasSubstr("the z extent, 7, is odd"));
}

TEST(Grids, HaveTheLeastSurface) {
  EXPECT_EQ(choose_grid({16, 16, 16, 16}, 2), (Extents{1, 1, 1, 2}));
  EXPECT_EQ(choose_grid({64, 8, 8, 8}, 4), (Extents{4, 1, 1, 1}));
  EXPECT_EQ(choose_grid({8, 12, 8, 8}, 3), (Extents{1, 3, 1, 1}));
  EXPECT_EQ(choose_grid({4, 4, 4, 4}, 16), (Extents{2, 2, 2, 2}));
}

TEST(Grids, MustLeaveEvenBoxes) {
  EXPECT_THAT(refusal([] { choose_grid({6, 6, 6, 6}, 2); }), HasSubstr("cannot be cut into 2"));
  EXPECT_THAT(refusal([] { return Decomposition({8, 8, 6, 8}, {1, 1, 2, 1}); }), HasSubstr("z extent"));
}

TEST(Tiling, KeepsTheSitesOfEachCoreAndCanAlwaysBeCut) {
  const Extents box{16, 16, 16, 8};
  for (int copies = 1; copies <= 256; ++copies) {
    EXPECT_EQ(volume(tiled_with(box, copies)), volume(box) * copies);
    EXPECT_TRUE(best_grid(tiled_with(box, copies), copies)) << copies;
  }
  EXPECT_EQ(tiled_with(box, 32), (Extents{32, 32, 32, 32}));
}

TEST(Lanes, HoldEverySiteOnceAndKeepNeighboursTogether) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int trial = 0; trial < 60; ++trial) {
    Extents lattice{};
    for (int& extent : lattice) extent = 2 + 2 * static_cast<int>(random() % 6);
    const Decomposition whole(lattice);
    const Stencil stencil({}, whole, choose_site_lanes(whole, 16), {.tile = {4, 3, 4, 64}});
    ASSERT_GE(stencil.lanes(), 8) << format_extents(lattice);
    ASSERT_EQ(2 * stencil.blocks() * stencil.lanes(), volume(lattice));
    for (std::int64_t site = 0; site < volume(lattice); site += 7) {
      const Coordinate x = coordinate_of(site, lattice);
      const Stencil::Place place = stencil.place_of(x);
      ASSERT_EQ(stencil.site_at(parity_of(x), place.block, place.lane), x);
      const int hop = static_cast<int>(site % 8);
      const Neighbour next = stencil.half(parity_of(x)).neighbours[8 * place.block + hop];
      const int lane = stencil.shifted_lane(stencil.crossings()[next.crossing].shift, place.lane);
      ASSERT_EQ(stencil.site_at(other(parity_of(x)), next.block, lane), moved(x, hop_number(hop), lattice));
    }
  }
}

TEST(Lanes, AreFullForTheUsualShapes) {
  for (const int ls : {8, 12, 16, 24})
    for (const int extent : {4, 6, 14, 24})
      EXPECT_EQ(choose_lane_layout({.op = Operator::dwf, .ls = ls}, Decomposition({extent, extent, extent, extent}), 16)
                    .filled(),
                1);
  EXPECT_EQ(choose_site_lanes(Decomposition({14, 14, 14, 14}), 16).shifts.size(), 14U);
}

TEST(Halos, AreOneDeepOrThreeDeepAndNoMore) {
  const Decomposition half({8, 8, 8, 32}, {1, 1, 1, 2});
  for (const auto& [op, depth] : {std::pair{Operator::wilson, 1U}, {Operator::asqtad, 3U}}) {
    const Stencil stencil({.op = op}, half, choose_site_lanes(half, 16), {.tile = {8, 8, 8, 8}});
    EXPECT_EQ(stencil.half(kOdd).ghost_sites, 2 * depth * 8 * 8 * 8 / 2);
    EXPECT_EQ(stencil.half(kOdd).interior * 16, stencil.blocks() * (16 - 2 * depth));
  }
}

}  // namespace
}  // namespace shakedown::qcd
