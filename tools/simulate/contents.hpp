#pragma once

#include <functional>
#include <string>
#include <vector>

#include "datasets/array_file.hpp"
#include "tools/simulate/instrument.hpp"
#include "tools/simulate/simulated_file.hpp"

namespace centerburst {

/// Which arrays a simulated file has, and what goes into each.
class SimulatedContents {
 public:
  /// `simulation` must outlive this.
  SimulatedContents(const Simulation& simulation, const SimulatedFile& file);

  [[nodiscard]] const FileLayout& layout() const { return layout_; }
  void write(const ArrayFile& cube) const;

 private:
  /// Positions among the layout's scales.
  using Axes = Shape;

  Index add_scale(Scale scale);
  Axes add_pixel_scales(const Shape& pixels, const std::string& prefix);
  Axes add_trace_scales();
  void add_view(View view, const Axes& pixel_axes, std::optional<Index> sweep_axis);
  void add_map(ArrayLayout array, std::function<double(Index)> value);
  void add_other_views();
  void add_corrections();
  void add_truth();
  void add_true_offsets();
  void add_true_slips();
  void add_true_faults();

  const Simulation& simulation_;
  bool frame_first_;
  SimulatedInstrument instrument_;
  FileLayout layout_;
  /// One for each of the layout's arrays.
  std::vector<std::function<void(const RawArray&)>> writers_;
  /// In a push-broom scan, the frame and the row.
  Axes pixel_axes_;
  Index sample_axis_;
  std::optional<Index> sweep_axis_;
  std::optional<Index> view_sweep_axis_;
};

}  // namespace centerburst
