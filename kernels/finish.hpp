#pragma once

namespace centerburst {

/// What becomes of a bin X, given the phase segment's bin P.
enum class Finish {
  complex,     ///< X
  magnitude,   ///< |X|
  projection,  ///< Re(X conj P) / |P|, and Re X where P is 0
};

/// Samples are scaled to about 1 or are integers, so a |P|^2 under this is 0 or an underflow.
inline constexpr float smallest_norm = 1e-36F;

}  // namespace centerburst
