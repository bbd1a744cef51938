#include "pipeline/report/stage_trace.hpp"

#include <algorithm>
#include <utility>

#include "pipeline/report/phase.hpp"
#include "stages/reference_pixel.hpp"

namespace centerburst::report {
namespace {

/// For all interferograms together: 0.35 MB of the page.
constexpr Index most_trace_values = 64 * kibibyte;

/// Where a run validates, its memory budget has room for most of what the reference takes.
Index room_for_reference(const Config& config) {
  return (config.run.get<std::string>("validate") == "none" ? 16 : 128) * mebibyte;
}

/// The planner adds such a stage after each that has a source.
bool only_inherits_flags(const Stage& stage) {
  std::vector<Op> ops;
  stage.lower(ops);
  return !ops.empty() && std::holds_alternative<op::InheritFlags>(ops.front());
}

/// The first of the batch's pixels from `start` on, and round again, that has none of `flags`.
std::optional<Index> find_without(std::uint32_t flags, const Batch& batch, Index start) {
  for (Index i = 0, count = batch.pixels(); i < count; ++i) {
    if (const Index pixel = (start + i) % count; (batch.flags[pixel] & flags) == 0) return pixel;
  }
  return std::nullopt;
}

}  // namespace

StageTrace::StageTrace(const OpenedInput& input)
    : plan_(input.plan.spectra),
      steps_{{"input"}},
      fits_in_memory_(plan_.reference_bytes() <= room_for_reference(input.config)),
      centre_(plan_.output.pixels) {
  if (!fits_in_memory_) return;
  for (Index& coordinate : centre_) coordinate /= 2;
  auto configured = input.config.stages.begin();
  for (const auto& stage : plan_.stages) {
    const std::string_view name = only_inherits_flags(*stage) ? "" : (configured++)->type->name;
    if (name == "fft" || name == "matched_filter") break;
    steps_.push_back({name});
  }
}

void StageTrace::observe(const Batch& batch) {
  if (!fits_in_memory_) return;
  const bool is_central = volume(intersect(batch.tile, Box::at(centre_)).extent) > 0;
  const Index start = is_central ? batch.tile.offset_of(centre_) : 0;
  // A ratio leaves bins undefined in pixels that are as good as any.
  std::optional<Index> pixel = find_without(~flag::undefined, batch, start);
  Choice choice = is_central ? Choice::central : Choice::unflagged;
  if (!pixel) {
    pixel = find_without(flag::unusable, batch, start);
    choice = is_central ? Choice::central_but_flagged : Choice::flagged;
  }
  const std::scoped_lock lock(mutex_);
  if (!pixel || choice >= choice_) return;
  choice_ = choice;
  follow(batch, *pixel);
}

void StageTrace::follow(const Batch& batch, Index pixel) {
  position_ = batch.tile.point_at(pixel);
  // Of the pixels that a stage joins, such as sweeps, the first usable one is shown.
  std::vector<bool> is_seen(steps_.size());
  trace_reference(plan_, batch, pixel, [&](Index stages, const ReferencePixel& state) {
    if (stages >= std::ssize(steps_) || is_seen[stages] || !state.is_usable()) return;
    is_seen[stages] = true;
    steps_[stages].interferogram.emplace(state.x, most_trace_values / std::ssize(steps_));
    if (stages + 1 < std::ssize(steps_)) return;
    if (plan_.output.zpd_level) zpd_ = state.zpd;
    if (plan_.output.is_spectrum()) phase_ = phase_curve(plan_, state);
  });
}

Json StageTrace::add_to(Page& page) const {
  if (choice_ == Choice::none) return Json::object({{"fits_in_memory", fits_in_memory_}});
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
