#pragma once

#include "centerburst/callback.hpp"

namespace centerburst::op {

/// Runs a function of the embedding program, in place, on what the last kernel wrote.
struct Call {
  const Callback* callback;
  bool has_zpd;
  bool is_complex;
};

}  // namespace centerburst::op
