#include "tools/simulate/fill.hpp"

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "core/cores.hpp"
#include "core/thread_pool.hpp"
#include "tools/simulate/truth_grid.hpp"

namespace centerburst {
namespace {

/// Calls `generate(piece, values)` for each cell, whose elements are `parts` values of T.
template <class T, class Generate>
void fill_pieces(const RawArray& array, const Grid& pieces, Index parts, const Generate& generate) {
  ThreadPool pool(std::min(available_threads(), pieces.size()));
  std::vector<std::vector<T>> buffers(pool.workers());
  pool.for_each(pieces.size(), [&](Index worker, Index number) {
    std::vector<T>& values = buffers[worker];
    values.resize(volume(pieces.cell()) * parts);
    generate(pieces[number], values.data());
    array.write(pieces[number], values.data());
  });
}

/// Many values of each pixel in a piece, since its properties are worked out once for each piece.
/// A piece is also `least_width` long on every other axis that allows it.
Shape cell_along(const Shape& shape, Index axis, Index least_width = 1) {
  Shape granule = shape;
  for (Index& length : granule) length = std::min(length, least_width);
  granule[axis] = std::min<Index>(shape[axis], 64);
  return grow_cell(shape, granule, mebibyte);
}

/// Calls `visit(position in the array, position in the box)` for each element of the box.
template <class Visit>
void for_each_element(const Shape& shape, const Box& box, const Visit& visit) {
  for_each_run(Box::whole(shape), box, [&](const ContiguousRun& run) {
    for (Index i = 0; i < run.length; ++i) visit(run.source + i, run.target + i);
  });
}

Box box_without_axis(const Box& box, Index axis) {
  return {without_axis(box.start, axis), without_axis(box.extent, axis)};
}

template <class T>
void store_counts(std::span<const double> counts, T* target, Index stride) {
  for (const double count : counts) {
    *target = static_cast<T>(std::is_integral_v<T> ? std::clamp(count + 0.5, 0.0, 65535.0) : count);
    target += stride;
  }
}

template <class T>
void fill_samples(const RawArray& array, const SimulatedInstrument& instrument,
                  const Recording& recording) {
  const Shape& pixels = instrument.pixels_of(recording.view);
  Index axis = recording.frame_first ? 0 : std::ssize(pixels);
  Shape shape = with_axis(pixels, axis, recording.samples);
  const TexturedScene* textured = instrument.textured_scene();
  // A texture is worked out with a margin, which would dwarf a thin piece.
  Shape cell = cell_along(shape, axis, textured != nullptr ? 16 : 1);
  if (recording.sweeps) {
    shape = with_axis(shape, 0, *recording.sweeps);
    cell = with_axis(cell, 0, 1);
    ++axis;
  }
  const Shape traces = without_axis(shape, axis);
  const Index pixel_count = volume(pixels);
  const Index parts = recording.is_complex ? 2 : 1;
  fill_pieces<T>(array, Grid(shape, cell), parts, [&](const Box& piece, T* values) {
    const Box box = box_without_axis(piece, axis);
    const Index length = piece.extent[axis];
    const Index sample_stride = parts * (recording.frame_first ? volume(box.extent) : 1);
    const Index pixel_stride = parts * (recording.frame_first ? 1 : length);
    std::vector<float> scratch(length);
    std::vector<double> counts(length);
    std::vector<GroundPoint> ground;
    if (textured != nullptr) {
      ground = textured->seen(recording.sweeps ? box_without_axis(box, 0) : box,
                              recording.sweeps ? box.start[0] : 0, piece.start[axis], length);
    }
    for_each_element(traces, box, [&](Index trace, Index slot) {
      std::span<const GroundPoint> seen = ground;
      if (!seen.empty()) seen = seen.subspan(slot * length, length);
      for (Index part = 0; part < parts; ++part) {
        instrument.record(
            {recording.view, trace / pixel_count, trace % pixel_count, part == 1, seen},
            piece.start[axis], scratch, counts);
        store_counts(counts, values + slot * pixel_stride + part, sample_stride);
      }
    });
  });
}

SampledComponents sample_components(const Simulation& simulation, const Scene& scene,
                                    const TruthGrid& grid, Index first, Index bins) {
  constexpr double step = Simulation::opd_step_cm;
  SampledComponents sampled;
  for (Index k = 0; k < bins; ++k) sampled.wavenumbers.push_back(grid.wavenumber(first + k));
  for (const Component& component : scene.components()) {
    std::ranges::transform(sampled.wavenumbers, sampled.spectra.emplace_back(bins).begin(),
                           [&](double wavenumber) {
                             const double frequency = wavenumber * step - simulation.band_start();
                             return step * spectrum_of(component, frequency);
                           });
  }
  return sampled;
}

}  // namespace

void fill_interferograms(const RawArray& array, const SimulatedInstrument& instrument,
                         const Recording& recording) {
  if (recording.is_float) return fill_samples<float>(array, instrument, recording);
  fill_samples<std::uint16_t>(array, instrument, recording);
}

void fill_truth(const RawArray& array, const Simulation& simulation, const Scene& scene) {
  const TruthGrid grid(simulation);
  const Shape& shape = array.shape();
  const Index axis = std::ssize(shape) - 1;
  const Shape pixels = without_axis(shape, axis);
  Shape cell = cell_along(shape, axis);
  // Each bin of a piece also holds every component in float64.
  cell[axis] = std::min(cell[axis], 64 * kibibyte);
  fill_pieces<float>(array, Grid(shape, cell), 1, [&](const Box& piece, float* values) {
    const Index length = piece.extent[axis];
    const SampledComponents bins =
        sample_components(simulation, scene, grid, piece.start[axis], length);
    for_each_element(pixels, box_without_axis(piece, axis), [&](Index pixel, Index slot) {
      scene.truth({pixels, pixel}, bins, std::span(values + slot * length, length));
    });
  });
}

void fill_map(const RawArray& array, const Shape& shape, SampleType type,
              const std::function<double(Index)>& value) {
  const Grid pieces(shape, cell_along(shape, std::ssize(shape) - 1));
  visit_type(type, [&]<class T>(T) {
    fill_pieces<T>(array, pieces, 1, [&](const Box& piece, T* values) {
      for_each_element(shape, piece, [&](Index element, Index slot) {
        values[slot] = static_cast<T>(value(element));
      });
    });
  });
}

}  // namespace centerburst
