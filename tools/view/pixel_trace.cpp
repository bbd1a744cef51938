#include "tools/view/pixel_trace.hpp"

#include <algorithm>
#include <map>

#include "pipeline/reference.hpp"
#include "stages/reference_pixel.hpp"
#include "tools/results/phase.hpp"
#include "tools/view/shown_cube.hpp"

namespace centerburst::view {
namespace {

/// What a stage multiplies by: what it makes of a pixel whose samples are all 1.
ReferencePixel weights_of(const Stage& stage, ReferencePixel pixel) {
  pixel.x = Values::Ones(pixel.x.rows(), 1);
  const auto ones = [&](const Shape& /*position*/, std::optional<IndexRange> /*samples*/) {
    return pixel;
  };
  return stage.evaluate(pixel.position, {pixel.context, ones});
}

class PixelTrace {
 public:
  PixelTrace(const engine::Plan& plan, Index sweep) : plan_(plan), sweep_(sweep) {
    const auto first_of = [&](std::initializer_list<std::string_view> names) {
      return std::ranges::find_first_of(chain_.stages, names, {}, &Chain::Link::name) -
             chain_.stages.begin();
    };
    binning_ = chain_.has_stage("binning") ? first_of({"binning"}) + 1 : 0;
    weighing_ = first_of({"apodization", "phase_correction", "fft", "matched_filter"});
    transform_ = first_of({"fft"});
    comparison_ = first_of({"ratio", "calibration"});
  }

  /// Sees the pixel on its way into the link of that number.
  void visit(Index link, const ReferencePixel& pixel) {
    if (!is_followed(link, pixel)) return;
    if (!curves_.contains("stored")) add("stored", pixel.x);
    if (link == weighing_) {
      add("corrected", pixel.x);
      flags_ = pixel.flags;
    }
    if (!pixel.is_usable()) return;
    if (link >= weighing_ && link <= transform_ && chain_.output.zpd_level && !zpd_ &&
        (link == transform_ || chain_.stages[link].name != "zpd"))
      zpd_ = pixel.zpd;
    if (link == std::ssize(chain_.stages)) return;
    note_weights(link, pixel);
    if (link == transform_) curves_.emplace("phase", phase_curve(chain_, pixel));
    if (link == comparison_) note_sources(pixel);
  }

  [[nodiscard]] Json add_to(Payload& payload) {
    if (window_.size() > 0) add("window", window_);
    std::vector<Json::Member> curves;
    curves.reserve(curves_.size());
    for (const auto& [name, curve] : curves_) curves.push_back({name, curve.add_to(payload)});
    return Json::object({{"curves", Json::object(curves)},
                         {"zpd", zpd_ ? Json(*zpd_) : Json()},
                         {"flags", flags_},
                         {"sources", sources_}});
  }

 private:
  [[nodiscard]] bool is_followed(Index link, const ReferencePixel& pixel) {
    if (const auto axis = chain_.output.sweep_axis; axis && chain_.output.is_averaged) {
      // After co_add there is one for each direction, and after the mean only one.
      Index sweeps = chain_.program.sweeps;
      for (const Chain::Link& done : std::span(chain_.stages).first(link)) {
        if (done.name == "co_add") sweeps = chain_.output.directions.value_or(1);
        if (done.name == "average_sweeps") sweeps = 1;
      }
      if (pixel.position[*axis] != sweep_ % sweeps) return false;
    }
    // Of the pixels that are binned, a dead one would tell nothing.
    if (!pixel.is_usable() && link < binning_) return false;
    return seen_.insert(link).second;
  }

  void note_weights(Index link, const ReferencePixel& pixel) {
    const auto& [name, stage] = chain_.stages[link];
    // A calibration's ramp is the first of the links that have the transform's name.
    const bool is_ramp = name == "phase_correction" ||
                         (link == transform_ && chain_.find_op<op::Calibrate>() != nullptr);
    if (name != "apodization" && !is_ramp) return;
    const ReferencePixel weights = weights_of(*stage, pixel);
    if (!is_ramp) {
      window_ = window_.size() > 0 ? Values(window_ * weights.x) : weights.x;
      return;
    }
    if (!(weights.x == 1).all()) add("ramp", weights.x);
    if (const Values& segment = weights.phase_segment; segment.size() > 0) {
      const Index first = pixel.zpd - segment.rows() / 2;
      add("phase_window", segment, static_cast<double>(first));
    }
  }

  void note_sources(const ReferencePixel& pixel) {
    std::vector<std::pair<const char*, TableSlot>> slots;
    if (const auto* ratio = chain_.find_op<op::Ratio>())
      slots = {{"background", ratio->background.slot}};
    if (const auto* calibrate = chain_.find_op<op::Calibrate>())
      slots = {{"hot", calibrate->hot.slot}, {"cold", calibrate->cold.slot}};
    const Index table = chain_.program.tables[slots.front().second].number;
    const Signal& axis = plan_.table_origins()[table].chain.value().output;
    const double start = axis.coordinate(0);
    const double step = axis.coordinate(1) - start;
    add("scene", pixel.x, start, step);
    for (const auto& [name, slot] : slots) add(name, pixel.table(slot), start, step);
    sources_ = Json::object(
        {{"axis_name", axis.axis_name()}, {"axis_unit", axis.axis_unit()}, {"units", axis.units}});
  }

  void add(const std::string& name, const Values& values, double start = 0, double step = 1) {
    curves_.try_emplace(name, values, most_curve_values, start, step);
  }

  const engine::Plan& plan_;
  const Chain& chain_ = plan_.spectra();
  Index sweep_;
  /// The links before this get single pixels of a block.
  Index binning_;
  /// The first links that weigh the samples, transform them and compare them with sources.
  Index weighing_;
  Index transform_;
  Index comparison_;

  std::set<Index> seen_;
  std::map<std::string, Curve> curves_;
  /// The product of all windows.
  Values window_;
  std::optional<Index> zpd_;
  std::uint32_t flags_ = 0;
  Json sources_;
};

}  // namespace

Json trace_pixel(const engine::Plan& plan, const Tile& tile, Index sweep, Payload& payload) {
  PixelTrace trace(plan, sweep);
  trace_reference(plan.spectra(), tile, 0,
                  [&](Index link, const ReferencePixel& pixel) { trace.visit(link, pixel); });
  return trace.add_to(payload);
}

}  // namespace centerburst::view
