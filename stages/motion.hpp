#pragma once

// What the stages that follow a moving scene share.

#include <functional>

#include "stages/reference_pixel.hpp"

namespace centerburst {

/// The values of a table of offsets with one of these shapes, in which axes of length 1 do not
/// count.
std::vector<double> read_offsets(const Options& source, const std::vector<Shape>& shapes,
                                 std::string_view expected, StageContext& context);

/// A sample, as the earlier stages leave it, with the flags of the readings that it is made from.
struct Reading {
  Eigen::Array<double, 1, Eigen::Dynamic, Eigen::RowMajor, 1, 2> value;
  std::uint32_t flags = 0;
};

Reading read_one(const Upstream& upstream, const Shape& position, Index sample);

/// Linear between `index` and the next, which is not read without a share.
Reading interpolate_readings(Index index, double share, const std::function<Reading(Index)>& at);

/// The same at a position on a detector of `length` pixels, of which each reaches half a pixel to
/// either side. Off the detector it is not finite.
Reading interpolate_on_detector(double position, Index length,
                                const std::function<Reading(Index)>& at);

/// The pixel at `position` with these samples.
ReferencePixel pixel_from_readings(const Upstream& upstream, const Shape& position, Index samples,
                                   Index parts, const std::function<Reading(Index)>& sample);

}  // namespace centerburst
