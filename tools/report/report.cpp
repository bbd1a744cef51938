#include "tools/report/report.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "tools/report/pixel_axes.hpp"

namespace centerburst {
namespace report {
namespace {

// Escaping can make text six times as long.
constexpr std::size_t most_config_bytes = 32 * kibibyte;
constexpr std::size_t most_message_bytes = 500;
constexpr std::size_t most_warnings = 16;

constexpr Index most_offset_values = 4096;

Json bounded_summary(Summary summary) {
  summary.checks.shorten_warnings(
      most_warnings, [](const std::string& text) { return clipped(text, most_message_bytes); });
  for (std::string* name : {&summary.input_path, &summary.dataset, &summary.output_path})
    *name = clipped(*name, most_message_bytes);
  return summary.to_json();
}

/// A scan's mean speed is taken off, as it would dwarf all else.
Json add_offsets(const Signal& output, Page& page) {
  if (!output.motion) return {};
  const Index frames = output.motion->frames();
  const auto path = Eigen::Array2Xd::Map(output.motion->offsets.data(), 2, frames).transpose();
  const auto even =
      Eigen::ArrayXd::LinSpaced(frames, 0, output.frame_axis ? path(frames - 1, 0) : 0);
  std::vector<Json> curves{Curve(path.col(0) - even, most_offset_values).add_to(page),
                           Curve(path.col(1), most_offset_values).add_to(page)};
  if (const std::vector<double>& angles = output.motion->rotations; !angles.empty()) {
    const auto degrees = Eigen::ArrayXd::Map(angles.data(), frames) * (180 / std::numbers::pi);
    curves.push_back(Curve(degrees, most_offset_values).add_to(page));
  }
  return Json::array(curves);
}

}  // namespace
}  // namespace report

Report::Report(const OpenedInput& input)
    : input_(input),
      spectra_(input.plan->spectra().output),
      maps_(input.plan->spectra()),
      trace_(input) {}

void Report::observe(const Tile& tile) {
  spectra_.observe(tile);
  maps_.observe(tile);
  trace_.observe(tile);
}

std::string Report::page(const Summary& summary) const {
  const std::string config = input_.config.resolved();
  report::Page page;
  const Json description =
      Json::object({{"summary", report::bounded_summary(summary)},
                    {"config", report::clipped(config, report::most_config_bytes)},
                    {"is_config_cut", config.size() > report::most_config_bytes},
                    {"axes", report::describe_pixel_axes(input_, spectra_.step())},
                    {"spectra", spectra_.add_to(page)},
                    {"maps", maps_.add_to(page)},
                    {"trace", trace_.add_to(page)},
                    {"offsets", report::add_offsets(summary.output, page)}});
  return std::move(page).finish(description);
}

}  // namespace centerburst
