#include "tools/report/kept_spectra.hpp"

#include <algorithm>
#include <cmath>

namespace centerburst::report {
namespace {

constexpr Index run_length = 64;
constexpr std::uint16_t top_level = 0xfffe;
constexpr std::uint16_t no_value = 0xffff;

/// Pixels are thinned only once their spectra are down to this, at which 64 x 64 of them fit.
constexpr Index least_runs_per_pixel = 11;
constexpr Index most_runs_per_pixel = 512;
/// 8.2 MB of the page.
constexpr Index most_runs = least_runs_per_pixel * 64 * 64;

Index room_for_values(const Signal& output) {
  return run_length *
         std::clamp(most_runs / volume(output.pixels), least_runs_per_pixel, most_runs_per_pixel);
}

}  // namespace

KeptSpectra::KeptSpectra(const Signal& output)
    : output_(output),
      envelope_(output.length, output.is_complex, room_for_values(output)),
      runs_per_pixel_(ceil_div(envelope_.values(), run_length)),
      thinning_(output.pixels, most_runs / runs_per_pixel_),
      levels_(thinning_.blocks() * runs_per_pixel_ * run_length),
      extremes_(thinning_.blocks() * runs_per_pixel_ * 2),
      flags_(thinning_.blocks()) {}

void KeptSpectra::observe(const Tile& tile) {
  const Index parts = output_.is_complex ? 2 : 1;
  thinning_.for_each_kept(tile.box, [&](Index block, const Shape& position) {
    const Index pixel = tile.box.offset_of(position);
    const float* spectrum = tile.spectra + pixel * parts * output_.length;
    const std::vector<float> values =
        envelope_.of(Eigen::ArrayXXf::Map(spectrum, parts, output_.length).transpose());
    for (Index run = 0; run < runs_per_pixel_; ++run) {
      const auto rest = std::span(values).subspan(run * run_length);
      pack(rest.first(std::min(std::ssize(rest), run_length)), block * runs_per_pixel_ + run);
    }
    flags_[block] = static_cast<std::uint16_t>(tile.flags[pixel]);
  });
}

void KeptSpectra::pack(std::span<const float> values, Index run) {
  const auto array = Eigen::ArrayXf::Map(values.data(), std::ssize(values));
  const double lowest = extremes_[2 * run] = array.minCoeff<Eigen::PropagateNumbers>();
  const double highest = extremes_[2 * run + 1] = array.maxCoeff<Eigen::PropagateNumbers>();
  const double scale = highest > lowest ? top_level / (highest - lowest) : 0;
  std::ranges::transform(values, &levels_[run * run_length], [&](float value) {
    return std::isnan(value) ? no_value
                             : static_cast<std::uint16_t>(std::lrint((value - lowest) * scale));
  });
}

Json KeptSpectra::add_to(Page& page) const {
  const double start = output_.coordinate(0);
  return Json::object({{"name", output_.axis_name()},
                       {"unit", output_.axis_unit()},
                       {"layout", envelope_.to_json(start, output_.coordinate(1) - start)},
                       {"steps", Json::array_of(step())},
                       {"run_length", run_length},
                       {"runs_per_pixel", runs_per_pixel_},
                       {"top_level", top_level},
                       {"levels", page.add(levels_)},
                       {"extremes", page.add(extremes_)},
                       {"flags", page.add(flags_)}});
}

}  // namespace centerburst::report
