#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/json.hpp"
#include "datasets/opened_input.hpp"

namespace centerburst {

/// What a page must know of a cube of results, whether a plan makes it or a file holds it.
struct ResultFacts {
  /// With the length 1 for sweeps that are averaged.
  Shape pixels;
  std::vector<Axis> axes;
  std::optional<Index> sweep_axis;
  bool is_averaged;

  /// Value i of a pixel's `length` lies at start + i step.
  std::string axis_name;
  std::string axis_unit;
  double start;
  double step;
  Index length;

  bool is_complex;
  std::string quantity;
  /// Empty for a pure number.
  std::string units;
  /// Of the spectra, the flags, the ZPDs, the noise and the uncertainty.
  ByPart<bool> has;

  /// The input's motion has been measured.
  static ResultFacts of(const OpenedInput& input);

  /// The floats of one pixel in the spectra, the noise or the uncertainty.
  [[nodiscard]] Index floats(Part part) const {
    return part == Part::spectra && is_complex ? 2 * length : length;
  }
  /// The last two axes beside the sweeps', or as many as there are.
  [[nodiscard]] std::vector<Index> image_axes() const;
  /// The pixel axes, with the coordinates of every `every`-th pixel.
  [[nodiscard]] Json describe_axes(const Shape& every) const;
};

/// A list of {bit, name}.
Json describe_flags();

/// Text from the user's files, cut to a length that keeps a page small.
std::string clipped(std::string_view text, std::size_t most_bytes);

}  // namespace centerburst
