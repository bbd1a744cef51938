#pragma once

// The windows and the ramp. They depend on the ZPD but not on the samples, so a transform's kernel
// multiplies them together in float64 and keeps the product as a table. Where that would be too
// large for a GPU, each pixel evaluates them in float32.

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

/// Multiplies by a window or a ramp that is centred on the ZPD. A sweep's slip moves it as a whole,
/// and leaves its wings as they are.
struct Weigh {
  enum class Kind {
    window,
    short_window,   ///< ends with the short wing
    phase_segment,  ///< sets a copy aside under a short window, and leaves the samples alone
    smooth_ramp,
    linear_ramp,
  };

  Kind kind;
  /// A ramp uses only its half-width. Without one, the ramp ends where the short wing does.
  Window window = {};
  SweepView slips = {};

  auto views() { return std::tie(slips); }
  [[nodiscard]] CENTERBURST_INLINE bool is_window() const {
    return kind == Kind::window || kind == Kind::short_window;
  }

  /// Only for windows. The other kinds come just before a transform, whose kernel applies them.
  template <class Team>
  CENTERBURST_TEAM_CODE void run(PixelSamples& pixel) const;
};

/// A Weigh in the numbers of one precision. Its window is a polynomial in cos(pi u), in 1 - u^2 or
/// in 1 - u.
template <class Real>
struct WeightFormula {
  Weigh::Kind kind;
  WindowShape::Series series;
  Index half_width;
  Real edge_taper;
  Registers<Real, WindowShape::max_terms> powers;

  CENTERBURST_INLINE WeightFormula(const Weigh& weigh)
      : kind(weigh.kind),
        series(weigh.window.shape.series),
        half_width(weigh.window.half_width),
        edge_taper(static_cast<Real>(weigh.window.edge_taper)),
        powers{{0, 1}} {
    if (series == WindowShape::Series::triangle) return;
    Registers<Real, WindowShape::max_terms> a;
    for (int k = 0; k < WindowShape::max_terms; ++k)
      a[k] = static_cast<Real>(weigh.window.shape.terms[k]);
    // cos 2x and cos 3x as polynomials in cos x. No window has more terms.
    powers = series == WindowShape::Series::cosines
                 ? decltype(a){{a[0] - a[2], a[1] - 3 * a[3], 2 * a[2], 4 * a[3], 0}}
                 : a;
  }
};

/// A window laid over one pixel. Its argument is |t|: an int, or with a slip a Real.
template <class Real>
class PlacedWindow {
 public:
  CENTERBURST_INLINE PlacedWindow(const WeightFormula<Real>& formula, int samples, int zpd)
      : series_(formula.series), powers_(formula.powers) {
    const int short_wing = lesser(zpd, samples - 1 - zpd);
    Index half_width = formula.half_width;
    if (half_width == Window::long_wing) half_width = samples - 1 - short_wing;
    if (formula.kind != Weigh::Kind::window) half_width = lesser<Index>(half_width, short_wing);
    reach_ = static_cast<int>(lesser(half_width, Index{2} * samples));
    inverse_width_ = 1 / static_cast<Real>(greater<Index>(half_width, 1));
    taper_slope_ = formula.edge_taper > 0 ? inverse_width_ / formula.edge_taper : 1;
    // Without a taper, the same line falls from 1 to 0 just past the reach.
    const auto beyond_reach = static_cast<Real>(greater<Index>(half_width, 1) - reach_);
    taper_floor_ = formula.edge_taper > 0 ? beyond_reach * taper_slope_ : 1;
  }

  /// It is 0 beyond this.
  [[nodiscard]] CENTERBURST_INLINE int reach() const { return reach_; }

  /// Calls `use` with a function of |t|, having decided outside its loops which series to sum.
  template <class Use>
  CENTERBURST_INLINE void visit(const Use& use) const {
    if (series_ == WindowShape::Series::cosines) {
      use([&](auto distance) { return at(distance, cosine(share_of(distance))); });
    } else {
      use([&](auto distance) {
        const Real u = share_of(distance);
        return at(distance, 1 - (series_ == WindowShape::Series::triangle ? u : u * u));
      });
    }
  }

  [[nodiscard]] CENTERBURST_INLINE Real operator()(int distance) const {
    Real value = 0;
    visit([&](const auto& window) { value = window(distance); });
    return value;
  }

