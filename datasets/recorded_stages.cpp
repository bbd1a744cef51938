#include "datasets/recorded_stages.hpp"

#include <fmt/format.h>

namespace centerburst {
namespace {

constexpr std::string_view not_recorded = "the file does not say";

class StageWriter {
 public:
  explicit StageWriter(std::string name) : stage{std::move(name)} {}

  void require(std::string key, const std::optional<Index>& value) {
    stage.options.push_back({std::move(key), value ? fmt::to_string(*value) : "",
                             std::string(value ? "" : not_recorded)});
  }

  void require(std::string key, const Processing::Choice& choice) {
    const auto& [recorded, ours] = choice;
    const std::string remark = recorded.empty() ? std::string(ours.empty() ? not_recorded : "")
                               : ours.empty()
                                   ? "recorded as " + recorded + ", which restore does not know"
                                   : "recorded as " + recorded;
    stage.options.push_back({std::move(key), ours, remark});
  }

  /// Leaves out what is 0 or empty.
  template <class T>
  void offer(std::string key, const T& value, std::string remark = "") {
    if (value != T{})
      stage.options.push_back({std::move(key), fmt::to_string(value), std::move(remark)});
  }

  RecordedStage stage;
};

RecordedStage zpd_stage(const Measurement& measurement) {
  StageWriter zpd("zpd");
  if (measurement.zpd) {
    zpd.require("index", measurement.zpd);
  } else {
    zpd.offer("backward_offset", measurement.processing->backward_offset,
              "the backward sweep's centre, in samples from its peak");
  }
  return zpd.stage;
}

RecordedStage phase_stage(const Processing::Phase& phase) {
  StageWriter correction("phase_correction");
  correction.require("method", phase.method);
  if (phase.method.ours == "magnitude") return correction.stage;
  correction.require("window", phase.window);
  correction.require("half_width", phase.half_width);
  correction.offer("edge_taper", phase.edge_taper);
  correction.offer("length", phase.length.value_or(0), "the phase is linear between these bins");
  correction.offer("ramp", phase.ramp, phase.ramp == "none" ? "the scan is double-sided" : "");
  correction.offer("ramp_half_width", phase.ramp_half_width.value_or(0));
  return correction.stage;
}

}  // namespace

std::vector<RecordedStage> recorded_stages(const Measurement& measurement) {
  const Processing& processing = *measurement.processing;
  StageWriter apodization("apodization");
  apodization.require("window", processing.window);
  apodization.require("half_width", processing.half_width);
  apodization.offer("edge_taper", processing.edge_taper);
  StageWriter fft("fft");
  fft.require("length", processing.transform_length);
  return {{"dc_removal"},
          zpd_stage(measurement),
          phase_stage(processing.phase),
          apodization.stage,
          fft.stage};
}

}  // namespace centerburst
