#pragma once

// From spectrum buffers to finished bins in natural order.

#include "kernels/cpu/simd/vectors.hpp"
#include "kernels/cpu/simd_kernels.hpp"

namespace centerburst::cpu::CENTERBURST_ISA {

/// A vector of X and of P at the same bins.
struct Bins {
  Complexes x;
  Complexes p;
};

template <BinValue Kind>
CENTERBURST_INLINE auto finished(const Bins& bins, float scale, float centre) {
  const auto& [x, p] = bins;
  if constexpr (Kind == BinValue::complex) {
    return Complexes{x.re * scale, x.im * scale};
  } else if constexpr (Kind == BinValue::magnitude) {
    const Floats norm = x.re * x.re + x.im * x.im;
    return over_sqrt(scale, norm, norm + smallest_norm);
  } else {
    // Too small to change any other P, this gives P = 0 the phase 0.
    const Floats re = p.re + 1e-18F;
    Floats product = x.re * re + x.im * p.im;
    if constexpr (Kind == BinValue::signed_projection)
      product = p.re * centre < 0 ? -product : product;
    return over_sqrt(scale, product, re * re + p.im * p.im);
  }
}

CENTERBURST_INLINE void store_bins(float* bins, Index first, Floats some) {
  store(bins + first, some);
}
CENTERBURST_INLINE void store_bins(float* bins, Index first, Complexes some) {
  store_interleaved(bins + 2 * first, some);
}

/// Stores only `count` lanes from `first_lane`, at the places that store_bins would give them.
template <class Values>
CENTERBURST_INLINE void store_some_bins(float* bins, Index first, Values some, Index first_lane,
                                        Index count) {
  constexpr Index parts = std::is_same_v<Values, Floats> ? 1 : 2;
  Registers<float, parts * lanes> all;
  store_bins(all.values, 0, some);
  for (Index i = first_lane * parts; i < (first_lane + count) * parts; ++i)
    bins[first * parts + i] = all.values[i];
}

CENTERBURST_INLINE Complexes reversed(Complexes some) {
  return {reversed(some.re), reversed(some.im)};
}

/// With Z the transform of x[2n] + i x[2n + 1] and H its length, takes Z[k] and Z[H - k] to
/// 2 X[k] = E + O and 2 X[H - k] = conj(E - O), where E = Z[k] + conj Z[H - k] and
/// O = twiddle (Z[k] - conj Z[H - k]).
CENTERBURST_INLINE void untangle(Complexes a, Complexes b, Complexes twiddle, Complexes& lower,
                                 Complexes& upper) {
  const Complexes even{a.re + b.re, a.im - b.im};
  const Complexes odd{a.re - b.re, a.im + b.im};
  lower = {even.re + odd.re * twiddle.re - odd.im * twiddle.im,
           even.im + odd.re * twiddle.im + odd.im * twiddle.re};
  upper = {2 * even.re - lower.re, lower.im - 2 * even.im};
}

template <BinValue Kind>
[[gnu::flatten]] void finish_halves_as(const FftTables& fft, const float* twiddles,
                                       const BinRequest& request) {
  constexpr bool has_phase = needs_phase(Kind);
  const auto [bin_value, spectrum, phase, scale, centre, bins] = request;
  const Index vectors = fft.vectors;
  const std::int32_t* const order = fft.order;

  const Index radix = fft.entry_radix;
  const Index points = vectors * radix;

  const Index iterations = (vectors + 1) / 2;
  Index following = order[0];
#pragma GCC unroll 2
  for (Index q = 0; q < iterations; ++q) {
    const Index own = order[q];
    const Index mirror = order[vectors - 1 - q];
    const Complexes twiddle = load_complexes(twiddles, q);
    const auto untangle_in = [&](const float* buffer, Complexes& lower, Complexes& upper) {
      // Lane 0 of the mirrored bins lies in the next vector.
      const auto mirrored = [](int lane) { return lane == 0 ? lanes : lanes - lane; };
      const Complexes a = load_complexes(buffer, own);
      const Complexes most = load_complexes(buffer + (radix - lanes), mirror);
      const Complexes one = load_complexes(buffer, following);
      const Complexes b{shuffle(most.re, one.re, mirrored), shuffle(most.im, one.im, mirrored)};
      untangle(a, b, twiddle, lower, upper);
    };
    Bins lower{};
    Bins upper{};
    untangle_in(spectrum, lower.x, upper.x);
    if constexpr (has_phase) untangle_in(phase, lower.p, upper.p);
    const auto ascending = finished<Kind>(lower, scale / 2, centre);
    const auto descending = reversed(finished<Kind>(upper, scale / 2, centre));
    // Later turns overwrite what the idle lanes store, until the two sides meet.
    const Index first = q * radix;
    const Index mirror_first = points - first - (lanes - 1);
    if (radix == lanes || first + lanes <= mirror_first) {
      store_bins(bins, first, ascending);
      store_bins(bins, mirror_first, descending);
    } else {
      store_some_bins(bins, first, ascending, 0, radix);
      store_some_bins(bins, mirror_first, descending, lanes - radix, radix);
    }
    following = mirror;
  }
  if (vectors % 2 == 0) {
    // The middle bin is its own mirror: X[H/2] = conj Z[H/2].
    Bins middle{conjugate(load_complexes(spectrum, following)), {}};
    if constexpr (has_phase) middle.p = conjugate(load_complexes(phase, following));
    store_some_bins(bins, points / 2, finished<Kind>(middle, scale, centre), 0, 1);
  }
}

template <BinValue Kind>
[[gnu::flatten]] void finish_chirp_as(const FftTables& fft, const ChirpTables& chirp,
                                      const BinRequest& request) {
  for (Index q = 0; q * lanes <= chirp.length / 2; ++q) {
    const auto bins_of = [&](const float* buffer) {
      return conjugate(load_complexes(buffer, fft.order[q])) * load_complexes(chirp.chirp, q);
    };
    Bins some{bins_of(request.spectrum), {}};
    if constexpr (needs_phase(Kind)) some.p = bins_of(request.phase);
    store_bins(request.bins, q * lanes, finished<Kind>(some, request.scale, request.centre));
  }
}

/// For an input that went in whole.
template <BinValue Kind>
[[gnu::flatten]] void finish_whole_as(const FftTables& fft, const BinRequest& request) {
  for (Index q = 0; 2 * q < fft.vectors; ++q) {
    Bins some{load_complexes(request.spectrum, fft.order[q]), {}};
    if constexpr (needs_phase(Kind)) some.p = load_complexes(request.phase, fft.order[q]);
    store_bins(request.bins, q * fft.entry_radix,
               finished<Kind>(some, request.scale, request.centre));
  }
}

/// Calls `use` with the request's BinValue as a constant.
template <class Use>
CENTERBURST_INLINE void with_bin_value(const BinRequest& request, const Use& use) {
  using enum BinValue;
  // clang-format off
  switch (request.bin_value) {
    case complex: return use(std::integral_constant<BinValue, complex>{});
    case magnitude: return use(std::integral_constant<BinValue, magnitude>{});
    case projection: return use(std::integral_constant<BinValue, projection>{});
    case signed_projection: return use(std::integral_constant<BinValue, signed_projection>{});
  }
  // clang-format on
}

inline void finish_halves(const FftTables& fft, const float* twiddles, const BinRequest& request) {
  with_bin_value(request, [&](auto kind) { finish_halves_as<kind()>(fft, twiddles, request); });
}

inline void finish_whole(const FftTables& fft, const BinRequest& request) {
  with_bin_value(request, [&](auto kind) { finish_whole_as<kind()>(fft, request); });
}

inline void finish_chirp(const FftTables& fft, const ChirpTables& chirp,
                         const BinRequest& request) {
  with_bin_value(request, [&](auto kind) { finish_chirp_as<kind()>(fft, chirp, request); });
}

}  // namespace centerburst::cpu::CENTERBURST_ISA
