#pragma once

// What a calibration's hot or cold blackbody radiates at the time of the scene.

#include <Eigen/Core>

#include "stages/stage_context.hpp"
#include "stages/typed_field.hpp"

namespace centerburst {

OptionSpec blackbody_option(std::string_view name, std::string_view help, TypedField typed);

/// Of the views under `key`, the two around the input's time, the earlier first, or else the
/// nearest.
SourceMix choose_views(const Options& calibration, std::string_view key, const Options& input);

double mean_kelvin(const SourceMix& views);

class Blackbody {
 public:
  Blackbody(const Options& calibration, std::string_view key, const StageContext& context);

  [[nodiscard]] const SourceMix& views() const { return mix_; }

  /// In W / (m^2 sr cm^-1).
  [[nodiscard]] double radiance(double wavenumber) const;
  /// The same by the reference's own formula.
  [[nodiscard]] Eigen::ArrayXd reference(const Eigen::ArrayXd& wavenumbers) const;

  /// If it has had to be carried beyond its times, or beyond the wavenumbers of an emissivity.
  [[nodiscard]] std::vector<std::string> warnings(double lowest, double highest) const;

 private:
  /// Straight between its points, and level beyond them.
  struct Emissivity {
    struct Point {
      double wavenumber;
      double value;
    };
    std::vector<Point> points;

    [[nodiscard]] double at(double wavenumber) const;
  };

  struct View {
    std::string name;
    double share;
    double kelvin;
    double surroundings_kelvin;
    Emissivity emissivity;
  };

  static Emissivity read_emissivity(const Options& view, const StageContext& context);

  SourceMix mix_;
  std::vector<View> views_;
  std::optional<std::string> untimely_;
};

/// The two of a calibration on some axis, as op::Calibrate needs them.
struct BlackbodyTables {
  BlackbodyTables(const Blackbody& hot, const Blackbody& cold, const Signal& signal);

  std::vector<float> base;
  std::vector<float> span;
};

/// One's radiance on that axis, for the reference.
Eigen::ArrayXd reference_on_axis(const Blackbody& blackbody, const Signal& signal);

}  // namespace centerburst
