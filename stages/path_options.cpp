#include "stages/path_options.hpp"

#include <algorithm>

namespace centerburst {

OptionSpec opd_positions_option(std::string_view help, TypedField field) {
  return source_option(
      "opd_positions", help, field,
      {{.name = "unit",
        .type = OptionType::choice,
        .help = "m, cm, mm, um or nm, unless the dataset's attribute units says it",
        .choices = {"cm", "mm", "um", "nm", "m"}}});
}

Json write_typed_positions(const std::optional<ConstArray>& positions_cm, Recipe& recipe) {
  if (!positions_cm) return {};
  return Json::object({{"path", write_typed_array(*positions_cm, recipe)}, {"unit", "cm"}});
}

bool holds_interferograms(const Options& source) {
  return std::ranges::any_of(source.entries(), [](const Options::Entry& entry) {
    return entry.spec->name == "laser_signal";
  });
}

}  // namespace centerburst
