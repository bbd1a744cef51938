#include "datasets/output_contents.hpp"

#include <algorithm>

#include "datasets/placeholders.hpp"

namespace centerburst {
namespace {

Scale last_axis(const Signal& signal, const std::string& name) {
  return {.path = "/" + name,
          .length = signal.length,
          .attributes = {{"units", signal.axis_unit()}},
          .computed = [signal](Index position) { return signal.coordinate(position); }};
}

/// A block lies at the mean of its pixels' coordinates, or has the label of the first.
Coordinates of_blocks(const Coordinates& coordinates, Index size) {
  if (coordinates.empty()) return {};
  return {ceil_div(coordinates.size(), size),
          [=](Index first_block, Index blocks) -> Coordinates::List {
            const Index first = first_block * size;
            const Index count = std::min(blocks * size, coordinates.size() - first);
            const Coordinates joined(count, [&](Index from, Index some) {
              return coordinates.read(first + from, some);
            });
            std::vector<double> means(blocks);
            std::vector<std::string> labels;
            joined.for_each_piece([&](Index from, const Coordinates::List& piece) {
              std::visit(
                  [&]<class T>(const std::vector<T>& values) {
                    for (const T& value : values) {
                      if constexpr (std::is_arithmetic_v<T>) {
                        means[from / size] += static_cast<double>(value);
                      } else if (from % size == 0) {
                        labels.push_back(value);
                      }
                      ++from;
                    }
                  },
                  piece);
            });
            if (!labels.empty()) return labels;
            for (Index i = 0; i < blocks; ++i)
              means[i] /= static_cast<double>(std::min(size, count - i * size));
            return means;
          }};
}

/// On an even path, a line has the coordinate of the frame in which it enters the detector.
Axis of_lines(Axis frames, const Flight& flight) {
  if (!flight.is_even()) return {"line", {}, {}};
  frames.name = "line";
  if (!frames.coordinates.empty())
    frames.coordinates = {flight.lines, [all = frames.coordinates](Index first, Index count) {
                            return all.read(first, count);
                          }};
  return frames;
}

std::optional<OutputContents::Path> path_of(const Signal& signal, const Geometry& geometry) {
  if (!signal.motion) return std::nullopt;
  if (const auto axis = geometry.frame_axis) {
    OutputContents::Path path{geometry.pixel_shape[*axis], false, {"along", "across"}};
    if (!signal.motion->rotations.empty()) path.directions.emplace_back("rotation");
    return path;
  }
  return {{geometry.samples, geometry.sweep_axis.has_value(), {"rows", "columns"}}};
}

}  // namespace

OutputContents describe_contents(const OpenedInput& input) {
  const CubeReader& cube = input.files.input();
  return describe_contents(
      *input.plan, [&](Index axis) { return cube.describe_axis(axis); }, cube.attributes(),
      fill_placeholders("{name}", input.config));
}

OutputContents describe_contents(const engine::Plan& plan, FunctionRef<Axis(Index)> describe_axis,
                                 std::vector<Attribute> attributes, std::string input_name) {
  const Signal& signal = plan.spectra().output;
  OutputContents contents{
      .pixel_shape = signal.pixels,
      .pixel_axes = {},
      .averaged_axis = signal.is_averaged ? signal.sweep_axis : std::nullopt,
      .values = last_axis(signal, signal.axis_name()),
      .is_spectral = signal.is_spectrum(),
      .is_complex = signal.is_complex,
      .quantity = signal.quantity,
      .units = signal.units,
      .has_zpd = signal.zpd_level.has_value(),
      .has_noise = plan.find_result(Part::noise) != nullptr,
      .has_uncertainty = plan.find_result(Part::uncertainty) != nullptr,
      .phase_values = {},
      .path = path_of(signal, plan.geometry()),
      .has_slips = plan.records_slips(),
      .input_sweeps = plan.spectra().program.sweeps,
      .input_sweep_axis = signal.is_co_added ? std::nullopt : signal.sweep_axis,
      .input_name = std::move(input_name),
      .attributes = std::move(attributes),
      .keeps_pixels = !signal.frame_axis && signal.pixels == plan.geometry().pixel_shape};

  if (const Chain* phase = plan.find_result(Part::phase))
    contents.phase_values =
        last_axis(phase->output, signal.bins->is_interpolated ? "phase_wavenumber" : "wavenumber");
  for (Index axis = 0; axis < std::ssize(signal.pixels); ++axis) {
    Axis& described =
        contents.pixel_axes.emplace_back(describe_axis(plan.geometry().stored_axis(axis)));
    if (axis == signal.frame_axis) described = of_lines(described, *signal.gathers.front().flight);
    if (axis == signal.sweep_axis) {
      contents.pixel_shape[axis] = plan.spectra().own_zpds(Box::whole(signal.pixels)).extent[axis];
      if (signal.is_co_added) described = {"direction", {}, {}};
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
