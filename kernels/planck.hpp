#pragma once

#include <cmath>

namespace centerburst {

// Planck's law is B = radiance_scale / (exp(photon_kelvin / T) - 1). These are its two factors at a
// wavenumber in cm^-1, from the constants that define the SI.

inline constexpr double planck_joule_seconds = 6.62607015e-34;
inline constexpr double light_metres_per_second = 299792458;
inline constexpr double boltzmann_joules_per_kelvin = 1.380649e-23;

/// h c sigma / k
inline double photon_kelvin(double wavenumber) {
  return planck_joule_seconds * light_metres_per_second * (100 * wavenumber) /
         boltzmann_joules_per_kelvin;
}

/// 2 h c^2 sigma^3, in W / (m^2 sr cm^-1).
inline double radiance_scale(double wavenumber) {
  return 2 * planck_joule_seconds * std::pow(light_metres_per_second, 2) *
         std::pow(100 * wavenumber, 3) * 100;
}

inline double blackbody_radiance(double wavenumber, double kelvin) {
  if (wavenumber == 0) return 0;
  return radiance_scale(wavenumber) / std::expm1(photon_kelvin(wavenumber) / kelvin);
}

}  // namespace centerburst
