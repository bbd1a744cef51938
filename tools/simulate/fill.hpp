#pragma once

#include <functional>

#include "core/sample_type.hpp"
#include "datasets/raw_array.hpp"
#include "tools/simulate/instrument.hpp"

// These write an array on all cores, in pieces of a bounded size.

namespace centerburst {

/// How the interferograms of a view are stored.
struct Recording {
  View view;
  /// The length of the first axis, if that counts sweeps.
  std::optional<Index> sweeps;
  Index samples;
  bool frame_first;
  bool is_float;
  bool is_complex;
};

void fill_interferograms(const RawArray& array, const SimulatedInstrument& instrument,
                         const Recording& recording);

/// As float32.
void fill_truth(const RawArray& array, const Simulation& simulation, const Scene& scene);

/// `value` takes an element's row-major position.
void fill_map(const RawArray& array, const Shape& shape, SampleType type,
              const std::function<double(Index)>& value);

}  // namespace centerburst
