#include "stages/motion.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace centerburst {

std::vector<double> read_offsets(const Options& source, const std::vector<Shape>& shapes,
                                 std::string_view expected, StageContext& context) {
  const ArrayInfo array = context.describe(source);
  const auto refuse = [&](std::string_view problem) {
    fail(ErrorKind::input, "{}: {}, {} ({}), {}.", source.place(), source.name(), array.title,
         to_string(array.shape), problem);
  };
  if (array.format.is_complex || std::ranges::count(shapes, squeezed(array.shape), squeezed) == 0)
    refuse(fmt::format("must be real, and {}: {}", to_string(shapes.front()), expected));
  std::vector<double> values = context.values(source);
  const auto bad = std::ranges::find_if(values, [](double x) { return !(std::abs(x) < 0x1p40); });
  if (bad != values.end()) {
    refuse(
        fmt::format("has {} as its value number {}. Fill the gap, for instance from its neighbours",
                    *bad, bad - values.begin()));
  }
  return values;
}

Reading read_one(const Upstream& upstream, const Shape& position, Index sample) {
  const ReferencePixel one = upstream.reading(position, sample);
  return {one.x, one.flags};
}

Reading interpolate_readings(Index index, double share, const std::function<Reading(Index)>& at) {
  Reading first = at(index);
  if (share == 0) return first;
  const Reading second = at(index + 1);
  first.flags |= second.flags;
  if ((first.flags & flag::not_finite) == 0) first.value += share * (second.value - first.value);
  return first;
}

Reading interpolate_on_detector(double position, Index length,
                                const std::function<Reading(Index)>& at) {
  const auto last = static_cast<double>(length - 1);
  if (position < -0.5 || position > last + 0.5) return {{}, flag::not_finite};
  const double inside = std::clamp(position, 0.0, last);
  return interpolate_readings(static_cast<Index>(inside), inside - std::floor(inside), at);
}

ReferencePixel pixel_from_readings(const Upstream& upstream, const Shape& position, Index samples,
                                   Index parts, const std::function<Reading(Index)>& sample) {
  ReferencePixel pixel{upstream.context, position, Values(samples, parts)};
  for (Index i = 0; i < samples && pixel.is_usable(); ++i) {
    const Reading reading = sample(i);
    pixel.flags |= reading.flags;
    if (pixel.is_usable()) pixel.x.row(i) = reading.value;
  }
  if (!pixel.is_usable()) {
    pixel.flags = flag::not_finite;
  } else if (((pixel.x.rowwise() - pixel.x.row(0)).abs() <=
              op::Load::rounding_share * pixel.x.abs().maxCoeff())
                 .all()) {
    pixel.flags |= flag::constant;
  }
  if (!pixel.is_usable()) pixel.x.setZero();
  return pixel;
}

}  // namespace centerburst
