// Whatever its bytes, a file is either read or refused as bad input.

#include <gtest/gtest.h>

#include <map>

#include "core/random.hpp"
#include "datasets/formats/text.hpp"
#include "tests/formats/specimens.hpp"

namespace centerburst::specimens {
namespace {

class Parser : public testing::TestWithParam<std::string_view> {
 protected:
  Bench bench{GetParam()};
  std::string whole = specimen(GetParam());
};

/// Where a sample of the specimen's cube lies in its file.
Index stored_position(std::string_view parser, const Shape& at) {
  if (parser == "omnic") return at[0];
  if (parser == "opus_series") return 24 * at[1] + 12 * at[2] + at[3];
  if (parser == "opus") return 12 * at[0] + at[1];
  if (parser == "npy") return at[0] + 2 * at[1] + 6 * at[2];
  if (parser == "envi") return 12 * at[0] + 3 * at[2] + at[1];
  return 4 * at[2] + 2 * (at[0] % 2) + at[1];
}

TEST_P(Parser, ReadsAnyBoxOfItsSpecimen) {
  const std::map<std::string_view, Shape> shapes{{"agilent", {2, 2, 6}},
                                                 {"mosaic", {4, 2, 6}},
                                                 {"envi", {2, 3, 4}},
                                                 {"npy", {2, 3, 4}},
                                                 {"omnic", {24}},
                                                 {"opus", {2, 12}},
                                                 {"opus_series", {1, 2, 2, 12}}};
  const auto cube = bench.open(whole);
  const Shape shape = cube->info().shape;
  ASSERT_EQ(shape, shapes.at(GetParam()));
  ReadScratch scratch;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Box box;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      box.start.push_back(static_cast<Index>(random_bits(seed, 2 * axis) % shape[axis]));
      const Index room = shape[axis] - box.start.back();
      box.extent.push_back(1 + static_cast<Index>(random_bits(seed, 2 * axis + 1) % room));
    }
    std::vector<float> samples(volume(box.extent));
    cube->read(box, reinterpret_cast<std::byte*>(samples.data()), scratch);
    for_each_point(box, [&](const Shape& point) {
      EXPECT_EQ(samples[box.offset_of(point)], stored_position(GetParam(), point));
    });
  }
}

TEST_P(Parser, RefusesItsSpecimenCutShort) {
  // What follows ENVI's interleave is optional, and Agilent's last bytes are not the document's.
  const std::size_t needed = GetParam() == "envi"  ? whole.find("byte order") - 1
                             : whole.size() > 4096 ? whole.size() - 32
                                                   : whole.size();
  for (std::size_t size = 0; size < needed; size += 1 + needed / 200)
    EXPECT_FALSE(bench.exercise(whole.substr(0, size))) << size << " bytes";
}

TEST_P(Parser, ReadsOrRefusesItsSpecimenDamaged) {
  constexpr std::string_view extremes("\x00\x01\x7f\x80\xff-9{", 8);
  constexpr Index trials = 600;
  Index read = 0;
  for (std::uint64_t seed = 0; seed < trials; ++seed) {
    std::string damaged = whole;
    for (std::uint64_t change = 0; change <= seed % 4; ++change) {
      const std::uint64_t bits = random_bits(seed, change);
      // Agilent's specimen is padding from here on.
      const std::size_t place = (bits >> 16) % std::min<std::size_t>(whole.size(), 2200);
      damaged[place] = (bits & 256) != 0 ? extremes[bits % 8] : static_cast<char>(bits);
    }
    ASSERT_NO_THROW(read += bench.exercise(damaged) ? 1 : 0) << "seed " << seed;
  }
  EXPECT_GT(read, 0);
  EXPECT_LT(read, trials);
}

INSTANTIATE_TEST_SUITE_P(Formats, Parser, testing::ValuesIn(parsers),
                         [](const auto& test) { return std::string(test.param); });

TEST(TextFromFiles, BecomesUtf8) {
  EXPECT_EQ(formats::to_utf8("78\xb0K"), "78°K");
  EXPECT_EQ(formats::to_utf8("78°K"), "78°K");
  EXPECT_EQ(formats::to_utf8("\xed\xa0\x80"), "\u00ed\u00a0\u0080");
}

}  // namespace
}  // namespace centerburst::specimens
