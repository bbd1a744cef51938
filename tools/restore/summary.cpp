#include "tools/restore/summary.hpp"

#include <fmt/format.h>

#include <Eigen/Core>

#include "centerburst/version.hpp"
#include "pipeline/checks/verdicts.hpp"

namespace centerburst {
namespace {

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json compute_json(const Summary& summary) {
  std::vector<Json::Member> members;
  for (const ComputeTime& time : summary.compute_times) {
    members.push_back(
        {to_string(time.backend),
         Json::object({{"seconds", time.seconds},
                       {"threads", time.threads},
                       {"measured_pixels", time.measured_pixels},
                       {"scaled_from_sample", time.measured_pixels < summary.pixels()}})});
  }
  return Json::object(members);
}

Json motion_json(const std::optional<MotionSummary>& motion) {
  if (!motion) return {};
  return Json::object({{"frames", motion->frames},
                       {"columns_per_frame", or_null(motion->speed)},
                       {"range", Json::array({motion->range[0], motion->range[1]})},
                       {"rotation_range", or_null(motion->rotation_range)},
                       {"bridged_frames", motion->bridged_frames}});
}

Json sweeps_json(const Summary& summary) {
  if (summary.verdicts.empty()) return {};
  std::vector<double> slips(summary.verdicts.size());
  std::ranges::transform(summary.verdicts, slips.begin(), &SweepVerdict::whole_slip);
  return Json::object({{"slips", summary.has_slips ? Json::array_of(slips) : Json()},
                       {"rejected", Json::array_of(summary.rejected_sweeps())}});
}

Json wavenumber_json(const Summary& summary) {
  const Signal& output = summary.output;
  if (!output.is_spectrum()) return {};
  return Json::object({{"min", output.coordinate(0)},
                       {"max", output.coordinate(output.length - 1)},
                       {"step", output.coordinate(1) - output.coordinate(0)},
                       {"unit", output.axis_unit()},
                       {"resolution", or_null(summary.resolution)}});
}

}  // namespace

std::optional<MotionSummary> Summary::motion() const {
  if (!output.motion || is_motion_pending) return std::nullopt;
  const Index frames = output.motion->frames();
  Eigen::Array2Xd path = Eigen::Array2Xd::Map(output.motion->offsets.data(), 2, frames);
  std::optional<double> speed;
  if (output.frame_axis) {
    speed = path(0, frames - 1) / static_cast<double>(frames - 1);
    path.row(0) -= Eigen::ArrayXd::LinSpaced(frames, 0, path(0, frames - 1)).transpose();
  }
  const Eigen::Array2d range = path.rowwise().maxCoeff() - path.rowwise().minCoeff();
  std::optional<double> rotation_range;
  if (!output.motion->rotations.empty()) {
    const auto [least, most] = std::ranges::minmax(output.motion->rotations);
    rotation_range = most - least;
  }
  const std::vector<bool>& is_bridged = output.motion->is_bridged;
  return MotionSummary{frames,
                       speed,
                       {range[0], range[1]},
                       rotation_range,
                       std::count(is_bridged.begin(), is_bridged.end(), true)};
}

std::vector<Index> Summary::rejected_sweeps() const {
  return sweeps_where(verdicts, [](const SweepVerdict& verdict) { return verdict.is_rejected; });
}

std::string_view to_string(Summary::Status status) {
  return status == Summary::Status::done      ? "done"
         : status == Summary::Status::skipped ? "skipped"
                                              : "checked";
}

Json Summary::to_json() const {
  const std::string axis = output.axis_name();
  return Json::object(
      {{"status", to_string(status)},
       {"version", version},
       {"input", Json::object({{"path", input_path},
                               {"dataset", dataset},
                               {"shape", Json::array_of(input_shape)},
                               {"type", to_string(sample_format)},
                               {"opd_axis", opd_axis}})},
       {"output",
        Json::object({{"path", output_path},
                      {"shape", is_motion_pending ? Json() : Json::array_of(output.result_shape())},
                      {"complex", output.is_complex},
                      {"quantity", output.quantity},
                      {"units", output.units}})},
       {"pixels", is_motion_pending ? Json() : Json(pixels())},
       {output.is_spectrum() ? std::string_view(axis) : "wavenumber", wavenumber_json(*this)},
       {"typical_zpd", or_null(typical_zpd)},
       {"motion", motion_json(motion())},
       {"sweeps", sweeps_json(*this)},
       {"backend", to_string(backend.kind)},
       {"backend_description", backend_description},
       {"backend_reason", backend.reason},
       {"ranks", ranks},
       {"workers", workers},
       {"tile_pixels", tile_pixels},
       {"memory_bytes", memory_bytes},
       {"resumed_pixels", earlier_pixels},
       {"fresh_start_reason", fresh_start_reason.empty() ? Json() : Json(fresh_start_reason)},
       {"flagged", flagged.to_json()},
       {"validation", centerburst::to_json(validation)},
       {"checks", checks.to_json()},
       {"timings", timings.to_json()},
       {"compute", compute_json(*this)},
       {"warnings", Json::array_of(checks.warnings())}});
}

}  // namespace centerburst
