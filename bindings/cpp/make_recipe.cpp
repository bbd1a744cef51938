#include "centerburst/stages.hpp"

#include <fmt/format.h>

#include "pipeline/config/sections.hpp"
#include "stages/registry.hpp"

namespace centerburst {

Recipe make_recipe(const Instrument& instrument, const std::vector<stage::Any>& stages,
                   const Axes& axes) {
  Recipe recipe;
  const Json input = write_typed(&axes, input_section().options, recipe);
  const Json sampling = write_typed(&instrument, instrument_section().options, recipe);
  recipe.config =
      fmt::format("input: {}\ninstrument: {}\nstages:\n", input.text(), sampling.text());
  for (const stage::Any& stage : stages) {
    const StageType& type = stage_types()[stage.index()];
    const void* typed = std::visit([](const auto& given) -> const void* { return &given; }, stage);
    const Json entry = Json::object({{type.name, write_typed(typed, type.options, recipe)}});
    recipe.config += "- " + entry.text() + "\n";
  }
  return recipe;
}

}  // namespace centerburst
