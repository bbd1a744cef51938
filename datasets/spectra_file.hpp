#pragma once

#include <cstdint>

#include "datasets/array_file.hpp"

namespace centerburst {

/// The output of a run, in the format that docs/files.md describes.
class SpectraFile {
 public:
  struct Contents {
    Shape pixel_shape;
    std::vector<Axis> pixel_axes;
    /// The last axis.
    Scale values;
    bool is_complex;
    std::string units;
    bool has_zpd;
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

  /// Threads may write different pixels at once.
  void write(const Box& pixels, const float* spectra, const std::int32_t* zpd,
             const std::uint32_t* flags) const;
  void sync() const { file_.sync(); }
  void publish(const Provenance& provenance);

 private:
  Index values_;
  bool has_zpd_;
  ArrayFile file_;
};

}  // namespace centerburst
