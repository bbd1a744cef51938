#include "stages/windows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "stages/reference_roots.hpp"

namespace centerburst {
namespace {

using enum WindowShape::Series;

struct NamedWindow {
  std::string_view name;
  WindowShape shape;
};

constexpr std::array<NamedWindow, 10> windows{{
    {"boxcar", {cosines, {1}}},
    {"triangle", {triangle, {}}},
    {"hann", {cosines, {0.5, 0.5}}},
    {"happ_genzel", {cosines, {0.54, 0.46}}},
    {"blackman_harris_3", {cosines, {0.42323, 0.49755, 0.07922}}},
    {"blackman_harris_4", {cosines, {0.35875, 0.48829, 0.14128, 0.01168}}},
    {"blackman_nuttall", {cosines, {0.3635819, 0.4891775, 0.1365995, 0.0106411}}},
    {"norton_beer_weak", {parabolas, {0.384093, -0.087577, 0.703484}}},
    {"norton_beer_medium", {parabolas, {0.152442, -0.136176, 0.983734}}},
    {"norton_beer_strong", {parabolas, {0.045335, 0, 0.554883, 0, 0.399782}}},
}};

/// The shape at u, where cos(pi u) is `cosine`.
double evaluate_shape(const WindowShape& shape, double u, double cosine) {
  if (shape.series == triangle) return 1 - u;
  double sum = shape.terms[0];
  // (1 - u^2)^k, or cos(k pi u) by Chebyshev's recurrence.
  double term = shape.series == cosines ? cosine : 1 - u * u;
  double previous = 1;
  for (int k = 1; k < WindowShape::max_terms; ++k) {
    sum += shape.terms[k] * term;
    const double next = shape.series == cosines ? 2 * cosine * term - previous : term * (1 - u * u);
    previous = std::exchange(term, next);
  }
  return sum;
}

double window_at(const Window& window, double u, double cosine) {
  const double taper = window.edge_taper > 0 ? std::min((1 - u) / window.edge_taper, 1.0) : 1;
  return evaluate_shape(window.shape, u, cosine) * taper;
}

}  // namespace

OptionSpec window_option(TypedField field) {
  OptionSpec spec{.name = "window",
                  .type = OptionType::choice,
                  .help = "the shape of the window",
                  .fallback = "blackman_harris_3",
                  .field = field};
  for (const NamedWindow& window : windows) spec.choices.push_back(window.name);
  return spec;
}

OptionSpec edge_taper_option(TypedField field) {
  return {.name = "edge_taper",
          .type = OptionType::real,
          .help = "the outer fraction of the window over which it is also drawn down to 0",
          .fallback = "0",
          .min = 0,
          .max = 1,
          .field = field};
}

WindowShape read_window_shape(const Options& options) {
  return std::ranges::find(windows, options.get<std::string>("window"), &NamedWindow::name)->shape;
}

Window read_window(const Options& options) {
  return {.shape = read_window_shape(options),
          .half_width = options.find<Index>("half_width").value_or(Window::long_wing),
          .edge_taper = options.get<double>("edge_taper")};
}

Eigen::ArrayXd evaluate_window(const Window& window, const Eigen::ArrayXd& t, Index half_width) {
  return (t.abs() / static_cast<double>(std::max<Index>(half_width, 1))).unaryExpr([&](double u) {
    return u > 1 ? 0 : window_at(window, u, std::cos(std::numbers::pi * u));
  });
}

void apply_window(const Window& window, Index half_width, Index centre, Values& x) {
  const auto width = static_cast<double>(std::max<Index>(half_width, 1));
  const Wings wings(x.rows(), centre);
  const RootsOfUnity roots(2 * width, wings.long_wing);
  for (Index distance = 0; distance <= wings.long_wing; ++distance) {
    const double u = static_cast<double>(distance) / width;
    // Exactly at the end, so that a window that falls to 0 does so.
    const double cosine = u == 1 ? -1 : roots[distance].real();
    const double weight = u > 1 ? 0 : window_at(window, u, cosine);
    for (Index part = 0; part < x.cols(); ++part) {
      if (centre + distance < x.rows()) x(centre + distance, part) *= weight;
      if (distance > 0 && distance <= centre) x(centre - distance, part) *= weight;
    }
  }
}

void apply_slipped_window(const Window& window, Index half_width, Index centre, double slip,
                          Values& x) {
  const auto width = static_cast<double>(half_width);
  for (Index i = 0; i < x.rows(); ++i) {
    const double distance = std::abs(static_cast<double>(i - centre) - slip);
    const double u = std::min(distance / width, 1.0);
    x.row(i) *= window_at(window, u, std::cos(std::numbers::pi * u)) *
                std::clamp(width + 1 - distance, 0.0, 1.0);
  }
}

OptionSpec ramp_option(TypedField field) {
  return {.name = "ramp",
          .type = OptionType::choice,
          .help =
              "smooth forgives a ZPD between two samples; linear is the classic; none suits a "
              "double-sided scan",
          .fallback = "smooth",
          .choices = {"smooth", "linear", "none"},
          .field = field};
}

std::optional<op::Weigh> read_ramp(const Options& options, std::optional<Index> half_width) {
  const auto name = options.get<std::string>("ramp");
  if (name == "none") return std::nullopt;
  return op::Weigh{name == "smooth" ? op::Weigh::Kind::smooth_ramp : op::Weigh::Kind::linear_ramp,
                   {.shape = {}, .half_width = half_width.value_or(Window::long_wing)}};
}

std::optional<std::string> missing_ramp_warning(const Signal& signal, Index zpd) {
  const Wings wings(signal.bins ? signal.bins->samples : signal.length, zpd);
  const Index used = std::min(wings.long_wing, signal.window_half_width.value_or(wings.long_wing));
  if (10 * wings.short_wing >= 9 * used) return std::nullopt;
  return fmt::format(
      "the window reaches {} samples from the ZPD, and the short wing only {}. Without a ramp the "
      "part that was measured on both sides counts twice, which distorts lines. Set ramp: smooth.",
      used, wings.short_wing);
}

void apply_ramp(const op::Weigh& ramp, ReferencePixel& pixel) {
  const Wings wings(pixel.x.rows(), pixel.zpd);
  const bool is_given = ramp.window.half_width != Window::long_wing;
  const Index width = std::min(
      wings.short_wing, is_given ? ramp.window.half_width : wings.long_wing - wings.short_wing);
  const Index start = is_given ? 0 : wings.short_wing - width;
  const double centre = static_cast<double>(pixel.zpd) + (ramp.slips.is_used ? pixel.slip() : 0);
  const auto weight = [&](double t) {
    const double climbed = std::abs(t) - static_cast<double>(start);
    if (climbed <= 0) return 1.0;
    double q = std::min(climbed / static_cast<double>(std::max<Index>(width, 1)), 1.0);
    if (ramp.kind == op::Weigh::Kind::smooth_ramp) q = q * q * q * (2.5 - 1.5 * q * q);
    return 1 + wings.side * (t > 0 ? q : -q);
  };
  for (auto part : pixel.x.colwise()) {
    for (Index i = 0; i < part.size(); ++i) part[i] *= weight(static_cast<double>(i) - centre);
  }
}

}  // namespace centerburst
