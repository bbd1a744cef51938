#include "datasets/formats/opus_series.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>

#include "datasets/formats/samples.hpp"

namespace centerburst::formats::opus {
namespace {

constexpr Index series_header_bytes = 24;

/// Where a member's record has what.
namespace record {
constexpr Index good_forward_scans = 16;
constexpr Index good_backward_scans = 20;
constexpr Index scale = 104;
constexpr Index end_seconds = 144;
constexpr Index bytes = 152;
}  // namespace record

/// Delivers each member's numbers times its scale.
class SeriesCube final : public CubeReader {
 public:
  /// The last two axes of `layout` are those of a member.
  SeriesCube(RawLayout layout, Index pitch, std::vector<double> scales)
      : layout_(std::move(layout)),
        pitch_(pitch),
        scales_(std::move(scales)),
        is_scaled_(std::ranges::any_of(scales_, [](double scale) { return scale != 1; })),
        file_(layout_.data_files.front(), O_RDONLY, ErrorKind::input),
        info_{layout_.dataset,
              layout_.shape,
              is_scaled_ ? SampleFormat{SampleType::float64} : layout_.format,
              Shape(layout_.shape.size(), 1),
              false,
              layout_.data_files} {}

  [[nodiscard]] const CubeInfo& info() const override { return info_; }
  [[nodiscard]] Axis describe_axis(Index axis) const override { return layout_.axes[axis]; }
  [[nodiscard]] std::vector<Attribute> attributes() const override { return layout_.attributes; }
  [[nodiscard]] Measurement measurement() const override { return layout_.measurement; }
  [[nodiscard]] Index scratch_bytes() const override {
    return is_scaled_ ? info_.shape.back() * layout_.format.bytes() : 0;
  }

  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override {
    const Index count = box.extent.back();
    const Index width = layout_.format.bytes();
    const Index points = volume(info_.shape) / std::ssize(scales_);
    const Box whole = Box::whole(info_.shape);
    Box rows = box;
    rows.extent.back() = 1;
    scratch.current.resize(scratch_bytes());
    for_each_point(rows, [&](const Shape& start) {
      const Index member = whole.offset_of(start) / points;
      const Index offset =
          layout_.offset + member * pitch_ + whole.offset_of(start) % points * width;
      std::byte* row = target + box.offset_of(start) * info_.format.bytes();
      file_.read(offset, is_scaled_ ? scratch.current.data() : row, count * width);
      if (!is_scaled_) return;
      visit_type(layout_.format.type, [&]<class Stored>(Stored /*type*/) {
        const auto* stored = reinterpret_cast<const Stored*>(scratch.current.data());
        std::transform(stored, stored + count, reinterpret_cast<double*>(row), [&](Stored number) {
          return static_cast<double>(number) * scales_[member];
        });
      });
    });
  }

