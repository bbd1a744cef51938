#pragma once

#include <cstdint>

#include "datasets/array_file.hpp"

namespace centerburst {

/// The output of a run, in the format that docs/files.md describes.
class SpectraFile {
 public:
  /// The scene's two offsets in each frame.
  struct Path {
    Index frames;
    /// Among the pixel axes, if each sweep has frames of its own.
    std::optional<Index> sweep_axis;
    std::vector<std::string> directions;
  };

  struct Contents {
    Shape pixel_shape;
    std::vector<Axis> pixel_axes;
    /// An axis that only the ZPD and the phase still have.
    std::optional<Index> averaged_axis;
    /// The last axis.
    Scale values;
    bool is_complex;
    std::string quantity;
    std::string units;
    bool has_zpd;
    bool has_noise;
    /// The phase's last axis, which may be `values`. Empty without a phase.
    std::optional<Scale> phase_values;
    std::optional<Path> path;
  };

  /// How the spectra came about. `timings` and `validation` are JSON.
  struct Provenance {
    std::string config;
    std::string backend;
    std::string timings;
    std::string validation;
  };

  SpectraFile(const std::filesystem::path& target, const Contents& contents);

  /// Whether `path` is an earlier output, which a run may replace without being forced to.
  static bool is_output(const std::filesystem::path& path);

  [[nodiscard]] std::filesystem::path folder() const { return file_.folder(); }

  // Threads may write different pixels at once. The boxes have all pixel axes.
  void write_spectra(const Box& pixels, const float* spectra, const std::uint32_t* flags) const;
  void write_zpd(const Box& pixels, const std::int32_t* zpd) const;
  void write_noise(const Box& pixels, const float* noise) const;
  void write_phase(const Box& pixels, const float* phase) const;

  void write_offsets(const double* offsets) const;

  void sync() const { file_.sync(); }
  void publish(const Provenance& provenance);

 private:
  SpectraFile(const std::filesystem::path& target, const FileLayout& layout,
              std::optional<Index> averaged_axis);
  [[nodiscard]] const RawArray& array_at(std::string_view path) const;
  /// `is_averaged` says that the array lacks the averaged axis.
  void write(std::string_view path, Box pixels, bool is_averaged, const void* values) const;

  std::optional<Index> averaged_axis_;
  std::vector<std::string> array_paths_;
  ArrayFile file_;
};

}  // namespace centerburst
