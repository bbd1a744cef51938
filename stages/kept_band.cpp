#include "stages/kept_band.hpp"

#include <algorithm>
#include <utility>

#include "core/units.hpp"

namespace centerburst {

void KeptBand::narrow(const Options* stage) {
  if (stage == nullptr) return;
  double min = stage->find<double>("min").value_or(lowest);
  double max = stage->find<double>("max").value_or(highest);
  const auto length =
      stage->name() == "resample" ? centimetres_in(stage->get<std::string>("unit")) : std::nullopt;
  if (length) min = 1 / (*length * std::exchange(max, 1 / (*length * min)));
  lowest = std::max(lowest, min);
  highest = std::min(highest, max);
}

}  // namespace centerburst
