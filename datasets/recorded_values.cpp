#include "datasets/recorded_values.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/error.hpp"
#include "core/names.hpp"
#include "core/overloaded.hpp"
#include "core/units.hpp"

#include "datasets/formats/text.hpp"
#include "datasets/recorded_opd.hpp"

namespace centerburst {
namespace {

std::optional<double> number_in(const Attribute& attribute) {
  using Number = std::optional<double>;
  return std::visit(
      Overloaded{[](const std::string& text) { return formats::parse_number<double>(text); },
                 [](Index whole) { return Number(static_cast<double>(whole)); },
                 [](double number) { return Number(number); },
                 [](const auto& /*list*/) { return Number(); }},
      attribute.value);
}

double read_attribute(const Options& request, bool is_temperature, const CubeReader& cube,
                      const std::string& title) {
  const auto name = request.get<std::string>("attribute");
  const auto refuse = [&](const std::string& problem) {
    fail(ErrorKind::input, "{}: {} needs the attribute {} of {}, {}", request.place(),
         request.name(), formats::in_quotes(name), title, problem);
  };
  const std::vector<Attribute> attributes = cube.attributes();
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  if (found == attributes.end()) {
    constexpr std::size_t most_listed = 10;
    std::vector<std::string> others;
    for (const Attribute& other : attributes) {
      if (number_in(other) && others.size() < most_listed)
        others.push_back(formats::in_quotes(other.name));
    }
    refuse(others.empty() ? "and neither that nor the file's root has one with a number."
                          : fmt::format("and that and the file's root have only {}.",
                                        fmt::join(others, ", ")));
  }
  double number = number_in(*found).value_or(NAN);
  if (!std::isfinite(number)) refuse("which must be one number, with a decimal point and no unit.");
  constexpr double zero_celsius = 273.15;
  if (is_temperature && request.get<std::string>("unit") == "celsius") number += zero_celsius;
  if (is_temperature && number <= 0)
    refuse(fmt::format("which gives {:g} K. If it is in Celsius, add unit: celsius.", number));
  return number;
}

}  // namespace

void look_up_attributes(Options& options, const CubeReader& cube, const std::string& title) {
  for (const Options::Entry& entry : options.entries()) {
    if (entry.source.empty() || entry.spec->members.front().name != "attribute") continue;
    options.set_looked_up(
        entry.spec->name,
        read_attribute(entry.source.front(), entry.spec->type == OptionType::positive_real, cube,
                       title));
  }
}

void look_up_unit(Options& source, const CubeReader& cube, const std::string& title) {
  if (!source.name().ends_with(".opd_positions") || source.find<std::string>("unit")) return;
  const std::vector<Attribute> attributes = cube.attributes();
  const auto units = std::ranges::find(attributes, "units", &Attribute::name);
  const auto* text = units != attributes.end() ? std::get_if<std::string>(&units->value) : nullptr;
  if (const auto symbol = symbol_of_length_unit(text != nullptr ? *text : ""))
    return source.set("unit", std::string(*symbol));
  source.reject("unit",
                fmt::format("is missing, and {} has {}. Add it: m, cm, mm, um or nm.", title,
                            text != nullptr ? "the units " + formats::in_quotes(*text)
                                            : "no attribute units"));
}

std::vector<double> recorded_wavenumbers(const CubeReader& list,
                                         const std::filesystem::path& file) {
  const Shape& shape = list.info().shape;
  if (squeezed(shape).size() != 1) return {};
  const Axis axis = list.describe_axis(std::ranges::max_element(shape) - shape.begin());
  const std::optional<double> length = centimetres_per_unit(axis);
  std::vector<double> wavenumbers;
  // A wavelength without a unit could be anything.
  if (!length && canonical_name(axis.name).starts_with("wavelength")) return {};
  axis.coordinates.for_each_number([&](Index /*position*/, double value) {
    wavenumbers.push_back(length ? 1 / (value * *length) : value);
  });
  if (!wavenumbers.empty()) return wavenumbers;

  const std::string beside =
      std::filesystem::path(list.info().dataset).replace_filename("wavenumber");
  if (std::ranges::count(list_datasets(file, {}), beside) == 0) return {};
  const auto coordinates = open_cube(file, beside);
  return coordinates->info().shape == shape ? read_as_doubles(*coordinates, Box::whole(shape))
                                            : wavenumbers;
}

}  // namespace centerburst