 private:
  /// cos(pi u). A GPU's own estimate is within 4e-7.
  CENTERBURST_INLINE static Real cosine(Real u) {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<Real, float>) return __cosf(3.14159265F * u);
#endif
    return static_cast<Real>(cos_pi(u));
  }

  CENTERBURST_INLINE static Real within_unit(Real value) {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<Real, float>) return __saturatef(value);
#endif
    return greater<Real>(lesser<Real>(value, 1), 0);
  }

  template <class Distance>
  [[nodiscard]] CENTERBURST_INLINE Real share_of(Distance distance) const {
    return within_unit(static_cast<Real>(distance) * inverse_width_);
  }

  template <class Distance>
  [[nodiscard]] CENTERBURST_INLINE Real at(Distance distance, Real c) const {
    const auto& a = powers_;
    const Real value = a[0] + c * (a[1] + c * (a[2] + c * (a[3] + c * a[4])));
    return value * within_unit(static_cast<Real>(reach_ - distance) * taper_slope_ + taper_floor_);
  }

  WindowShape::Series series_;
  Registers<Real, WindowShape::max_terms> powers_;
  int reach_;
  Real inverse_width_;
  Real taper_slope_;
  Real taper_floor_;
};

/// Mertz's ramp laid over one pixel. Its argument is t.
template <class Real>
class PlacedRamp {
 public:
  CENTERBURST_INLINE PlacedRamp(const WeightFormula<Real>& formula, int samples, int zpd)
      : smooth_(formula.kind == Weigh::Kind::smooth_ramp), side_(2 * zpd <= samples - 1 ? 1 : -1) {
    const int short_wing = lesser(zpd, samples - 1 - zpd);
    const bool is_given = formula.half_width != Window::long_wing;
    const auto width = static_cast<int>(
        lesser<Index>(short_wing, is_given ? formula.half_width : samples - 1 - 2 * short_wing));
    start_ = is_given ? 0 : short_wing - width;
    slope_ = 1 / static_cast<Real>(greater(width, 1));
  }

  /// It is 1 up to this |t|.
  [[nodiscard]] CENTERBURST_INLINE int start() const { return start_; }

  template <class Offset>
  [[nodiscard]] CENTERBURST_INLINE Real at(Offset t) const {
    const Real q =
        lesser<Real>(static_cast<Real>(greater<Offset>(absolute(t) - start_, 0)) * slope_, 1);
    const Real rise = smooth_ ? q * q * q * (Real{2.5} - Real{1.5} * q * q) : q;
    return 1 + (t < 0 ? -side_ : side_) * rise;
  }

 private:
  bool smooth_;
  Real side_;
  int start_;
  Real slope_;
};

/// Multiplies out some of these ops for the `count` samples from `first`: `main` gets the weights
/// of the interferogram, and `phase` those of the phase segment.
CENTERBURST_INLINE void multiply_weights(const Weigh* ops, int op_count, int samples, int zpd,
                                         double slip, int first, int count, double* main,
                                         double* phase) {
  const double start = first - zpd - slip;
  for (int i = 0; i < count; ++i) {
    main[i] = 1;
    phase[i] = 0;
  }
  for (const Weigh* weigh = ops; weigh != ops + op_count; ++weigh) {
    const auto weigh_into = [&](double* product) {
      PlacedWindow<double>(*weigh, samples, zpd).visit([&](const auto& window) {
        for (int i = 0; i < count; ++i) product[i] = main[i] * window(absolute(start + i));
      });
    };
    if (weigh->is_window()) {
      weigh_into(main);
    } else if (weigh->kind == Weigh::Kind::phase_segment) {
      const auto reach = static_cast<double>(weigh->window.half_width);
      if (start <= reach && start + count > -reach) weigh_into(phase);
    } else {
      const PlacedRamp<double> ramp(*weigh, samples, zpd);
      for (int i = 0; i < count; ++i) main[i] *= ramp.at(start + i);
    }
  }
}

template <class Team>
CENTERBURST_TEAM_CODE void Weigh::run(PixelSamples& pixel) const {
  // In float64 on a GPU too: only an unusual chain has a window that no transform takes over.
  const double centre = pixel.zpd + double{slips.slip_of(pixel.number)};
  PlacedWindow<double>(*this, pixel.samples, pixel.zpd).visit([&](const auto& at) {
    for (int part = 0; part < pixel.parts; ++part) {
      Precise* x = pixel.part(part);
      Team::each(pixel.samples, [&](int i) { x[i] = x[i] * precise(at(absolute(i - centre))); });
    }
  });
}

}  // namespace op
}  // namespace centerburst
