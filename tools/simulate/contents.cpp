#include "tools/simulate/contents.hpp"

#include <fmt/core.h>

#include <utility>

#include "tools/simulate/fill.hpp"
#include "tools/simulate/motion.hpp"
#include "tools/simulate/thermal_scene.hpp"
#include "tools/simulate/truth_grid.hpp"

namespace centerburst {

SimulatedContents::SimulatedContents(const Simulation& simulation, const SimulatedFile& file)
    : simulation_(simulation),
      frame_first_(file.frame_first),
      instrument_(simulation),
      pixel_axes_(add_trace_scales()),
      sample_axis_(add_scale({"/sample", simulation.samples})) {
  if (simulation.sweeps) sweep_axis_ = add_scale({"/sweep", *simulation.sweeps});
  add_view(View::scene, pixel_axes_, sweep_axis_);
  add_other_views();
  add_corrections();
  if (file.with_truth) add_truth();
}

void SimulatedContents::write(const ArrayFile& cube) const {
  for (Index i = 0; i < std::ssize(writers_); ++i) writers_[i](cube.array(i));
}

Index SimulatedContents::add_scale(Scale scale) {
  layout_.scales.push_back(std::move(scale));
  return std::ssize(layout_.scales) - 1;
}

SimulatedContents::Axes SimulatedContents::add_pixel_scales(const Shape& pixels,
                                                            const std::string& prefix) {
  Axes axes;
  const Index rank = std::ssize(pixels);
  for (Index axis = 0; axis < rank; ++axis) {
    const std::string name = axis == rank - 1   ? "x"
                             : axis == rank - 2 ? "y"
                                                : fmt::format("axis_{}", axis);
    axes.push_back(add_scale({prefix + name, pixels[axis]}));
  }
  return axes;
}

SimulatedContents::Axes SimulatedContents::add_trace_scales() {
  const Shape& traces = instrument_.pixels_of(View::scene);
  if (!simulation_.scan) return add_pixel_scales(traces, "/");
  return {add_scale({"/frame", traces[0]}), add_scale({"/y", traces[1]})};
}

void SimulatedContents::add_view(View view, const Axes& pixel_axes,
                                 std::optional<Index> sweep_axis) {
  Recording recording{.view = view,
                      .sweeps = {},
                      .samples = simulation_.samples,
                      .frame_first = frame_first_,
                      .is_float = simulation_.float_samples || simulation_.complex_samples,
                      .is_complex = simulation_.complex_samples};
  Axes axes = with_axis(pixel_axes, frame_first_ ? 0 : std::ssize(pixel_axes), sample_axis_);
  if (sweep_axis) {
    axes = with_axis(axes, 0, *sweep_axis);
    recording.sweeps = layout_.scales[*sweep_axis].length;
  }
  std::vector<Attribute> attributes{{"units", "counts"}};
  if (simulation_.instrument_drift > 0) {
    attributes.push_back({"seconds", ThermalScene::seconds(view)});
    if (view != View::scene) attributes.push_back({"kelvin", ThermalScene::blackbody_kelvin(view)});
  }
  layout_.arrays.push_back({fmt::format("/{}", name_of(view)),
                            recording.is_float ? SampleType::float32 : SampleType::uint16, axes,
                            recording.is_complex, attributes});
  writers_.emplace_back([this, recording](const RawArray& array) {
    fill_interferograms(array, instrument_, recording);
  });
}

void SimulatedContents::add_map(ArrayLayout array, std::function<double(Index)> value) {
  Shape shape;
  for (const Index axis : array.axes) shape.push_back(layout_.scales[axis].length);
  writers_.emplace_back([shape, type = array.type, value = std::move(value)](
                            const RawArray& target) { fill_map(target, shape, type, value); });
  layout_.arrays.push_back(std::move(array));
}

void SimulatedContents::add_other_views() {
  const std::vector<View> views = simulation_.other_views();
  if (views.empty()) return;
  if (const auto sweeps = simulation_.sweeps_of(views.front())) {
    view_sweep_axis_ = simulation_.view_sweeps ? add_scale({"/view_sweep", *sweeps})
                       : *sweeps == 2          ? add_scale({"/direction", 2})
                                               : sweep_axis_;
  }
  for (const View view : views) {
    const Shape& pixels = instrument_.pixels_of(view);
    add_view(view,
             pixels == simulation_.pixels
                 ? pixel_axes_
                 : add_pixel_scales(pixels, fmt::format("/{}_", name_of(view))),
             view_sweep_axis_);
  }
}

void SimulatedContents::add_corrections() {
  const Detector& detector = instrument_.detector();
  const Axes detector_axes =
      simulation_.scan ? Axes{pixel_axes_.back(), sample_axis_} : pixel_axes_;
  if (simulation_.detector.dark > 0) {
    add_map({"/dark", SampleType::float32, detector_axes, false, {{"units", "counts"}}},
            [&detector](Index pixel) { return detector.dark(pixel); });
  }
  if (simulation_.detector.gain_spread > 0) {
    add_map({"/gain", SampleType::float32, detector_axes},
            [&detector](Index pixel) { return detector.gain(pixel); });
  }
  if (simulation_.detector.has_hidden_faults()) {
    add_map({"/bad_pixels", SampleType::uint8, pixel_axes_},
            [&detector](Index pixel) { return detector.fault(pixel) == PixelFault::none ? 0 : 1; });
  }
  if (simulation_.focal_length) {
    add_map({"/scale", SampleType::float64, pixel_axes_},
            [this](Index pixel) { return simulation_.cosine(pixel); });
  }
  if (simulation_.has_uneven_steps()) {
    add_map(
        {"/opd_positions", SampleType::float64, {sample_axis_}, false, {{"units", "cm"}}},
        [this](Index sample) { return simulation_.position(sample) * Simulation::opd_step_cm; });
  }
}

void SimulatedContents::add_truth() {
  const TruthGrid grid(simulation_);
  const Index bin_axis =
      add_scale({"/truth/wavenumber", grid.bins(), {{"units", "cm-1"}}, {}, [grid](Index bin) {
                   return grid.wavenumber(bin);
                 }});
  Axes axes = with_axis(pixel_axes_, std::ssize(pixel_axes_), bin_axis);
  if (simulation_.scan)
    axes.front() = add_scale({"/truth/line", instrument_.textured_scene()->points().front()});
  layout_.arrays.push_back({"/truth/spectra", SampleType::float32, axes});
  writers_.emplace_back(
      [this](const RawArray& array) { fill_truth(array, simulation_, instrument_.scene()); });
  if (simulation_.scan || simulation_.shake > 0) add_true_offsets();

  const Detector& detector = instrument_.detector();
  if (simulation_.scene == SceneKind::thermal) {
    add_map({"/truth/kelvin", SampleType::float32, pixel_axes_, false, {{"units", "K"}}},
            [columns = simulation_.pixels.back()](Index pixel) {
              return ThermalScene::kelvin(pixel % columns, columns);
            });
  }
  if (simulation_.detector.dead_pixels > 0) {
    add_map({"/truth/dead", SampleType::uint8, pixel_axes_},
            [&detector](Index pixel) { return detector.is_dead(pixel) ? 1 : 0; });
  }
  if (simulation_.detector.spikes > 0) {
    add_map({"/truth/spike", SampleType::int32,
             sweep_axis_ ? with_axis(pixel_axes_, 0, *sweep_axis_) : pixel_axes_},
            [&detector](Index interferogram) {
              return static_cast<double>(detector.spike(interferogram).value_or(-1));
            });
  }
  if (simulation_.slips > 0) add_true_slips();
  add_true_faults();
}

void SimulatedContents::add_true_slips() {
  const auto add = [&](const std::string& path, View view, Index sweep_axis) {
    add_map({path, SampleType::float64, {sweep_axis}, false, {{"units", "samples"}}},
            [this, view](Index sweep) { return simulation_.slip(view, sweep); });
  };
  add("/truth/slips", View::scene, *sweep_axis_);
  for (const View view : simulation_.other_views())
    add(fmt::format("/truth/{}_slips", name_of(view)), view, *view_sweep_axis_);
}

void SimulatedContents::add_true_faults() {
  if (simulation_.detector.has_hidden_faults()) {
    add_map({"/truth/bad_pixels", SampleType::uint8, pixel_axes_},
            [this](Index pixel) { return static_cast<int>(instrument_.detector().fault(pixel)); });
  }
  if (!simulation_.bad_sweeps.empty()) {
    add_map({"/truth/bad_sweeps", SampleType::uint8, {*sweep_axis_}}, [this](Index sweep) {
      return static_cast<int>(simulation_.fault_of(View::scene, sweep));
    });
  }
}

void SimulatedContents::add_true_offsets() {
  Axes axes{simulation_.scan ? pixel_axes_.front() : sample_axis_,
            add_scale({"/truth/offset_axis", 2})};
  if (sweep_axis_) axes = with_axis(axes, 0, *sweep_axis_);
  // A scan lists the direction of its motion first, and a staring camera the rows.
  const Index place_of_rows = simulation_.scan ? 1 : 0;
  add_map({"/truth/offsets", SampleType::float64, axes, false, {{"units", "pixels"}}},
          [this, place_of_rows](Index element) {
            const SceneOffset offset = scene_offset(simulation_, element / 2);
            return element % 2 == place_of_rows ? offset.rows : offset.columns;
          });
}

}  // namespace centerburst
