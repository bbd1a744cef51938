#pragma once

#include <array>

#include "datasets/array_file.hpp"
#include "pipeline/sink.hpp"

namespace centerburst {

/// What an output holds, whatever its format.
struct OutputContents {
  /// The scene's offsets in each frame, and any rotation.
  struct Path {
    Index frames;
    /// Whether each of the input's sweeps has frames of its own.
    bool has_sweeps;
    std::vector<std::string> directions;
  };

  Shape pixel_shape;
  std::vector<Axis> pixel_axes;
  /// An axis that only the ZPD and the phase still have.
  std::optional<Index> averaged_axis;
  /// The last axis.
  Scale values;
  /// Whether that is a wavenumber or a wavelength.
  bool is_spectral = true;
  bool is_complex;
  std::string quantity;
  std::string units;
  bool has_zpd;
  bool has_noise;
  bool has_uncertainty;
  /// The phase's last axis, which may be `values`. Empty without a phase.
  std::optional<Scale> phase_values;
  std::optional<Path> path;
  bool has_slips;
  Index input_sweeps;
  /// Among the pixel axes, if they still have those sweeps.
  std::optional<Index> input_sweep_axis;
  /// Without its folder.
  std::string input_name;
  /// The input's own.
  std::vector<Attribute> attributes;
  /// Whether each pixel is the input's of the same position.
  bool keeps_pixels;
  /// For a part that is to be compressed, the pixels of a chunk.
  ByPart<std::optional<Shape>> chunks = {};

  /// Empty if there is no such part.
  [[nodiscard]] std::optional<Shape> shape(Part part) const;
  [[nodiscard]] SampleFormat format(Part part) const;
  /// The box of a part that belongs to some pixels, which are given with all pixel axes.
  [[nodiscard]] Box box(Part part, Box pixels) const;
  /// The reverse of that.
  [[nodiscard]] Box pixels_of(Part part, Box own) const;
  /// The pixel axes of the spectra, which have none for sweeps that are averaged.
  [[nodiscard]] Shape result_pixels() const {
    return box(Part::flags, Box::whole(pixel_shape)).extent;
  }
  [[nodiscard]] std::string axis_unit() const {
    return std::get<std::string>(values.attributes.front().value);
  }
};

/// How the spectra came about.
struct Provenance {
  std::string config;
  std::string backend;
  Index ranks;
  /// Tells whether another run would give the same.
  std::string fingerprint;
  /// These three are JSON.
  std::string timings;
  std::string validation;
  std::string checks;
  /// Other releases that wrote a part of the output before it was resumed. Empty if none did.
  std::string earlier_versions = {};
};

}  // namespace centerburst
