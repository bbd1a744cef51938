#include "core/units.hpp"

#include <algorithm>
#include <array>

#include "core/names.hpp"

namespace centerburst {
namespace {

struct LengthUnit {
  std::string_view symbol;
  double centimetres;
  std::array<std::string_view, 5> names;
};

const LengthUnit* find_length_unit(std::string_view spelling) {
  static constexpr std::array<LengthUnit, 5> units{
      {{"m", 100, {"meter", "metre"}},
       {"cm", 1, {"centimeter", "centimetre"}},
       {"mm", 0.1, {"millimeter", "millimetre"}},
       {"um", 1e-4, {"micrometer", "micrometre", "micron", "\u00b5m", "\u03bcm"}},
       {"nm", 1e-7, {"nanometer", "nanometre"}}}};
  std::string name = canonical_name(spelling);
  std::erase(name, ' ');
  const std::string singular = name.ends_with('s') ? name.substr(0, name.size() - 1) : name;
  const auto* found = std::ranges::find_if(units, [&](const LengthUnit& unit) {
    return name == unit.symbol ||
           (!singular.empty() && std::ranges::count(unit.names, singular) > 0);
  });
  return found != units.end() ? found : nullptr;
}

}  // namespace

std::optional<std::string_view> symbol_of_length_unit(std::string_view spelling) {
  const LengthUnit* unit = find_length_unit(spelling);
  return unit != nullptr ? std::optional(unit->symbol) : std::nullopt;
}

std::optional<double> centimetres_in(std::string_view spelling) {
  const LengthUnit* unit = find_length_unit(spelling);
  return unit != nullptr ? std::optional(unit->centimetres) : std::nullopt;
}

}  // namespace centerburst
