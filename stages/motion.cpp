#include "stages/motion.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace centerburst {

std::vector<double> read_offsets(const Options& source, const std::vector<Shape>& shapes,
                                 std::string_view expected, StageContext& context) {
  const ArrayInfo array = context.describe(source);
  const auto refuse = [&](std::string_view problem) {
    fail(ErrorKind::input, "{}: {}, {} ({}), {}.", source.place(), source.name(), array.title,
         to_string(array.shape), problem);
  };
  if (array.format.is_complex || std::ranges::count(shapes, squeezed(array.shape), squeezed) == 0)
    refuse(fmt::format("must be real, and {}: {}", to_string(shapes.front()), expected));
  std::vector<double> values = context.values(source);
  const auto bad = std::ranges::find_if(values, [](double x) { return !(std::abs(x) < 0x1p40); });
  if (bad != values.end()) {
    refuse(
        fmt::format("has {} as its value number {}. Fill the gap, for instance from its neighbours",
                    *bad, bad - values.begin()));
  }
  return values;
}

std::string describe_gaps(const Motion& motion, std::string_view flagged, std::string_view remedy) {
  const std::vector<bool>& bridged = motion.is_bridged;
  return fmt::format(
      "the motion could not be measured in {} of {} frames, first in frame {}, as happens over "
      "water or cloud, "
      "and was bridged there. {} have flag {} (gap). If you know the motion, give it as {}.",
      std::count(bridged.begin(), bridged.end(), true), bridged.size(),
      std::find(bridged.begin(), bridged.end(), true) - bridged.begin(), flagged, flag::gap,
      remedy);
}

OptionSpec interpolation_option(TypedField field) {
  return {.name = "interpolation",
          .type = OptionType::choice,
          .help =
              "between frames and pixels: a spline or a windowed sinc of 12 taps, or a line, which "
              "blurs edges into the spectra",
          .fallback = "cubic",
          .choices = {"cubic", "linear", "sinc"},
          .field = field,
          .is_new = true,
          .released_choice = "linear"};
}

InterpolationKind read_interpolation(const Options& options) {
  const auto name = options.get<std::string>("interpolation");
  return name == "cubic"    ? InterpolationKind::cubic
         : name == "linear" ? InterpolationKind::linear
                            : InterpolationKind::sinc;
}

}  // namespace centerburst
