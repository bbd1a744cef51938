#pragma once

// The complex transform that FftTables describes.

#include "kernels/cpu/simd/vectors.hpp"
#include "kernels/cpu/simd_kernels.hpp"

namespace centerburst::cpu::CENTERBURST_ISA {

/// The cache lines to fetch ahead in the time that a step on this many vectors takes.
constexpr int lines_per(int vectors) { return vectors * lanes / 64; }

/// One step of decimation in frequency over `vectors` complex vectors.
template <int Radix>
[[gnu::flatten]] void run_radix(const RadixStep& step, float* data, Index vectors,
                                Lookahead& ahead) {
  const Index stride = step.stride;
  const float* const end = data + vectors * complex_floats;
  if (stride == 1) {
    for (; data != end; data += Radix * complex_floats) {
      ahead.advance<lines_per(Radix)>();
      dft<Radix>([&](int n) { return load_complexes(data, n); },
                 [&](int k, Complexes bin) { store_complexes(data, k, bin); });
    }
    return;
  }
  const float* const first_twiddles = step.twiddles;
  for (; data != end; data += (Radix - 1) * stride * complex_floats) {
    const auto input = [&](int n) { return load_complexes(data, n * stride); };
    // A block's first butterfly has factors of 1.
    dft<Radix>(input, [&](int k, Complexes bin) { store_complexes(data, k * stride, bin); });
    data += complex_floats;
    const float* twiddles = first_twiddles;
    for (Index j = 1; j < stride; ++j, data += complex_floats) {
      twiddles += Index{2} * (Radix - 1);
      ahead.advance<lines_per(Radix)>();
      dft<Radix>(input, [&](Index k, Complexes bin) {
        if (k > 0) bin = bin * Cartesian<float>{twiddles[2 * k - 2], twiddles[2 * k - 1]};
        store_complexes(data, k * stride, bin);
      });
    }
  }
}

inline void run_step(const RadixStep& step, float* data, Index vectors, Lookahead& ahead) {
  // clang-format off
  switch (step.radix) {
    case 2: return run_radix<2>(step, data, vectors, ahead);
    case 3: return run_radix<3>(step, data, vectors, ahead);
    case 4: return run_radix<4>(step, data, vectors, ahead);
    case 5: return run_radix<5>(step, data, vectors, ahead);
    case 7: return run_radix<7>(step, data, vectors, ahead);
    case 8: return run_radix<8>(step, data, vectors, ahead);
    default: return run_radix<16>(step, data, vectors, ahead);
  }
  // clang-format on
}

inline void run_steps_by_parts(const RadixStep* step, const RadixStep* end, float* data,
                               Index vectors, Lookahead& ahead);

/// Runs the steps over one block, depth first until its parts fit the first-level cache.
CENTERBURST_INLINE void run_steps(const RadixStep* step, const RadixStep* end, float* data,
                                  Index vectors, Lookahead& ahead) {
  constexpr Index cached_vectors = 16 * kibibyte / size_of<Complexes>;
  if (vectors > cached_vectors) return run_steps_by_parts(step, end, data, vectors, ahead);
  for (; step != end; ++step) run_step(*step, data, vectors, ahead);
}

inline void run_steps_by_parts(const RadixStep* step, const RadixStep* end, float* data,
                               Index vectors, Lookahead& ahead) {
  run_step(*step, data, vectors, ahead);
  for (Index part = 0; part < step->radix; ++part) {
    run_steps(step + 1, end, data + part * step->stride * complex_floats, step->stride, ahead);
  }
}

/// `count` is the number of vectors, as an Index or a Constant.
template <int Radix, class Count>
[[gnu::flatten, gnu::noinline]] void run_entry(Count count, const float* twiddles,
                                               const float* input, float* spectrum,
                                               Lookahead& ahead) {
  const Index vectors = count;
  for (Index first = 0; first < vectors; first += lanes) {
    Registers<Floats, lanes> re{};
    Registers<Floats, lanes> im{};
    dft<Radix>(
        [&](int n) {
          const float* pairs = input + 2 * (n * vectors + first);
          const auto a = load<Floats>(pairs);
          const auto b = load<Floats>(pairs + lanes);
          return Complexes{alternate<0>(a, b), alternate<1>(a, b)};
        },
        [&](int k, Complexes bin) {
          if (k > 0) bin = bin * load_complexes(twiddles, k - 1);
          re[k] = bin.re;
          im[k] = bin.im;
        });
    twiddles += (Radix - 1) * complex_floats;
    ahead.advance<lines_per(lanes)>();
    const auto scatter = [&](Registers<Floats, lanes>& part, float* target) {
      ahead.advance<lines_per(lanes)>();
      transpose(part);
      unrolled<lanes>([&](int lane) {
        store(target + (first + split_lane_source(lane, lanes)) * complex_floats, part[lane]);
      });
    };
    scatter(re, spectrum);
    scatter(im, spectrum + lanes);
  }
}

inline void transform(const FftTables& fft, const float* input, float* spectrum, Lookahead& ahead) {
  // With one block to do, working out its addresses would take a sixth of the time.
  if (fft.vectors == lanes && fft.entry_radix == lanes) {
    run_entry<lanes>(Constant<lanes>{}, fft.entry_twiddles, input, spectrum, ahead);
  } else {
    unrolled<entry_radices<lanes>.size()>([&](auto choice) {
      constexpr int radix = entry_radices<lanes>[decltype(choice)::value];
      if (fft.entry_radix == radix)
        run_entry<radix>(fft.vectors, fft.entry_twiddles, input, spectrum, ahead);
    });
  }
  run_steps(fft.steps, fft.steps + fft.step_count, spectrum, fft.vectors, ahead);
}

inline void unload(const FftTables& fft, const float* spectrum, float* bins) {
  for (Index q = 0; q < fft.vectors; ++q)
    store_interleaved(bins + q * complex_floats, load_complexes(spectrum, fft.order[q]));
}

/// For few inputs, the entry step is cheaper as a direct sum, which needs no transposition. Input n
/// adds to slot n mod vectors, and input -n to the mirrored slot with the conjugate root.
[[gnu::flatten]] inline void run_short_entry(const FftTables& fft, const float* input, Index reach,
                                             const float* roots, float* spectrum) {
  const Index vectors = fft.vectors;
  const float* const input_end = input + 2 * vectors * fft.entry_radix;
  const auto add_later = [&](Complexes sum, Index n) {
    const auto [re, im] = load_complexes(roots, n);
    const float* value = input + 2 * n;
    return Complexes{sum.re + re * value[0] - im * value[1],
                     sum.im + re * value[1] + im * value[0]};
  };
  const auto add_earlier = [&](Complexes sum, Index n) {
    const auto [re, im] = load_complexes(roots, n);
    const float* value = input_end - 2 * n;
    return Complexes{sum.re + re * value[0] + im * value[1],
                     sum.im + re * value[1] - im * value[0]};
  };
  // Adding -0 is the one addition that the compiler may leave out.
  const Complexes nothing{-Floats{}, -Floats{}};

  // First every slot is written once, with one input or with two.
  store_complexes(spectrum, 0, {Floats{} + input[0], Floats{} + input[1]});
  const bool two_each = reach >= vectors - 1;
  const Index done = two_each ? vectors - 1 : lesser(reach, (vectors - 1) / 2);
  if (two_each) {
    for (Index n = 1, mirror = vectors - 1; n <= mirror; ++n, --mirror) {
      const Complexes own = add_earlier(add_later(nothing, n), mirror);
      store_complexes(spectrum, mirror, add_earlier(add_later(nothing, mirror), n));
      store_complexes(spectrum, n, own);
    }
  } else {
    for (Index n = 1; n <= done; ++n) {
      const Complexes own = add_later(nothing, n);
      store_complexes(spectrum, vectors - n, add_earlier(nothing, n));
      store_complexes(spectrum, n, own);
    }
    for (Index slot = done + 1; slot < vectors - done; ++slot)
      store_complexes(spectrum, slot, Complexes{});
  }
  for (Index n = done + 1, slot = n; n <= reach; ++n, ++slot) {
    if (slot == vectors) slot = 0;
    const Index mirror = slot == 0 ? 0 : vectors - slot;
    store_complexes(spectrum, slot, add_later(load_complexes(spectrum, slot), n));
    store_complexes(spectrum, mirror, add_earlier(load_complexes(spectrum, mirror), n));
  }
}

inline void transform_short(const FftTables& fft, const float* input, Index reach,
                            const float* roots, float* spectrum, Lookahead& ahead) {
  run_short_entry(fft, input, reach, roots, spectrum);
  run_steps(fft.steps, fft.steps + fft.step_count, spectrum, fft.vectors, ahead);
}

inline void transform_chirp(const FftTables& fft, const ChirpTables& chirp, const float* input,
                            float* staging, float* spectrum, Lookahead& ahead) {
  const Index used = (chirp.length + lanes - 1) / lanes;
  for (Index q = 0; q < used; ++q) {
    const auto some = load<Floats>(input + q * lanes);
    const Complexes factor = load_complexes(chirp.chirp, q);
    store_interleaved(staging + q * complex_floats, {some * factor.re, some * factor.im});
  }
  std::memset(staging + used * complex_floats, 0, (fft.vectors - used) * sizeof(Complexes));
  transform(fft, staging, spectrum, ahead);
  // The inverse transform is the forward one between two conjugations.
  for (Index q = 0; q < fft.vectors; ++q) {
    const Complexes product =
        load_complexes(spectrum, fft.order[q]) * load_complexes(chirp.kernel_spectrum, q);
    store_interleaved(staging + q * complex_floats, conjugate(product));
  }
  transform(fft, staging, spectrum, ahead);
}

}  // namespace centerburst::cpu::CENTERBURST_ISA
