#pragma once

// What the section `instrument` means for the samples.

#include "pipeline/config/config.hpp"
#include "pipeline/geometry.hpp"
#include "pipeline/source_catalog.hpp"
#include "stages/signal.hpp"

namespace centerburst {

/// Empty if the section gives each sample's position instead.
std::optional<double> read_opd_step(const Config& config);

Saturation read_saturation(const Options& instrument);

/// Whether a calibration looks for slips. A push-broom's interferometer stands still, and has none.
bool aligns_with_views(const Config& config);

/// The signal before the first stage.
Signal describe_samples(const Config& config, const Geometry& geometry, SampleFormat format,
                        const SourceCatalog& sources);

}  // namespace centerburst
