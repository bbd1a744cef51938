#pragma once

#include <array>

#include "centerburst/flags.hpp"

namespace centerburst {

struct FlagName {
  std::uint32_t bit;
  const char* name;
};

/// As configs and summaries spell them.
inline constexpr std::array<FlagName, 13> flag_names{{{flag::not_finite, "not_finite"},
                                                      {flag::constant, "constant"},
                                                      {flag::saturated, "saturated"},
                                                      {flag::zpd_at_edge, "zpd_at_edge"},
                                                      {flag::spike_repaired, "spike_repaired"},
                                                      {flag::undefined, "undefined"},
                                                      {flag::replaced, "replaced"},
                                                      {flag::partial_block, "partial_block"},
                                                      {flag::no_burst, "no_burst"},
                                                      {flag::sweep_rejected, "sweep_rejected"},
                                                      {flag::not_real, "not_real"},
                                                      {flag::masked, "masked"},
                                                      {flag::gap, "gap"}}};

}  // namespace centerburst
