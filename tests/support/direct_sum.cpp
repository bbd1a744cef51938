#include "tests/support/direct_sum.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace centerburst::test {
namespace {

using std::numbers::pi;
using Spectrum = std::vector<std::complex<double>>;

/// Solves the normal equations of the monomials in extended precision, by elimination.
void subtract_fit(Row& x, int order) {
  const int terms = order + 1;
  const auto power = [&](Index i, int exponent) {
    return std::pow(2.0L * i / (std::ssize(x) - 1) - 1, exponent);
  };
  std::vector<std::vector<long double>> system(terms, std::vector<long double>(terms + 1));
  for (int row = 0; row < terms; ++row) {
    for (Index i = 0; i < std::ssize(x); ++i) {
      for (int column = 0; column < terms; ++column) system[row][column] += power(i, row + column);
      system[row][terms] += power(i, row) * x[i];
    }
  }
  for (int pivot = 0; pivot < terms; ++pivot) {
    for (int row = 0; row < terms; ++row) {
      const long double factor = row == pivot ? 0 : system[row][pivot] / system[pivot][pivot];
      for (int column = 0; column <= terms; ++column)
        system[row][column] -= factor * system[pivot][column];
    }
  }
  for (Index i = 0; i < std::ssize(x); ++i) {
    long double fit = 0;
    for (int term = 0; term < terms; ++term)
      fit += system[term][terms] / system[term][term] * power(i, term);
    x[i] = static_cast<double>(x[i] - fit);
  }
}

Row windowed(Row x, Index zpd, const WindowChoice& window, Index half_width, Index reach) {
  for (Index i = 0; i < std::ssize(x); ++i) {
    const Index distance = std::abs(i - zpd);
    const double u =
        static_cast<double>(distance) / static_cast<double>(std::max<Index>(half_width, 1));
    x[i] *= distance > reach ? 0 : window_value(window, u);
  }
  return x;
}

void apply_ramp(Row& x, Index zpd, const Formula& formula) {
  if (formula.ramp == "none") return;
  const Index last = std::ssize(x) - 1;
  const Index short_wing = std::min(zpd, last - zpd);
  const Index end =
      formula.ramp_half_width > 0 ? std::min(formula.ramp_half_width, short_wing) : short_wing;
  const Index width =
      formula.ramp_half_width > 0 ? end : std::min(short_wing, last - 2 * short_wing);
  for (Index i = 0; i <= last; ++i) {
    const double q = std::clamp(static_cast<double>(std::abs(i - zpd) - end + width) /
                                    static_cast<double>(std::max<Index>(width, 1)),
                                0.0, 1.0);
    const double g = formula.ramp == "smooth" ? 2.5 * std::pow(q, 3) - 1.5 * std::pow(q, 5) : q;
    x[i] *= (i > zpd) == (zpd <= last - zpd) ? 1 + g : 1 - g;
  }
}

Spectrum sum_directly(const Row& x, Index zpd, Index length, double step) {
  Spectrum roots(length);
  for (Index n = 0; n < length; ++n) {
    roots[n] = std::polar(2 * step, -2 * pi * static_cast<double>(n) / static_cast<double>(length));
  }
  Spectrum bins(length / 2 + 1);
  for (Index k = 0; k < std::ssize(bins); ++k) {
    Index turn = (length - k * zpd % length) % length;
    for (const double sample : x) {
      bins[k] += sample * roots[turn];
      turn += turn + k < length ? k : k - length;
    }
  }
  return bins;
}

/// Unwraps the nodes' angles from the first on. A bin gets the size 0 where that is a close call.
Spectrum interpolate_unwrapped(const Spectrum& nodes, Index length) {
  std::vector<double> angles{std::arg(nodes[0])};
  for (std::size_t j = 1; j < nodes.size(); ++j) {
    double angle = std::arg(nodes[j]);
    while (angle - angles.back() > pi) angle -= 2 * pi;
    while (angle - angles.back() < -pi) angle += 2 * pi;
    angles.push_back(angle);
  }
  Spectrum bins(length / 2 + 1);
  const Index intervals = std::ssize(nodes) - 1;
  for (Index k = 0; k < std::ssize(bins); ++k) {
    const double place = static_cast<double>(2 * k * intervals) / static_cast<double>(length);
    const Index j = std::min(static_cast<Index>(place), intervals - 1);
    const double step = angles[j + 1] - angles[j];
    const double size = std::min(std::abs(nodes[j]), std::abs(nodes[j + 1]));
    bins[k] = std::polar(pi - std::abs(step) < 1e-2 ? 0 : size,
                         angles[j] + (place - static_cast<double>(j)) * step);
  }
  return bins;
}

std::string optional_key(const char* key, Index value) {
  return value > 0 ? fmt::format(", {}: {}", key, value) : "";
}

std::string window_options(const WindowChoice& window) {
  return fmt::format("window: {}, edge_taper: {}{}", window.name, window.edge_taper,
                     optional_key("half_width", window.half_width));
}

}  // namespace

