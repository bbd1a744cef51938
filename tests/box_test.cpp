#include "core/box.hpp"

#include <gtest/gtest.h>

#include "core/random.hpp"

namespace centerburst {
namespace {

Index roll(std::uint64_t seed, std::uint64_t counter, Index sides) {
  return static_cast<Index>(random_bits(random_bits(seed, 0), counter) % sides);
}

TEST(Boxes, CellsOfAnyGridCoverEachElementOnceAndRunsLeadToIt) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Shape shape;
    Shape granule;
    for (Index axis = 0; axis < roll(seed, 0, 5); ++axis) {
      shape.push_back(1 + roll(seed, 10 + axis, 7));
      granule.push_back(1 + roll(seed, 20 + axis, shape.back()));
    }
    const Index target = 1 + roll(seed, 1, 100);
    const Grid grid(shape, grow_cell(shape, granule, target));
    EXPECT_LE(volume(grid.cell()), std::max(target, volume(granule)));

    std::vector<int> visits(volume(shape));
    for (Index number = 0; number < grid.size(); ++number) {
      const Box cell = grid[number];
      for (std::size_t axis = 0; axis < shape.size(); ++axis)
        EXPECT_EQ(cell.start[axis] % granule[axis], 0);
      for_each_run(Box::whole(shape), cell, [&](const ContiguousRun& run) {
        for (Index i = 0; i < run.length; ++i) {
          ++visits[run.source + i];
          EXPECT_EQ(cell.offset_of(unravel(run.source + i, shape)), run.target + i);
        }
      });
    }
    EXPECT_EQ(visits, std::vector(visits.size(), 1)) << "seed " << seed;
  }
}

TEST(Boxes, WholeRowsMakeOneRun) {
  std::vector<Index> lengths;
  for_each_run(Box::whole({9, 4, 5}), {{2, 0, 0}, {3, 4, 5}},
               [&](const ContiguousRun& run) { lengths.push_back(run.length); });
  EXPECT_EQ(lengths, std::vector<Index>{60});
}

TEST(Boxes, AGridNamesTheCellsThatABoxTouches) {
  std::vector<Index> touched;
  Grid({10, 10}, {4, 4}).for_each_touched({{3, 4}, {2, 6}}, [&](Index cell) {
    touched.push_back(cell);
  });
  EXPECT_EQ(touched, (std::vector<Index>{1, 2, 4, 5}));
}

}  // namespace
}  // namespace centerburst
