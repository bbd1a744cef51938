#include "pipeline/survey/lit_band.hpp"

#include <Eigen/Core>
#include <algorithm>

#include "kernels/survey/arithmetic.hpp"

namespace centerburst {
namespace {

/// The mean over both views, for each bin of a band.
Eigen::ArrayXd power_of_views(const survey::Views& views, const survey::Band& band) {
  Eigen::ArrayXd power = Eigen::ArrayXd::Zero(band.count);
  double rows = 0;
  for (const survey::Spectra& view : {views.hot, views.cold}) {
    for (int row = 0; row < view.rows(); ++row) {
      if (!view.is_usable(row / view.pixels, row % view.pixels)) continue;
      const auto* bins = reinterpret_cast<const std::complex<float>*>(
          view.row(row / view.pixels, row % view.pixels));
      power +=
          Eigen::ArrayXcf::Map(bins + band.first, band.count).cast<std::complex<double>>().abs2();
      ++rows;
    }
  }
  return power / rows;
}

}  // namespace

void find_lit_band(const survey::Scan& scan, survey::Views& views) {
  const survey::Band& band = scan.band;
  const Eigen::ArrayXd power = power_of_views(views, band);
  const Index block = ceil_div(band.count, survey::Views::most_cells);
  const Eigen::ArrayXd levels =
      power.head(band.count / block * block).reshaped(block, band.count / block).colwise().mean();
  const double peak = levels.maxCoeff();
  if (!(peak > 0)) return;
  // Above the noise, unless the band has been cropped to where all is light.
  const double least = std::max(peak / 50, std::min(2 * levels.minCoeff(), peak / 4));
  Index first = 0;
  Index end = levels.size();
  while (levels[first] < least) ++first;
  while (levels[end - 1] < least) --end;
  views.lit = {static_cast<int>(band.first + first * block),
               static_cast<int>((end - first) * block), band.origin, band.step};
  const Eigen::ArrayXd lit = power.segment(first * block, views.lit.count) / peak;
  views.unit = 1 / peak;

  constexpr double most_oversampling_without_gap = 1.1;
  constexpr int least_cells = 4;
  const int gap = scan.oversampling() > most_oversampling_without_gap ? 1 : 0;
  views.cell_pitch =
      std::max(static_cast<int>(ceil_div(views.lit.count, survey::Views::most_cells)), 1 + gap);
  views.cell_width = views.cell_pitch - gap;
  views.cells = views.lit.count / views.cell_pitch / 2 * 2;
  if (views.cells < least_cells) views.cells = 0;
  for (int cell = 0; cell < views.cells; ++cell) {
    const double level = lit.segment(Index{cell} * views.cell_pitch, views.cell_width).mean();
    views.cell_weights[cell] = static_cast<float>(1 / std::sqrt(level + 0.1));
  }

  const Eigen::ArrayXd frequency =
      Eigen::ArrayXd::LinSpaced(lit.size(), band.frequency(views.lit.first),
                                band.frequency(views.lit.first + views.lit.count - 1));
  const double centre = (lit * frequency).sum() / lit.sum();
  const double width = std::sqrt((lit * (frequency - centre).square()).sum() / lit.sum());
  views.radian = 1 / (survey::full_turn * std::hypot(centre, width));
  // A little more than the burst's own width, and most of a fringe.
  const double reach =
      std::max(1.2 / (survey::full_turn * width), 0.75 / std::hypot(centre, width));
  constexpr double longest_reach = 32;
  constexpr double most_steps = 48;
  views.reach = static_cast<int>(std::clamp(std::ceil(reach), 2.0, longest_reach));
  views.fine_step = std::max(1 / (8 * frequency.abs().maxCoeff()), views.reach / most_steps);
}

}  // namespace centerburst