const std::vector<std::string>& window_names() {
  static const std::vector<std::string> names{"boxcar",
                                              "triangle",
                                              "hann",
                                              "happ_genzel",
                                              "blackman_harris_3",
                                              "blackman_harris_4",
                                              "blackman_nuttall",
                                              "norton_beer_weak",
                                              "norton_beer_medium",
                                              "norton_beer_strong"};
  return names;
}

double window_value(const WindowChoice& window, double u) {
  if (u > 1) return 0;
  const double c1 = std::cos(pi * u);
  const double c2 = std::cos(2 * pi * u);
  const double c3 = std::cos(3 * pi * u);
  const double p = 1 - u * u;
  const std::array values{1.0,
                          1 - u,
                          0.5 + 0.5 * c1,
                          0.54 + 0.46 * c1,
                          0.42323 + 0.49755 * c1 + 0.07922 * c2,
                          0.35875 + 0.48829 * c1 + 0.14128 * c2 + 0.01168 * c3,
                          0.3635819 + 0.4891775 * c1 + 0.1365995 * c2 + 0.0106411 * c3,
                          0.384093 - 0.087577 * p + 0.703484 * p * p,
                          0.152442 - 0.136176 * p + 0.983734 * p * p,
                          0.045335 + 0.554883 * p * p + 0.399782 * p * p * p * p};
  const double taper = window.edge_taper > 0 ? std::min((1 - u) / window.edge_taper, 1.0) : 1;
  return values.at(std::ranges::find(window_names(), window.name) - window_names().begin()) * taper;
}

std::string Formula::stages() const {
  std::string text;
  if (fit_order == 0) text += "dc_removal, ";
  if (fit_order == 1) text += "dc_removal: {method: linear}, ";
  if (fit_order > 1)
    text += fmt::format("dc_removal: {{method: polynomial, order: {}}}, ", fit_order);
  if (search && search->first == search->second) {
    text += fmt::format("zpd: {{index: {}}}, ", search->first);
  } else if (search) {
    text += fmt::format("zpd: {{search: [{}, {}]}}, ", search->first, search->second);
  }
  const std::string window =
      apodization ? fmt::format("apodization: {{{}}}, ", window_options(*apodization)) : "";
  const std::string correction =
      phase_method.empty() ? ""
                           : fmt::format("phase_correction: {{method: {}, ramp: {}, {}{}{}}}, ",
                                         phase_method, ramp, window_options(phase_window),
                                         optional_key("ramp_half_width", ramp_half_width),
                                         optional_key("length", phase_length));
  return text + (apodize_after_phase ? correction + window : window + correction) +
         fmt::format("fft: {{length: {}}}", length);
}

DirectSum::DirectSum(const Formula& formula, Row x, double step) {
  const Index last = std::ssize(x) - 1;
  if (formula.fit_order >= 0) subtract_fit(x, formula.fit_order);
  const auto [from, to] = formula.search.value_or(std::pair<Index, Index>(0, last));
  zpd = std::max_element(x.begin() + from, x.begin() + to + 1,
                         [](double a, double b) { return std::abs(a) < std::abs(b); }) -
        x.begin();
  const Index short_wing = std::min(zpd, last - zpd);

  const auto apodize = [&] {
    if (!formula.apodization) return;
    const Index given = formula.apodization->half_width;
    x = windowed(x, zpd, *formula.apodization, given > 0 ? given : last - short_wing, last);
  };
  if (!formula.apodize_after_phase) apodize();
  if (formula.phase_method == "mertz") {
    const Index given = formula.phase_window.half_width;
    const Index half_width = std::min(given > 0 ? given : 128, short_wing);
    phase = sum_directly(windowed(x, zpd, formula.phase_window, half_width, short_wing), zpd,
                         formula.phase_length > 0 ? formula.phase_length : formula.length, step);
    if (formula.phase_length > 0) phase = interpolate_unwrapped(phase, formula.length);
    apply_ramp(x, zpd, formula);
  }
  if (formula.apodize_after_phase) apodize();

  spectrum = transform = sum_directly(x, zpd, formula.length, step);
  for (std::size_t k = 0; k < spectrum.size(); ++k) {
    if (formula.phase_method == "magnitude") spectrum[k] = std::abs(transform[k]);
    if (!phase.empty())
      spectrum[k] = std::real(transform[k] * std::polar(1.0, -std::arg(phase[k])));
  }
}

double DirectSum::error_of(const Spectrum& other) const {
  double strongest_phase = 0;
  for (const auto& bin : phase) strongest_phase = std::max(strongest_phase, std::abs(bin));
  double difference = 0;
  double norm = 0;
  for (std::size_t k = 0; k < spectrum.size(); ++k) {
    norm += std::norm(transform[k]);
    if (phase.empty() || std::abs(phase[k]) > 1e-3 * strongest_phase)
      difference += std::norm(other.at(k) - spectrum[k]);
  }
  return std::sqrt(difference / norm);
}

}  // namespace centerburst::test
