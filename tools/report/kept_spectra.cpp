#include "tools/report/kept_spectra.hpp"

#include <algorithm>
#include <cmath>

namespace centerburst::report {
namespace {

constexpr std::size_t most_axis_bytes = 200;
constexpr Index run_length = 64;
constexpr std::uint16_t top_level = 0xfffe;
constexpr std::uint16_t no_value = 0xffff;

/// Pixels are thinned only once their spectra are down to this, at which 64 x 64 of them fit.
constexpr Index least_runs_per_pixel = 11;
constexpr Index most_runs_per_pixel = 512;
/// 8.2 MB of the page.
constexpr Index most_runs = least_runs_per_pixel * 64 * 64;

Index room_for_values(const ResultFacts& facts) {
  return run_length *
         std::clamp(most_runs / volume(facts.pixels), least_runs_per_pixel, most_runs_per_pixel);
}

}  // namespace

KeptSpectra::KeptSpectra(const ResultFacts& facts)
    : facts_(facts),
      envelope_(facts.length, facts.is_complex, room_for_values(facts)),
      runs_per_pixel_(ceil_div(envelope_.values(), run_length)),
      thinning_(facts.pixels, most_runs / runs_per_pixel_),
      levels_(thinning_.blocks() * runs_per_pixel_ * run_length),
      extremes_(thinning_.blocks() * runs_per_pixel_ * 2),
      flags_(thinning_.blocks()) {}

void KeptSpectra::observe(const ResultTile& tile) {
  const Index parts = facts_.is_complex ? 2 : 1;
  thinning_.for_each_kept(tile.box, [&](Index block, const Shape& position) {
    const Index pixel = tile.box.offset_of(position);
    const float* spectrum = tile.values + pixel * parts * facts_.length;
    const std::vector<float> values =
        envelope_.of(Eigen::ArrayXXf::Map(spectrum, parts, facts_.length).transpose());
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

Index KeptSpectra::unused_bytes() const {
  return (most_runs * run_length - std::ssize(levels_)) * size_of<std::uint16_t>;
}

Json KeptSpectra::add_to(Page& page) const {
  return Json::object({{"name", clipped(facts_.axis_name, most_axis_bytes)},
                       {"unit", clipped(facts_.axis_unit, most_axis_bytes)},
                       {"layout", envelope_.to_json(facts_.start, facts_.step)},
                       {"steps", Json::array_of(step())},
                       {"run_length", run_length},
                       {"runs_per_pixel", runs_per_pixel_},
                       {"top_level", top_level},
                       {"levels", page.add(levels_)},
                       {"extremes", page.add(extremes_)},
                       {"flags", page.add(flags_)}});
}

}  // namespace centerburst::report
