#include "stages/sweeps.hpp"

namespace centerburst {

OptionSpec reject_outliers_option(TypedField field) {
  return {
      .name = "reject_outliers",
      .type = OptionType::boolean,
      .help = "leaves out dead, dim and disturbed sweeps, of sources too; otherwise they only warn",
      .fallback = "false",
      .field = field,
      .is_new = true};
}

bool rejects_outliers(const StageContext& context) {
  const auto is_set_in = [&](std::string_view name) {
    const Options* stage = context.find_stage(name);
    return stage != nullptr && stage->get<bool>("reject_outliers");
  };
  return is_set_in("co_add") || is_set_in("average_sweeps");
}

ReferencePixel take_chosen_sweeps(const op::SweepChoice& choice, const Signal& input,
                                  const Shape& position, Index start, Index step,
                                  const Upstream& upstream,
                                  FunctionRef<void(Index, ReferencePixel&)> take) {
  for (bool rejects = choice.rejects;; rejects = false) {
    std::optional<ReferencePixel> last;
    std::uint32_t flags = 0;
    Shape place = position;
    for (Index sweep = start; sweep < input.sweeps(); sweep += step) {
      if (input.sweep_axis) place[*input.sweep_axis] = sweep;
      ReferencePixel pixel = upstream(place);
      const bool is_rejected =
          choice.verdicts.is_used && upstream.context->verdict(sweep).is_rejected;
      if (rejects && (is_rejected || (pixel.flags & op::SweepChoice::without_value) != 0)) {
        flags |= flag::sweep_rejected;
        continue;
      }
      take(sweep, pixel);
      flags |= pixel.flags;
      last = std::move(pixel);
    }
    if (!last) continue;
    last->position = position;
    last->flags = flags;
    return std::move(*last);
  }
}

}  // namespace centerburst
