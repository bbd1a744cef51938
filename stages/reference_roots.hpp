#pragma once

#include <complex>
#include <vector>

#include "core/index.hpp"

namespace centerburst {

/// a b, without the care for infinities that makes the standard product slow.
inline std::complex<double> times(std::complex<double> a, std::complex<double> b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// exp(-2 pi i n / period) for n from 0 to `last`. Each is the product of a coarse and a fine turn,
/// so that the tables grow only as the square root of `last`.
class RootsOfUnity {
 public:
  RootsOfUnity(double period, Index last);

  std::complex<double> operator[](Index n) const {
    return times(coarse_[n >> fine_bits_], fine_[n & ((Index{1} << fine_bits_) - 1)]);
  }

 private:
  int fine_bits_;
  std::vector<std::complex<double>> coarse_;
  std::vector<std::complex<double>> fine_;
};

}  // namespace centerburst
