#pragma once

// The window options that apodization and phase correction share.

#include <Eigen/Core>

#include "core/ops.hpp"
#include "core/options.hpp"

namespace centerburst {

OptionSpec window_option();
OptionSpec edge_taper_option();

/// Reads `window`, `half_width` and `edge_taper`.
Window read_window(const Options& options);

/// w(|t| / half_width) in float64, for the reference.
Eigen::ArrayXd evaluate_window(const Window& window, const Eigen::ArrayXd& t, Index half_width);

}  // namespace centerburst
