#include "tools/report/result_part.hpp"

#include <numbers>
#include <utility>

namespace centerburst::report {
namespace {

// Escaping can make text six times as long.
constexpr std::size_t most_config_bytes = 32 * kibibyte;
constexpr Index most_offset_values = 4096;

/// A scan's mean speed is taken off, as it would dwarf all else.
std::vector<Json::Member> add_offsets(const Motion& motion, bool is_scan, Page& page) {
  const Index frames = motion.frames();
  const auto path = Eigen::Array2Xd::Map(motion.offsets.data(), 2, frames).transpose();
  const double travel = is_scan ? path(frames - 1, 0) : 0;
  const auto even = Eigen::ArrayXd::LinSpaced(frames, 0, travel);
  std::vector<Json> curves{Curve(path.col(0) - even, most_offset_values).add_to(page),
                           Curve(path.col(1), most_offset_values).add_to(page)};
  if (const std::vector<double>& angles = motion.rotations; !angles.empty()) {
    const auto degrees = Eigen::ArrayXd::Map(angles.data(), frames) * (180 / std::numbers::pi);
    curves.push_back(Curve(degrees, most_offset_values).add_to(page));
  }
  return {{"offsets", Json::array(curves)},
          {"speed", is_scan ? Json(travel / static_cast<double>(frames - 1)) : Json()}};
}

}  // namespace

void ResultPart::observe(const ResultTile& tile) {
  spectra_.observe(tile);
  examples_.observe(tile);
  maps_.observe(tile);
}

std::string ResultPart::finish(Page page, std::vector<Json::Member> description,
                               const std::string& config, const Motion* motion,
                               bool is_scan) const {
  description.insert(description.end(), {{"config", clipped(config, most_config_bytes)},
                                         {"is_config_cut", config.size() > most_config_bytes},
                                         {"axes", facts_.describe_axes(spectra_.step())},
                                         {"spectra", spectra_.add_to(page)},
                                         {"examples", examples_.add_to(page)},
                                         {"maps", maps_.add_to(page)}});
  if (motion != nullptr)
    std::ranges::copy(add_offsets(*motion, is_scan, page), std::back_inserter(description));
  return std::move(page).finish(Json::object(description));
}

}  // namespace centerburst::report
