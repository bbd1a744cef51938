#pragma once

#include "pipeline/chain_builder.hpp"

namespace centerburst {

/// Once the stages have said what is to be decided: chooses the sample, and gives each array that
/// needs one the chain of its survey.
void plan_surveys(SharedBinding& shared);

/// A box of the sample with all the sweeps of a survey's chain.
Box with_all_sweeps(Box box, const Chain& survey);

}  // namespace centerburst
