#include "datasets/output_contents.hpp"

#include <numeric>

#include "core/overloaded.hpp"

namespace centerburst {
namespace {

Scale last_axis(const Signal& signal, const std::string& name) {
  return {.path = "/" + name,
          .length = signal.length,
          .attributes = {{"units", signal.axis_unit()}},
          .computed = [signal](Index position) { return signal.coordinate(position); }};
}

/// A block lies at the mean of its pixels' coordinates, or has the label of the first.
Axis::Coordinates of_blocks(const Axis::Coordinates& coordinates, Index size) {
  const Overloaded join{[](std::monostate none) -> Axis::Coordinates { return none; },
                        [&](const std::vector<std::string>& labels) -> Axis::Coordinates {
                          std::vector<std::string> firsts;
                          for (Index i = 0; i < std::ssize(labels); i += size)
                            firsts.push_back(labels[i]);
                          return firsts;
                        },
                        [&](const auto& numbers) -> Axis::Coordinates {
                          std::vector<double> means;
                          for (Index i = 0; i < std::ssize(numbers); i += size) {
                            const Index count = std::min(size, std::ssize(numbers) - i);
                            means.push_back(std::accumulate(&numbers[i], &numbers[i] + count, 0.0,
                                                            std::plus<double>()) /
                                            static_cast<double>(count));
                          }
                          return means;
                        }};
  return std::visit(join, coordinates);
}

/// On an even path, a line has the coordinate of the frame in which it enters the detector.
Axis of_lines(Axis frames, const Flight& flight) {
  if (!flight.is_even()) return {"line", {}, {}};
  frames.name = "line";
  std::visit(Overloaded{[](std::monostate) {}, [&](auto& listed) { listed.resize(flight.lines); }},
             frames.coordinates);
  return frames;
}

std::optional<OutputContents::Path> path_of(const Signal& signal, const Geometry& geometry) {
  if (!signal.offsets) return std::nullopt;
  if (const auto axis = geometry.frame_axis)
    return {{geometry.pixel_shape[*axis], {}, {"along", "across"}}};
  return {{geometry.samples, geometry.sweep_axis, {"rows", "columns"}}};
}

}  // namespace

OutputContents describe_contents(const OpenedInput& input) {
  const engine::Plan& plan = *input.plan;
  const Signal& signal = plan.spectra().output;
  OutputContents contents{
      .pixel_shape = signal.pixels,
      .pixel_axes = {},
      .averaged_axis = signal.is_averaged ? signal.sweep_axis : std::nullopt,
      .values = last_axis(signal, signal.axis_name()),
      .is_complex = signal.is_complex,
      .quantity = signal.quantity,
      .units = signal.units,
      .has_zpd = signal.zpd_level.has_value(),
      .has_noise = plan.find_result(Part::noise) != nullptr,
      .phase_values = {},
      .path = path_of(signal, plan.geometry()),
      .attributes = input.files.input().attributes(),
      .keeps_pixels = !signal.frame_axis && signal.pixels == plan.geometry().pixel_shape};
  if (const Chain* phase = plan.find_result(Part::phase))
    contents.phase_values =
        last_axis(phase->output, signal.bins->is_interpolated ? "phase_wavenumber" : "wavenumber");
  for (Index axis = 0; axis < std::ssize(signal.pixels); ++axis) {
    Axis& described = contents.pixel_axes.emplace_back(
        input.files.input().describe_axis(plan.geometry().stored_axis(axis)));
    if (axis == signal.frame_axis) described = of_lines(described, *signal.gathers.front().flight);
    if (axis == signal.sweep_axis) {
      contents.pixel_shape[axis] = plan.geometry().pixel_shape[axis];
      continue;
    }
    for (const Gather& gather : signal.gathers) {
      if (const Index size = gather.axes[axis].step; size > 1)
        described.coordinates = of_blocks(described.coordinates, size);
    }
  }
  return contents;
}

}  // namespace centerburst
