#pragma once

#include <limits>

#include "core/options.hpp"

namespace centerburst {

/// The wavenumbers that a config's result is made of, in cm^-1.
struct KeptBand {
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();

  /// By the options of a `crop` or a `resample`. Null changes nothing.
  void narrow(const Options* stage);
};

}  // namespace centerburst
