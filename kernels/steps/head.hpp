#pragma once

// The steps on interferograms. They work in float64, so that a pedestal costs no digits.

#include "kernels/row_stats.hpp"
#include "kernels/steps/team.hpp"
#include "kernels/views.hpp"
#include "kernels/weights.hpp"

namespace centerburst::step {

/// One pixel between its Load and its Store.
struct WidePixel {
  static constexpr int spare_rows = 2;

  /// The real parts, the imaginary parts if there are any, and the spare rows.
  double* x;
  int samples;
  int parts;
  Index number;
  std::int32_t* zpd;
  /// Null for a row of a frame, whose readings go to different pixels and are lost one by one.
  std::uint32_t* flags;

  CENTERBURST_INLINE static Index doubles(Index samples, int parts) {
    return (parts + spare_rows) * samples;
  }

  /// Pixel `i` of `rows`, with `scratch` to itself.
  CENTERBURST_INLINE WidePixel(const Rows& rows, Index i, double* scratch)
      : x(scratch),
        samples(rows.samples),
        parts(rows.format.is_complex ? 2 : 1),
        number(rows.first + i),
        zpd(rows.zpd != nullptr ? rows.zpd + i : nullptr),
        flags(rows.flags != nullptr ? rows.flags + i : nullptr) {}

  [[nodiscard]] CENTERBURST_INLINE double* part(int which) const {
    return x + Index{which} * samples;
  }
  [[nodiscard]] CENTERBURST_INLINE double* spare(int which) const { return part(parts + which); }
  [[nodiscard]] CENTERBURST_INLINE bool is_usable() const {
    return flags == nullptr || (*flags & flag::unusable) == 0;
  }

  template <class Team>
  CENTERBURST_STEP void raise(std::uint32_t flag) const {
    Team::sync();
    if (Team::is_leader()) *flags |= flag;
  }

  template <class Team>
  CENTERBURST_STEP void flag_overflow() const {
    Team::sync();
    if (!any_of<Team>(parts * samples, [&](int i) { return !(absolute(x[i]) <= FLT_MAX); })) return;
    if (flags != nullptr) return raise<Team>(flag::not_finite);
    Team::each(parts * samples, [&](int i) { x[i] = absolute(x[i]) <= FLT_MAX ? x[i] : NAN; });
    Team::sync();
  }
};

struct Load {
  Saturation saturation;
  /// Binning, or the head before a callback, has set the flags.
  bool keeps_flags;
  /// Negative if an earlier head has found the ZPD.
  int fallback_zpd;

  template <class Team, class Sample>
  CENTERBURST_STEP void run(const WidePixel& pixel, const Sample* row) const {
    const int samples = pixel.samples;
    for (int part = 0; part < pixel.parts; ++part) {
      double* x = pixel.part(part);
      if (pixel.parts == 1) {
        Team::each(samples, [&](int i) { x[i] = static_cast<double>(row[i]); });
      } else {
        Team::each(samples, [&](int i) { x[i] = static_cast<double>(row[2 * i + part]); });
      }
    }
    if (pixel.flags != nullptr) survey<Team>(pixel, saturation, 0);
  }

  /// Sets the flags of a pixel whose samples are in place. `any_part` has those already known.
  template <class Team>
  CENTERBURST_STEP void survey(const WidePixel& pixel, const Saturation& levels,
                               std::uint32_t any_part) const {
    const int samples = pixel.samples;
    std::uint32_t every_part = ~0U;
    for (int part = 0; part < pixel.parts; ++part) {
      const double* x = pixel.part(part);
      const RowStats stats{-Team::max(samples, [&](int i) { return -x[i]; }),
                           Team::max(samples, [&](int i) { return x[i]; }),
                           Team::sum(samples, [&](int i) { return x[i]; })};
      any_part |= stats.flags(levels);
      every_part &= stats.flags(levels);
    }
    if (!Team::is_leader()) return;
    if (pixel.zpd != nullptr && fallback_zpd >= 0) *pixel.zpd = fallback_zpd;
    const std::uint32_t lost = any_part & flag::not_finite;
    if (keeps_flags) {
      if (lost != 0 && pixel.is_usable()) *pixel.flags |= lost;
    } else {
      *pixel.flags =
          lost != 0 ? lost : (any_part & flag::saturated) | (every_part & flag::constant);
    }
  }
};

/// Part p of sample i of pixel n goes to n * pixel_stride + i * sample_stride + p * part_stride.
struct Store {
  void* target;
  bool as_float64;
  Index pixel_stride;
  int sample_stride;
  Index part_stride;

  template <class Team>
  CENTERBURST_STEP void run(const WidePixel& pixel) const {
    if (as_float64) return store<Team>(pixel, static_cast<double*>(target));
    store<Team>(pixel, static_cast<float*>(target));
  }

 private:
  template <class Team, class T>
  CENTERBURST_STEP void store(const WidePixel& pixel, T* all) const {
    for (int part = 0; part < pixel.parts; ++part) {
      T* row = all + pixel.number * pixel_stride + part * part_stride;
      const double* x = pixel.part(part);
      const Index stride = sample_stride;
      if (pixel.is_usable()) {
        Team::each(pixel.samples, [&](int i) { row[i * stride] = static_cast<T>(x[i]); });
      } else {
        const T fill = filler(*pixel.flags);
        Team::each(pixel.samples, [&](int i) { row[i * stride] = fill; });
      }
    }
  }
};

// The others run on usable pixels only.

struct Polynomial {
  const double* coefficients;
  int count;

