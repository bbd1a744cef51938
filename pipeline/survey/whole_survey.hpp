#pragma once

#include "pipeline/survey/source_surveys.hpp"

namespace centerburst {

/// Decides about the sweeps of the input and of all sources, for plans that each take a block of
/// the cube and so see too little of it. It reads only the pixels of the set's sample.
AllVerdicts survey_whole_cube(const ChainSet& set, const Source& input, const Processor& processor);

}  // namespace centerburst
