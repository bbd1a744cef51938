#pragma once

// What the section `instrument` means for the samples.

#include "pipeline/config/config.hpp"
#include "pipeline/geometry.hpp"
#include "stages/signal.hpp"

namespace centerburst {

/// Whether the input and the sources are spectra, and need no `fft`.
bool holds_spectra(const Config& config);

/// Refuses a step that no spectrum can carry.
double checked_opd_step(const Options& instrument, double step_cm);

/// Empty if the section gives each sample's position instead.
std::optional<double> read_opd_step(const Config& config);

Saturation read_saturation(const Options& instrument);

/// Whether a calibration looks for slips. A push-broom's interferometer stands still, and has none.
bool aligns_with_views(const Config& config);

/// The signal before the first stage. `paths` is null if the steps are even.
Signal describe_samples(const Config& config, const Geometry& geometry, const ArrayInfo& input,
                        std::shared_ptr<const Paths> paths);

}  // namespace centerburst