  template <class Team>
  CENTERBURST_STEP void run(const WidePixel& pixel) const {
    double* x = pixel.x;
    double* sum = pixel.spare(0);
    Team::each(pixel.samples, [&](int i) { sum[i] = 0; });
    for (int power = count - 1; power >= 0; --power) {
      double* result = power > 0 ? sum : x;
      const double coefficient = coefficients[power];
      Team::each(pixel.samples, [&](int i) { result[i] = (sum[i] + coefficient) * x[i]; });
    }
    pixel.flag_overflow<Team>();
  }
};

struct Rescale {
  TableView offset;
  TableView gain;
  TableView gain_offset;

  template <class Team>
  CENTERBURST_STEP void run(const WidePixel& pixel) const {
    double* divisor = pixel.spare(0);
    if (offset.exists()) subtract<Team>(pixel, offset, pixel.x);
    if (gain.exists()) {
      for_each_value<Team>(pixel, gain, [&](int i, double value) { divisor[i] = value; });
      if (gain_offset.exists()) subtract<Team>(pixel, gain_offset, divisor);
      for (int part = 0; part < pixel.parts; ++part) {
        double* x = pixel.part(part);
        Team::each(pixel.samples, [&](int i) { x[i] /= divisor[i]; });
      }
    }
    pixel.flag_overflow<Team>();
  }

 private:
  template <class Team, class Use>
  CENTERBURST_STEP static void for_each_value(const WidePixel& pixel, const TableView& map,
                                              const Use& use) {
    const auto* row = map.row<double>(pixel.number);
    if (map.width > 1) return Team::each(pixel.samples, [&](int i) { use(i, row[i]); });
    Team::each(pixel.samples, [&, only = row[0]](int i) { use(i, only); });
  }

  template <class Team>
  CENTERBURST_STEP static void subtract(const WidePixel& pixel, const TableView& map,
                                        double* from) {
    for_each_value<Team>(pixel, map, [&](int i, double value) { from[i] -= value; });
  }
};

/// A least-squares fit is the projection on Gram's polynomials, which are orthonormal on even
/// steps. They obey b(k + 1) q[k + 1] = s q[k] - b(k) q[k - 1], s counting from the middle.
struct SubtractFit {
  int order;

  template <class Team>
  CENTERBURST_STEP void run(const WidePixel& pixel) const {
    const int samples = pixel.samples;
    const double n = samples;
    for (int part = 0; part < pixel.parts; ++part) {
      double* x = pixel.part(part);
      const double mean = Team::sum(samples, [&](int i) { return x[i]; }) / n;
      Team::each(samples, [&](int i) { x[i] -= mean; });
    }
    if (order == 0) return;

    const auto b = [n](double k) {
      return k / 2 * sqrt((n * n - k * k) / absolute(4 * k * k - 1));
    };
    Team::each(samples, [&, first = 1 / sqrt(n)](int i) {
      pixel.spare(0)[i] = first, pixel.spare(1)[i] = 0;
    });
    for (int k = 0; k < order; ++k) {
      const double* current = pixel.spare(k % 2);
      double* q = pixel.spare(1 - k % 2);
      Team::each(samples, [&, down = b(k), up = 1 / b(k + 1)](int i) {
        q[i] = ((i - (n - 1) / 2) * current[i] - down * q[i]) * up;
      });
      for (int part = 0; part < pixel.parts; ++part) {
        double* x = pixel.part(part);
        const double component = Team::sum(samples, [&](int i) { return x[i] * q[i]; });
        Team::each(samples, [&](int i) { x[i] -= component * q[i]; });
      }
    }
  }
};

struct FindZpd {
  op::FindZpd find;
  TableView given;

  template <class Team>
  CENTERBURST_STEP void run(const WidePixel& pixel) const {
    const auto first = static_cast<int>(find.first);
    const auto count = static_cast<int>(find.last - find.first + 1);
    const double* re = pixel.part(0) + first;
    const double* im = pixel.part(1) + first;
    int zpd = given.exists() ? *given.row<std::int32_t>(pixel.number) : -1;
    if (zpd < 0) {
      zpd = first +
            (pixel.parts == 1
                 ? Team::first_max(count, [&](int i) { return absolute(re[i]); })
                 : Team::first_max(count, [&](int i) { return re[i] * re[i] + im[i] * im[i]; }));
    }
    if (Team::is_leader()) *pixel.zpd = zpd;
    pixel.raise<Team>(edge_flag(find, zpd));
  }
};

struct Weigh {
  WeightStep window;

  template <class Team>
  CENTERBURST_STEP void run(const WidePixel& pixel) const {
    const int zpd = *pixel.zpd;
    PlacedWindow(window, pixel.samples, zpd).visit([&](const auto& at) {
      for (int part = 0; part < pixel.parts; ++part) {
        double* x = pixel.part(part);
        Team::each(pixel.samples, [&](int i) { x[i] *= at(absolute(i - zpd)); });
      }
    });
  }
};

}  // namespace centerburst::step
