#pragma once

// What the page asks about a cube. Each reads its own keys of the request, and sends its answer as
// the message `result`.

#include "tools/view/shown_cube.hpp"

namespace centerburst::view {

/// The cube's facts, the spectra of the picked pixels, and the trace of one of them.
void answer_pixels(const ShownCube& cube, const ConfigNode& request, Reply& reply);

/// One number for each shown pixel. A slow image also comes as `draft`, in which rows that are
/// still to come are infinite.
void answer_image(ShownCube& cube, const ConfigNode& request, Reply& reply);

/// The mean spectrum of the usable pixels in a box.
void answer_region(ShownCube& cube, const ConfigNode& request, Reply& reply);

/// For the keys `start` and `extent`: a box that is not empty, cut to those pixels.
std::vector<OptionSpec> box_options();
Box read_box(const Options& request, const Shape& pixels);
/// A list with a number for each of `pixels`, of which there may be none.
Shape read_position(const Options& request, std::string_view key, const Shape& pixels);

}  // namespace centerburst::view
