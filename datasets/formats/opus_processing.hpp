#pragma once

#include "datasets/formats/opus_file.hpp"

namespace centerburst::formats::opus {

/// The sampling and the processing of a recording with one or two sweeps.
Measurement describe_measurement(const Parameters& parameters, Index sweeps);

}  // namespace centerburst::formats::opus