 private:
  RawLayout layout_;
  Index pitch_;
  std::vector<double> scales_;
  bool is_scaled_;
  File file_;
  CubeInfo info_;
};

/// `letter` is X or Y.
Axis map_axis(const Parameters& parameters, char letter, Index length) {
  Axis axis{letter == 'X' ? "x" : "y", {}, {}};
  const double origin = parameters.number(fmt::format("AO{}", letter)).value_or(0);
  const double step = parameters.number(fmt::format("DD{}", letter)).value_or(0);
  if (step == 0) return axis;
  std::vector<double> positions(length);
  for (Index i = 0; i < length; ++i) positions[i] = origin + static_cast<double>(i) * step;
  axis.attributes = {{"units", "um"}};
  axis.coordinates = std::move(positions);
  return axis;
}

}  // namespace

Series::Series(const InputFile& file, const Block& block, const Parameters& parameters,
               Index points) {
  const std::string header = file.read(block.offset, series_header_bytes);
  const auto field = [&](Index number) -> Index {
    return number_at<std::int32_t>(header, 4 * number);
  };
  const Index planned = field(1);
  const Index start = field(2);
  const Index data_bytes = field(3);
  const Index record_bytes = field(4);
  if (planned < 1 || start < series_header_bytes || data_bytes < 4 * points ||
      record_bytes < record::bytes)
    file.reject_as_damaged("the header of its series does not fit its interferograms");
  if (block.bytes > file.size() - block.offset) {
    file.reject("is truncated: its series ends at byte {}, and the file at {}. Copy it again.",
                block.offset + block.bytes, file.size());
  }
  first_offset_ = block.offset + start;
  pitch_ = data_bytes + record_bytes;
  // A run that was stopped early leaves fewer.
  const Index count = std::min(planned, (block.bytes - start) / pitch_);
  if (count < 1) file.reject_as_damaged("its series has no whole interferogram");
  read_records(file, count, data_bytes, parameters.number("CSF").value_or(1));
  arrange(parameters, planned);
}

void Series::read_records(const InputFile& file, Index count, Index data_bytes,
                          double common_scale) {
  for (Index member = 0; member < count; ++member) {
    const std::string bytes =
        file.read(first_offset_ + member * pitch_ + data_bytes, record::bytes);
    const auto scale = number_at<double>(bytes, record::scale);
    scales_.push_back(std::isnormal(scale) ? scale : common_scale);
    end_seconds_.push_back(number_at<double>(bytes, record::end_seconds));
    const bool is_forward = number_at<std::int32_t>(bytes, record::good_forward_scans) > 0;
    const bool is_backward = number_at<std::int32_t>(bytes, record::good_backward_scans) > 0;
    if (!directions_ && (is_forward || is_backward))
      directions_ = !is_backward ? Directions::forward
                    : is_forward ? Directions::both
                                 : Directions::backward;
  }
}

void Series::arrange(const Parameters& parameters, Index planned) {
  const Index count = std::ssize(scales_);
  if (count < planned)
    doubts_.push_back(fmt::format("Its series has only {} of {} members.", count, planned));
  const double columns = parameters.number("NPX").value_or(0);
  const double rows = parameters.number("NPY").value_or(0);
  if (columns >= 1 && rows >= 1 && columns * rows > 1) {
    if (std::floor(columns) * std::floor(rows) == static_cast<double>(count)) {
      shape_ = {static_cast<Index>(rows), static_cast<Index>(columns)};
      axes_ = {map_axis(parameters, 'Y', shape_[0]), map_axis(parameters, 'X', shape_[1])};
      return;
    }
    doubts_.push_back(fmt::format(
        "Its {} members do not fill its map of {:g} by {:g}, and are read as a list without "
        "positions.",
        count, columns, rows));
  }
  shape_ = {count};
  const bool times_rise =
      std::ranges::all_of(end_seconds_, [](double time) { return std::isfinite(time); }) &&
      std::ranges::adjacent_find(end_seconds_, std::greater_equal()) == end_seconds_.end();
  axes_ = {times_rise ? Axis{"time", {{"units", "s"}}, end_seconds_} : Axis{"member", {}, {}}};
}

std::unique_ptr<CubeReader> Series::open(RawLayout member, const Encoding& curve,
                                         const CubeKeys& keys) && {
  RawLayout all = std::move(member);
  for (Index axis = 0; axis < std::ssize(shape_); ++axis)
    all.shape = with_axis(all.shape, axis, shape_[axis]);
  all.axes.insert(all.axes.begin(), axes_.begin(), axes_.end());
  all.offset = first_offset_;
  all.measurement.sweep_axis = std::ssize(shape_);
  all.measurement.opd_axis = std::ssize(shape_) + 1;
  std::ranges::copy(doubts_, std::back_inserter(all.measurement.doubts));
  check_shape(all.shape, all.data_files.front().string(), keys.path);
  return decode_cube(std::make_unique<SeriesCube>(std::move(all), pitch_, std::move(scales_)),
                     curve);
}

}  // namespace centerburst::formats::opus
