#include "datasets/mapped_file.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "datasets/formats/transpose.hpp"
#include "datasets/raw_array.hpp"

namespace centerburst {
namespace {

class MappedFrames : public testing::Test {
 protected:
  static constexpr Index header_bytes = 100;
  static constexpr Index width = size_of<std::int32_t>;

  void SetUp() override {
    std::vector<std::int32_t> values(volume(all.extent));
    std::iota(values.begin(), values.end(), 0);
    file.write(header_bytes, values.data(), std::ssize(values) * width);
    mapping = MappedFile::if_cached(file, header_bytes, std::ssize(values) * width);
    if (!mapping) GTEST_SKIP() << "the address space is limited";
  }

  void expect_to_read(const Box& box, Index allowance_bytes) const {
    std::vector<std::int32_t> values(volume(box.extent));
    read_box(RawArray(file, header_bytes, all, width), mapping.get(),
             {.current = {}, .next = {}, .mapped_bytes = allowance_bytes}, box,
             reinterpret_cast<std::byte*>(values.data()));
    for (Index i = 0; i < std::ssize(values); ++i)
      ASSERT_EQ(values[i], all.offset_of(box.point_at(i)));
  }

  const Box all = Box::whole({1500, 5, 70});
  const File file = File::scratch_in_memory();
  std::unique_ptr<MappedFile> mapping;
};

TEST_F(MappedFrames, AreReadWithinAnyAllowance) {
  for (const Index allowance_bytes : {Index{1}, 256 * kibibyte, 8 * mebibyte}) {
    expect_to_read({{0, 1, 3}, {1500, 3, 4}}, allowance_bytes);
    expect_to_read({{1200, 0, 0}, {300, 5, 70}}, allowance_bytes);
  }
}

TEST_F(MappedFrames, ThatAreCutShortGiveAnError) {
  const Box last_pixels{{0, 4, 0}, {1500, 1, 70}};
  expect_to_read(last_pixels, mebibyte);
  // Only the later cuts reach beyond the last page, and raise a signal.
  for (const Index cut_bytes : {width, 100 * kibibyte, mebibyte}) {
    file.resize(file.size() - cut_bytes);
    try {
      expect_to_read(last_pixels, mebibyte);
      ADD_FAILURE() << "a cut of " << cut_bytes << " bytes went unnoticed";
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find("is truncated"), std::string::npos) << error.what();
    }
  }
}

TEST(Transpose, ServesEveryWidthAndRaggedEdges) {
  constexpr Index rows = 147;
  constexpr Index columns = 37;
  constexpr Index from_stride = 40;
  constexpr Index to_stride = 150;
  for (const Index width : {1, 2, 4, 8, 16}) {
    std::vector<std::byte> from(rows * from_stride * width);
    for (Index i = 0; i < std::ssize(from); ++i) from[i] = static_cast<std::byte>(i % 251);
    std::vector<std::byte> expected(columns * to_stride * width);
    std::vector<std::byte> found = expected;
    for_each_point(Box::whole({rows, columns}), [&](const Shape& at) {
      std::copy_n(&from[(at[0] * from_stride + at[1]) * width], width,
                  &expected[(at[1] * to_stride + at[0]) * width]);
    });
    formats::transpose({from.data(), from_stride}, {found.data(), to_stride}, rows, columns, width);
    EXPECT_TRUE(found == expected) << width << " bytes";
  }
}

}  // namespace
}  // namespace centerburst
