#include "tools/view/suspect_finder.hpp"

#include <algorithm>

namespace centerburst::view {

void SuspectFinder::observe(const ResultTile& tile) {
  const std::scoped_lock lock(mutex_);
  for_each_run(all_, tile.box, [&](const ContiguousRun& run) {
    for (Index i = 0; i < run.length; ++i) {
      const std::uint32_t flags = tile.flags[run.target + i];
      for (std::size_t kind = 0; kind < flag_names.size() && flags != 0; ++kind) {
        if ((flags & flag_names[kind].bit) != 0)
          firsts_[kind] = std::min(firsts_[kind], run.source + i);
      }
    }
  });
  if (tile.zpd == nullptr) return;
  for_each_run(tile.zpd_box, tile.box, [&](const ContiguousRun& run) {
    for (Index i = 0; i < run.length; ++i) {
      const Index zpd = tile.zpd[run.source + i];
      if ((tile.flags[run.target + i] & (flag::unusable | flag::no_burst)) != 0 ||
          (zpd >= earliest_.first && zpd <= latest_.first))
        continue;
      const Burst burst{zpd, all_.offset_of(tile.box.point_at(run.target + i))};
      if (zpd < earliest_.first) earliest_ = burst;
      if (zpd > latest_.first) latest_ = burst;
    }
  });
}

std::vector<Shape> SuspectFinder::positions_of(const Suspects& suspects) const {
  std::vector<Shape> positions;
  for (const Index number : suspects.pixels) {
    // A source may have been checked before its pixels were binned.
    Shape& position = positions.emplace_back(unravel(number, suspects.among));
    for (std::size_t axis = 0; axis < position.size(); ++axis)
      position[axis] /= ceil_div(suspects.among[axis], all_.extent[axis]);
  }
  for (std::size_t kind = 0; kind < flag_names.size(); ++kind) {
    if ((suspects.flags & flag_names[kind].bit) != 0 && firsts_[kind] != none)
      positions.push_back(all_.point_at(firsts_[kind]));
  }
  for (const auto& [zpd, number] : {earliest_, latest_}) {
    const auto& usual = suspects.usual_zpds;
    if (usual && number != none && (zpd < usual->first || zpd > usual->last))
      positions.push_back(all_.point_at(number));
  }
  return positions;
}

Json SuspectFinder::describe_warnings(const CheckList& checks) const {
  std::vector<Json> warnings;
  for (std::size_t i = 0; i < checks.warnings().size(); ++i) {
    const Suspects& suspects = checks.suspects()[i];
    std::vector<Json> pixels;
    for (const Shape& position : positions_of(suspects)) pixels.push_back(Json::array_of(position));
    const auto& zpds = suspects.usual_zpds;
    warnings.push_back(
        Json::object({{"text", checks.warnings()[i]},
                      {"flags", suspects.flags},
                      {"usual_zpds", zpds ? Json::array({zpds->first, zpds->last}) : Json()},
                      {"pixels", Json::array(pixels)}}));
  }
  return Json::array(warnings);
}

}  // namespace centerburst::view
