#include "kernels/cpu/complex_fft.hpp"

#include <bit>
#include <numbers>

namespace centerburst::cpu {
namespace {

/// The radices of the steps, first to last. Their product falls short of an unsupported length.
std::vector<int> choose_radices(Index vectors, int lanes) {
  std::vector<int> radices;
  for (const int odd : {7, 5, 3}) {
    for (; vectors % odd == 0; vectors /= odd) radices.push_back(odd);
  }
  int bits = std::countr_zero(static_cast<std::uint64_t>(vectors));
  // The last step has no twiddles, so it gets the largest radix that the registers hold.
  const int last_bits = std::min(bits, lanes == 16 && bits % 3 != 0 ? 4 : 3);
  for (bits -= last_bits; bits > 0;) {
    const int taken = bits % 3 == 0 ? 3 : std::min(bits, 2);
    radices.push_back(1 << taken);
    bits -= taken;
  }
  if (last_bits > 0) radices.push_back(1 << last_bits);
  return radices;
}

}  // namespace

std::complex<float> unit_root(Index k, Index n) {
  const double turns = static_cast<double>(k % n) / static_cast<double>(n);
  const std::complex<double> root = std::polar(1.0, -2 * std::numbers::pi * turns);
  // A zero left as 1e-16 ends up squared, and a subnormal costs as much as a short transform.
  const auto exact = [](double part) {
    return std::abs(part) < 1e-12 ? 0 : static_cast<float>(part);
  };
  return {exact(root.real()), exact(root.imag())};
}

AlignedArray<float> tabulate(Index count, int lanes,
                             const std::function<std::complex<float>(Index, int)>& value) {
  AlignedArray<float> table(2 * count * lanes);
  for (Index vector = 0; vector < count; ++vector) {
    for (int lane = 0; lane < lanes; ++lane) {
      const std::complex<float> entry = value(vector, lane);
      table.data()[2 * vector * lanes + lane] = entry.real();
      table.data()[(2 * vector + 1) * lanes + lane] = entry.imag();
    }
  }
  return table;
}

ComplexFft::ComplexFft(Index vectors, int lanes, int entry_radix) : order_(vectors) {
  const int rows = entry_radix - 1;
  entry_twiddles_ = tabulate(ceil_div(vectors, lanes) * rows, lanes, [&](Index row, int lane) {
    const Index position = row / rows * lanes + split_lane_source(lane, lanes);
    return unit_root(position * (row % rows + 1), vectors * entry_radix);
  });

  Index block = vectors;
  for (const int radix : choose_radices(vectors, lanes)) {
    const Index stride = block / radix;
    auto& twiddles = step_twiddles_.emplace_back();
    twiddles.reserve(block);
    for (Index j = 0; j < stride; ++j) {
      for (int k = 1; k < radix; ++k) twiddles.push_back(unit_root(j * k, block));
    }
    steps_.push_back({radix, stride, reinterpret_cast<const float*>(twiddles.data())});
    // Each step sorts the bins by their next lowest digit.
    for (Index q = 0; q < vectors; ++q) {
      order_[q] += static_cast<std::int32_t>(q * block / vectors % radix * stride);
    }
    block = stride;
  }
  tables_ = {vectors,
             entry_radix,
             entry_twiddles_.data(),
             steps_.data(),
             static_cast<int>(steps_.size()),
             order_.data()};
}

bool ComplexFft::supports(Index vectors) {
  Index product = 1;
  for (const int radix : choose_radices(vectors, 4)) product *= radix;
  return product == vectors;
}

Index ComplexFft::fast_vectors(Index points, int lanes) {
  const Index needed = ceil_div(points, lanes);
  // Powers of two make the fastest steps.
  const Index multiple = needed > 64 ? 16 : 1;
  Index vectors = round_up(needed, multiple);
  while (!supports(vectors)) vectors += multiple;
  return vectors;
}

Index ComplexFft::table_bytes(Index vectors, int lanes) {
  return (buffer_floats(vectors, lanes) + 4 * vectors) * size_of<float>;
}

}  // namespace centerburst::cpu
