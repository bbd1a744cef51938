#pragma once

// For a caller that cuts a cube into blocks of pixels, each with a plan of its own. A block has all
// samples and sweeps, its ArrayInfo::origin, and the same part of each source in ChainSet::fits.

#include "pipeline/chain_set.hpp"
#include "pipeline/survey/source_surveys.hpp"

namespace centerburst {

/// Refuses stages whose blocks would not give the bits of the whole cube.
void require_divisible(const Config& config, const ChainSet& set);

/// Along each pixel axis, the input's pixels in one at that level. A block starts at a multiple of
/// those of the last level.
Shape pixels_joined(const ChainSet& set, Index level);

/// The boxes of the input's pixels that the surveys read.
std::vector<Box> surveyed_boxes(const ChainSet& set);

/// Decides about the sweeps of the input and of all sources, since a block shows too little of
/// them. Each block's plan then adopts the result.
AllVerdicts survey_whole_cube(const ChainSet& set, const Source& input, const Processor& processor,
                              const Monitor& monitor = {});

}  // namespace centerburst
