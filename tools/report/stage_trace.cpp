#include "tools/report/stage_trace.hpp"

#include <algorithm>
#include <utility>

#include "stages/reference_pixel.hpp"
#include "tools/results/phase.hpp"

namespace centerburst::report {
namespace {

/// For all interferograms together: 0.35 MB of the page.
constexpr Index most_trace_values = 64 * kibibyte;

/// Where a run validates, its memory budget has room for most of what the reference takes.
Index room_for_reference(const Config& config) {
  return (validation_mode(config.run) == Validate::none ? 16 : 128) * mebibyte;
}

/// The first of the tile's pixels from `start` on, and round again, that has none of `flags`.
std::optional<Index> find_without(std::uint32_t flags, const Tile& tile, Index start) {
  for (Index i = 0, count = tile.pixels(); i < count; ++i) {
    if (const Index pixel = (start + i) % count; (tile.flags[pixel] & flags) == 0) return pixel;
  }
  return std::nullopt;
}

}  // namespace

StageTrace::StageTrace(const OpenedInput& input)
    : chain_(input.plan->spectra()),
      steps_{{"input"}},
      fits_in_memory_(chain_.reference_bytes() <= room_for_reference(input.config)),
      centre_(chain_.output.pixels) {
  if (!fits_in_memory_) return;
  for (Index& coordinate : centre_) coordinate /= 2;
  for (const auto& [name, stage] : chain_.stages) {
    if (name == "fft" || name == "matched_filter") break;
    steps_.push_back({name});
  }
}

void StageTrace::observe(const Tile& tile) {
  if (!fits_in_memory_ || chain_.reads_spectra()) return;
  const bool is_central = volume(intersect(tile.box, Box::at(centre_)).extent) > 0;
  const Index start = is_central ? tile.box.offset_of(centre_) : 0;
  // A ratio leaves bins undefined in pixels that are as good as any.
  std::optional<Index> pixel = find_without(~flag::undefined, tile, start);
  Choice choice = is_central ? Choice::central : Choice::unflagged;
  if (!pixel) {
    pixel = find_without(flag::unusable, tile, start);
    choice = is_central ? Choice::central_but_flagged : Choice::flagged;
  }
  const std::scoped_lock lock(mutex_);
  if (!pixel || choice >= choice_) return;
  choice_ = choice;
  follow(tile, *pixel);
}

void StageTrace::follow(const Tile& tile, Index pixel) {
  position_ = tile.box.point_at(pixel);
  // Of the pixels that a stage joins, such as sweeps, the first usable one is shown.
  std::vector<bool> is_seen(steps_.size());
  trace_reference(chain_, tile, pixel, [&](Index stages, const ReferencePixel& state) {
    if (stages >= std::ssize(steps_) || is_seen[stages] || !state.is_usable()) return;
    is_seen[stages] = true;
    steps_[stages].interferogram.emplace(state.x, most_trace_values / std::ssize(steps_));
    if (stages + 1 < std::ssize(steps_)) return;
    if (chain_.output.zpd_level) zpd_ = state.zpd;
    if (chain_.output.is_spectrum()) phase_ = phase_curve(chain_, state);
  });
}

Json StageTrace::add_to(Page& page) const {
  if (choice_ == Choice::none)
    return Json::object(
        {{"fits_in_memory", fits_in_memory_}, {"reads_spectra", chain_.reads_spectra()}});
  std::vector<Json> steps;
  for (const auto& [stage, interferogram] : steps_) {
    if (stage.empty()) continue;
    steps.push_back(Json::object(
        {{"stage", stage}, {"curve", interferogram ? interferogram->add_to(page) : Json()}}));
  }
  return Json::object({{"position", Json::array_of(position_)},
                       {"zpd", zpd_ ? Json(*zpd_) : Json()},
                       {"steps", Json::array(steps)},
                       {"phase", phase_ ? phase_->add_to(page) : Json()}});
}

}  // namespace centerburst::report
