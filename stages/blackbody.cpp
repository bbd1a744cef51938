// A view radiates e B(kelvin) + (1 - e) B(surroundings), e being its emissivity.

#include "stages/blackbody.hpp"

#include <fmt/core.h>

#include <map>

#include "core/error.hpp"
#include "kernels/planck.hpp"
#include "stages/path_options.hpp"
#include "stages/temperature.hpp"

namespace centerburst {
namespace {

double kelvin_of(const Options& view, std::string_view key) {
  return view.find_number(key) ? *view.find_number(key) : view.get<double>(key);
}

/// What turns a value per cm^-1 into one of the signal's.
double density_factor(const Signal& signal, Index position) {
  return signal.bins->is_per_wavelength ? signal.wavenumber(position) / signal.coordinate(position)
                                        : 1;
}

}  // namespace

OptionSpec blackbody_option(std::string_view name, std::string_view help, TypedField typed) {
  using Typed = stage::Calibration::Blackbody;
  const auto temperature = [](std::string_view key, std::string_view meaning, TypedField member) {
    return attribute_option(
        {.name = key, .type = OptionType::positive_real, .help = meaning, .field = member},
        {{.name = "unit",
          .type = OptionType::choice,
          .help = "that of the attribute",
          .fallback = "kelvin",
          .choices = {"kelvin", "celsius"}}});
  };
  OptionSpec emissivity = source_option(
      "emissivity",
      "1 unless given. A source has a wavenumber coordinate, or rows of a wavenumber and a value",
      field<&Typed::emissivity>);
  emissivity.type = OptionType::real;
  emissivity.min = 0;
  emissivity.max = 1;
  OptionSpec option = interferograms_option<&Typed::view, &Typed::paths>(
      name, help,
      {temperature("kelvin", "the blackbody's temperature", field<&Typed::kelvin>), emissivity,
       temperature("surroundings_kelvin",
                   "the temperature of what it reflects, for an emissivity below 1",
                   field<&Typed::surroundings_kelvin>),
       attribute_option({.name = "time",
                         .type = OptionType::real,
                         .help = "when it was viewed, for a list of views",
                         .field = field<&Typed::time>})});
  option.field = typed;
  option.may_repeat = true;
  return option;
}

SourceMix choose_views(const Options& calibration, std::string_view key, const Options& input) {
  const std::vector<Options>& views = calibration.source_list(key);
  if (views.size() == 1) return {{&views.front(), 1}};
  const auto time_of = [&](const Options& timed) {
    if (const auto time = timed.find_number("time")) return *time;
    timed.reject("time", fmt::format("is missing, and calibration.{} has several views. Add it, as "
                                     "a number or as {{attribute: NAME}}.",
                                     key));
  };
  std::map<double, const Options*> by_time;
  for (const Options& view : views) {
    if (const auto [other, is_new] = by_time.emplace(time_of(view), &view); !is_new)
      view.reject("time", fmt::format("is {}, as that of {} is. Check the two.", other->first,
                                      other->second->name()));
  }
  const double now = time_of(input);
  const auto later = by_time.lower_bound(now);
  if (later == by_time.end()) return {{by_time.rbegin()->second, 1}};
  if (later == by_time.begin() || later->first == now) return {{later->second, 1}};
  const auto earlier = std::prev(later);
  const double share = (now - earlier->first) / (later->first - earlier->first);
  return {{earlier->second, 1 - share}, {later->second, share}};
}

double mean_kelvin(const SourceMix& views) {
  double kelvin = 0;
  for (const auto& [view, share] : views) kelvin += share * kelvin_of(*view, "kelvin");
  return kelvin;
}

Blackbody::Blackbody(const Options& calibration, std::string_view key, const StageContext& context)
    : mix_(choose_views(calibration, key, context.input_section())) {
  for (const auto& [view, share] : mix_) {
    const double kelvin = kelvin_of(*view, "kelvin");
    Emissivity emissivity = read_emissivity(*view, context);
    const bool is_black =
        std::ranges::all_of(emissivity.points, [](const auto& point) { return point.value == 1; });
    views_.push_back({view->name(), share, kelvin,
                      is_black ? kelvin : kelvin_of(*view, "surroundings_kelvin"),
                      std::move(emissivity)});
  }
  if (mix_.size() > 1 || calibration.source_list(key).size() == 1) return;
  const auto now = context.input_section().get<double>("time");
  if (const auto then = mix_.front().source->get<double>("time"); then != now) {
    untimely_ = fmt::format(
        "input.time is {}, which lies outside the times of calibration.{}. The nearest view, at "
        "{}, serves, and a drift since then stays in the result.",
        now, key, then);
  }
}

Blackbody::Emissivity Blackbody::read_emissivity(const Options& view, const StageContext& context) {
  const Options* source = view.find_source("emissivity");
  if (source == nullptr) return {{{0, view.find<double>("emissivity").value_or(1)}}};
  const ArrayInfo array = context.describe(*source);
  const auto refuse = [&](std::string_view problem) {
    fail(ErrorKind::input, "{}: {}, {} ({}), {}", source->place(), source->name(), array.title,
         to_string(array.shape), problem);
  };
  constexpr Index most_values = mebibyte;
  if (array.format.is_complex || volume(array.shape) > most_values)
    refuse(fmt::format("must be real, with at most {} values.", most_values));
  const std::vector<double> values = context.values(*source);
  const std::vector<double> wavenumbers = context.wavenumbers(*source);
  Emissivity emissivity;
  if (wavenumbers.size() == values.size()) {
    for (std::size_t i = 0; i < values.size(); ++i)
      emissivity.points.push_back({wavenumbers[i], values[i]});
  } else if (array.shape.size() == 2 && array.shape[1] == 2) {
    for (std::size_t i = 0; i < values.size(); i += 2)
      emissivity.points.push_back({values[i], values[i + 1]});
  } else if (array.shape.size() == 2 && array.shape[0] == 2) {
    for (Index i = 0; i < array.shape[1]; ++i)
      emissivity.points.push_back({values[i], values[array.shape[1] + i]});
  } else {
    refuse(
        "does not say where its values lie. Give it a coordinate in cm-1 or with a unit of length, "
        "or store rows of a wavenumber and a value.");
  }
  for (const auto& [wavenumber, value] : emissivity.points) {
    if (!(value >= 0 && value <= 1) || !std::isfinite(wavenumber))
      refuse(fmt::format("is {:g} at {:g} cm-1, and must lie from 0 to 1.", value, wavenumber));
  }
  std::ranges::sort(emissivity.points, {}, &Emissivity::Point::wavenumber);
  return emissivity;
}

double Blackbody::Emissivity::at(double wavenumber) const {
  const auto above = std::ranges::upper_bound(points, wavenumber, {}, &Point::wavenumber);
  if (above == points.begin()) return above->value;
  const auto below = above - 1;
  if (above == points.end()) return below->value;
  return std::lerp(below->value, above->value,
                   (wavenumber - below->wavenumber) / (above->wavenumber - below->wavenumber));
}

double Blackbody::radiance(double wavenumber) const {
  double sum = 0;
  for (const View& view : views_) {
    sum += view.share * std::lerp(blackbody_radiance(wavenumber, view.surroundings_kelvin),
                                  blackbody_radiance(wavenumber, view.kelvin),
                                  view.emissivity.at(wavenumber));
  }
  return sum;
}

Eigen::ArrayXd Blackbody::reference(const Eigen::ArrayXd& wavenumbers) const {
  Eigen::ArrayXd sum = 0 * wavenumbers;
  for (const View& view : views_) {
    const Eigen::ArrayXd emissivity =
        wavenumbers.unaryExpr([&](double sigma) { return view.emissivity.at(sigma); });
    sum += view.share * emissivity * reference_radiance(wavenumbers, view.kelvin);
    if ((emissivity < 1).any())
      sum +=
          view.share * (1 - emissivity) * reference_radiance(wavenumbers, view.surroundings_kelvin);
  }
  return sum;
}

std::vector<std::string> Blackbody::warnings(double lowest, double highest) const {
  std::vector<std::string> found;
  if (untimely_) found.push_back(*untimely_);
  for (const View& view : views_) {
    const std::vector<Emissivity::Point>& points = view.emissivity.points;
    if (points.size() > 1 &&
        (points.front().wavenumber > lowest || points.back().wavenumber < highest)) {
      found.push_back(fmt::format(
          "{}.emissivity covers {:g} to {:g} cm-1, and keeps its last values out to {:g} and {:g}. "
          "Check its unit, or crop the spectrum.",
          view.name, points.front().wavenumber, points.back().wavenumber, lowest, highest));
    }
  }
  return found;
}

BlackbodyTables::BlackbodyTables(const Blackbody& hot, const Blackbody& cold,
                                 const Signal& signal) {
  for (const double wavenumber : wavenumbers_of(signal)) {
    const double factor = density_factor(signal, std::ssize(base));
    const double lower = cold.radiance(wavenumber);
    base.push_back(static_cast<float>(factor * lower));
    span.push_back(static_cast<float>(factor * (hot.radiance(wavenumber) - lower)));
  }
}

Eigen::ArrayXd reference_on_axis(const Blackbody& blackbody, const Signal& signal) {
  const std::vector<double> wavenumbers = wavenumbers_of(signal);
  return blackbody.reference(Eigen::ArrayXd::Map(wavenumbers.data(), signal.length)) *
         Eigen::ArrayXd::NullaryExpr(signal.length,
                                     [&](Index bin) { return density_factor(signal, bin); });
}

}  // namespace centerburst
