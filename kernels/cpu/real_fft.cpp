#include "kernels/cpu/real_fft.hpp"

#include <algorithm>

namespace centerburst::cpu {
namespace {

using Method = RealFft::Layout::Method;

/// Past this reach, in pairs of samples, the direct sum of transform_short is slower than the entry
/// step. It also has to stay within half the transform.
Index longest_direct_reach(const RealFft::Layout& layout) {
  return std::min<Index>(5 * layout.vectors / 4, 1024);
}

}  // namespace

RealFft::Layout::Layout(Index transform_length, const SimdKernels& kernels)
    : length(transform_length), lanes(kernels.lanes), entry_radix(lanes) {
  const Index points = length % 2 == 0 ? length / 2 : length;
  for (const int radix : kernels.entry_radices) {
    // With idle lanes, untangling reads into the vector before a mirrored one.
    if (points % radix != 0 || (radix < lanes && points == radix) ||
        !ComplexFft::supports(points / radix))
      continue;
    method = points < length ? Method::halves : Method::whole;
    entry_radix = radix;
    vectors = points / radix;
    return;
  }
  // The convolution spans lags from 1 - length to length / 2.
  vectors = ComplexFft::fast_vectors(length + length / 2, lanes);
}

Index RealFft::Layout::table_bytes() const {
  const Index own_floats =
      method == Method::chirp
          ? 2 * input_floats() + spectrum_floats()
          : (vectors + 1) * lanes + (longest_direct_reach(*this) + 1) * 2 * lanes;
  return ComplexFft::table_bytes(vectors, lanes) + own_floats * size_of<float>;
}

RealFft::RealFft(const SimdKernels& kernels, Index length, Index short_reach)
    : kernels_(kernels),
      layout_(length, kernels),
      fft_(layout_.vectors, kernels.lanes, layout_.entry_radix) {
  if (layout_.method == Method::chirp) prepare_chirp();
  if (layout_.method != Method::halves) return;
  const int lanes = kernels.lanes;
  untangling_twiddles_ = tabulate(ceil_div(layout_.vectors, 2), lanes, [&](Index vector, int lane) {
    return unit_root(4 * (vector * layout_.entry_radix + lane) + length, 4 * length);
  });
  roots_reach_ = std::min(ceil_div(short_reach, 2), longest_direct_reach(layout_));
  roots_ = tabulate(roots_reach_ + 1, lanes,
                    [&](Index n, int lane) { return unit_root(n * lane, length / 2); });
}

void RealFft::prepare_chirp() {
  const Index length = layout_.length;
  const int lanes = layout_.lanes;
  const Index points = layout_.vectors * lanes;
  const auto chirp = [length](Index n) { return unit_root(n * n, 2 * length); };
  chirp_ = tabulate(ceil_div(length, lanes), lanes,
                    [&](Index vector, int lane) { return chirp(vector * lanes + lane); });

  AlignedArray<float> spectrum(layout_.spectrum_floats());
  {
    AlignedArray<std::complex<float>> kernel(layout_.spectrum_floats() / 2);
    for (Index lag = 1 - length; lag <= length / 2; ++lag) {
      kernel.data()[(lag + points) % points] = std::conj(chirp(lag)) / static_cast<float>(points);
    }
    Lookahead nothing;
    kernels_.transform(fft_.tables(), reinterpret_cast<const float*>(kernel.data()),
                       spectrum.data(), nothing);
  }
  kernel_spectrum_ = tabulate(layout_.vectors, lanes, [&](Index vector, int lane) {
    const float* stored = spectrum.data() + Index{2} * lanes * fft_.tables().order[vector];
    return std::complex(stored[lane], stored[lanes + lane]);
  });
  chirp_tables_ = {length, chirp_.data(), kernel_spectrum_.data()};
}

void RealFft::transform(const float* input, float* staging, float* spectrum,
                        Lookahead& ahead) const {
  if (layout_.method == Method::halves) {
    kernels_.transform(fft_.tables(), input, spectrum, ahead);
  } else if (layout_.method == Method::whole) {
    for (Index i = 0; i < layout_.length; ++i) staging[2 * i] = input[i], staging[2 * i + 1] = 0;
    kernels_.transform(fft_.tables(), staging, spectrum, ahead);
  } else {
    kernels_.transform_chirp(fft_.tables(), chirp_tables_, input, staging, spectrum, ahead);
  }
}

void RealFft::transform_short(const float* input, Index reach, float* staging, float* spectrum,
                              Lookahead& ahead) const {
  const Index pairs = ceil_div(reach, 2);
  if (pairs > roots_reach_) return transform(input, staging, spectrum, ahead);
  kernels_.transform_short(fft_.tables(), input, pairs, roots_.data(), spectrum, ahead);
}

void RealFft::finish(const BinRequest& request) const {
  if (layout_.method == Method::halves) {
    kernels_.finish_halves(fft_.tables(), untangling_twiddles_.data(), request);
  } else if (layout_.method == Method::whole) {
    kernels_.finish_whole(fft_.tables(), request);
  } else {
    kernels_.finish_chirp(fft_.tables(), chirp_tables_, request);
  }
}

}  // namespace centerburst::cpu
