#pragma once

// The windows and the ramp, which several stages share.

#include "stages/reference_pixel.hpp"

namespace centerburst {

OptionSpec window_option(TypedField field);
OptionSpec edge_taper_option(TypedField field);

WindowShape read_window_shape(const Options& options);
/// Reads `window`, `half_width` and `edge_taper`.
Window read_window(const Options& options);

/// w(|t| / half_width) in float64, for the reference.
Eigen::ArrayXd evaluate_window(const Window& window, const Eigen::ArrayXd& t, Index half_width);
/// Multiplies x by that, t being the distance of each row from `centre`.
void apply_window(const Window& window, Index half_width, Index centre, Values& x);

/// The same about a centre that lies `slip` further, between two samples. Without a taper the
/// window fades within the sample past its end.
void apply_slipped_window(const Window& window, Index half_width, Index centre, double slip,
                          Values& x);

OptionSpec ramp_option(TypedField field);
/// Empty for `ramp: none`.
std::optional<op::Weigh> read_ramp(const Options& options, std::optional<Index> half_width = {});
/// Against leaving out a ramp that is needed. `signal` has passed all windows.
std::optional<std::string> missing_ramp_warning(const Signal& signal, Index zpd);

/// Mertz's ramp in float64. It keeps the part that was measured on both sides from counting twice.
void apply_ramp(const op::Weigh& ramp, ReferencePixel& pixel);

}  // namespace centerburst
