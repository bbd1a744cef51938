#pragma once

// The windows and the ramp. They depend on the ZPD but not on the samples, so a transform's kernel
// multiplies them together in float64 and keeps the product as a table.

#include "kernels/pixel_samples.hpp"

namespace centerburst {

/// w(u) for u = |t| / half_width from 0 to 1, as a short series.
struct WindowShape {
  enum class Series {
    cosines,    ///< sum of terms[k] cos(pi k u)
    parabolas,  ///< sum of terms[k] (1 - u^2)^k
    triangle,   ///< 1 - u
  };
  static constexpr int max_terms = 5;

  Series series = Series::cosines;
  double terms[max_terms] = {};  // NOLINT(*-avoid-c-arrays): device code indexes it
};

struct Window {
  /// Stands for the pixel's own long wing.
  static constexpr Index long_wing = -1;

  WindowShape shape;
  Index half_width = long_wing;
  double edge_taper = 0;
};

namespace op {

/// Multiplies by a window or a ramp that is centred on the ZPD.
struct Weigh {
  enum class Kind {
    window,
    short_window,   ///< ends with the short wing
    phase_segment,  ///< sets a copy aside under a short window, and leaves the samples alone
    smooth_ramp,
    linear_ramp,
  };

  Kind kind;
  Window window = {};

  static auto views() { return std::tie(); }
  [[nodiscard]] CENTERBURST_INLINE bool is_window() const {
    return kind == Kind::window || kind == Kind::short_window;
  }

  /// Only for windows. The other kinds come just before a transform, whose kernel applies them.
  template <class Team>
  CENTERBURST_TEAM_CODE void run(const PixelSamples& pixel) const;
};

/// A window laid over one pixel. Its argument is |t|.
class PlacedWindow {
 public:
  CENTERBURST_INLINE PlacedWindow(const Weigh& weigh, Index samples, Index zpd)
      : shape_(weigh.window.shape) {
    const Index short_wing = lesser(zpd, samples - 1 - zpd);
    Index half_width = weigh.window.half_width;
    if (half_width == Window::long_wing) half_width = samples - 1 - short_wing;
    if (weigh.kind != Weigh::Kind::window) half_width = lesser(half_width, short_wing);
    reach_ = static_cast<double>(half_width);
    inverse_width_ = 1 / greater(reach_, 1.0);
    const double taper = weigh.window.edge_taper;
    taper_slope_ = taper > 0 ? inverse_width_ / taper : 0;
    taper_floor_ = taper > 0 ? 0 : 1;
  }

  template <WindowShape::Series Series>
  [[nodiscard]] CENTERBURST_INLINE double at(double distance) const {
    const double u = distance * inverse_width_;
    const double* a = shape_.terms;
    double value = 1 - u;
    if constexpr (Series == WindowShape::Series::cosines) {
      // cos 2x and cos 3x as polynomials in cos x. No window has more terms.
      const double c = cos_pi(u);
      value = (a[0] - a[2]) + c * ((a[1] - 3 * a[3]) + c * (2 * a[2] + c * (4 * a[3])));
    } else if constexpr (Series == WindowShape::Series::parabolas) {
      const double p = 1 - u * u;
      value = a[0] + p * (a[1] + p * (a[2] + p * (a[3] + p * a[4])));
    }
    const double taper =
        lesser((greater(reach_, 1.0) - distance) * taper_slope_ + taper_floor_, 1.0);
    return distance <= reach_ ? value * taper : 0;
  }

  /// Calls `use` with a function of |t|, having decided outside its loops which series to sum.
  template <class Use>
  CENTERBURST_INLINE void visit(const Use& use) const {
    using Series = WindowShape::Series;
    if (shape_.series == Series::cosines) {
      use([this](double distance) { return at<Series::cosines>(distance); });
    } else if (shape_.series == Series::parabolas) {
      use([this](double distance) { return at<Series::parabolas>(distance); });
    } else {
      use([this](double distance) { return at<Series::triangle>(distance); });
    }
  }

  [[nodiscard]] CENTERBURST_INLINE double operator()(double distance) const {
    double value = 0;
    visit([&](const auto& window) { value = window(distance); });
    return value;
  }

 private:
  WindowShape shape_;
  double reach_;
  double inverse_width_;
  double taper_slope_;
  double taper_floor_;
};

/// Mertz's ramp laid over one pixel. Its argument is t.
class PlacedRamp {
 public:
  CENTERBURST_INLINE PlacedRamp(const Weigh& weigh, Index samples, Index zpd)
      : smooth_(weigh.kind == Weigh::Kind::smooth_ramp), side_(2 * zpd <= samples - 1 ? 1 : -1) {
    const Index short_wing = lesser(zpd, samples - 1 - zpd);
    const Index width = lesser(short_wing, samples - 1 - 2 * short_wing);
    start_ = static_cast<double>(short_wing - width);
    slope_ = 1 / static_cast<double>(greater<Index>(width, 1));
  }

  [[nodiscard]] CENTERBURST_INLINE double at(double t) const {
    const double q = lesser(greater((greater(t, -t) - start_) * slope_, 0.0), 1.0);
    const double rise = smooth_ ? q * q * q * (2.5 - 1.5 * q * q) : q;
    return 1 + (t < 0 ? -side_ : side_) * rise;
  }

 private:
  bool smooth_;
  double side_;
  double start_;
  double slope_;
};

/// Multiplies out some of these ops for the `count` samples from `first`: `main` gets the weights
/// of the interferogram, and `phase` those of the phase segment.
CENTERBURST_INLINE void multiply_weights(const Weigh* ops, int op_count, Index samples, Index zpd,
                                         Index first, int count, double* main, double* phase) {
  const auto start = static_cast<double>(first - zpd);
  for (int i = 0; i < count; ++i) {
    main[i] = 1;
    phase[i] = 0;
  }
  for (const Weigh* weigh = ops; weigh != ops + op_count; ++weigh) {
    const auto weigh_into = [&](double* product) {
      PlacedWindow(*weigh, samples, zpd).visit([&](const auto& window) {
        for (int i = 0; i < count; ++i)
          product[i] = main[i] * window(greater(start + i, -(start + i)));
      });
    };
    if (weigh->is_window()) {
      weigh_into(main);
    } else if (weigh->kind == Weigh::Kind::phase_segment) {
      const auto reach = static_cast<double>(weigh->window.half_width);
      if (start <= reach && start + count > -reach) weigh_into(phase);
    } else {
      const PlacedRamp ramp(*weigh, samples, zpd);
      for (int i = 0; i < count; ++i) main[i] *= ramp.at(start + i);
    }
  }
}

template <class Team>
CENTERBURST_TEAM_CODE void Weigh::run(const PixelSamples& pixel) const {
  const int zpd = *pixel.zpd;
  PlacedWindow(*this, pixel.samples, zpd).visit([&](const auto& at) {
    for (int part = 0; part < pixel.parts; ++part) {
      double* x = pixel.part(part);
      Team::each(pixel.samples, [&](int i) { x[i] *= at(absolute(i - zpd)); });
    }
  });
}

}  // namespace op
}  // namespace centerburst
