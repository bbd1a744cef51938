#include "benchmarks/fftw_chain.hpp"

#include <fftw3.h>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/cpu/simd/vectors.hpp"
#include "kernels/cpu/weight_cache.hpp"

namespace centerburst::benchmark {
namespace {

using namespace cpu::native;

Complexes load_interleaved(const float* pairs) {
  const auto a = load<Floats>(pairs);
  const auto b = load<Floats>(pairs + lanes);
  return {shuffle(a, b, [](int lane) { return 2 * lane; }),
          shuffle(a, b, [](int lane) { return 2 * lane + 1; })};
}

Complexes load_reversed(const float* pairs) {
  const auto a = load<Floats>(pairs);
  const auto b = load<Floats>(pairs + lanes);
  return {shuffle(a, b, [](int lane) { return 2 * (lanes - 1 - lane); }),
          shuffle(a, b, [](int lane) { return 2 * (lanes - 1 - lane) + 1; })};
}

class FftwChain final : public Executor {
 public:
  FftwChain(const Program& program, int batch)
      : samples_(program.samples),
        transform_(*find_kernel<TransformKernel>(cpu::kernels_of(program))),
        batch_(batch),
        weights_(kernels_, transform_, samples_) {
    const int length = static_cast<int>(length_);
    const int distance = static_cast<int>(pitch_ / 2);
    plan_.reset(fftwf_plan_many_dft(
        1, &length, batch, reinterpret_cast<fftwf_complex*>(packed_.data()), nullptr, 1, distance,
        reinterpret_cast<fftwf_complex*>(bins_.data()), nullptr, 1, distance, FFTW_FORWARD,
        FFTW_MEASURE | FFTW_PRESERVE_INPUT));
    std::fill_n(packed_.data(), batch * pitch_, 0.0F);
  }

  TileSeconds run(const Tile& tile) override {
    const auto* rows = static_cast<const std::uint16_t*>(tile.samples);
    const Index bins = length_ / 2 + 1;
    for (Index first = 0; first < tile.pixels(); first += batch_) {
      const Index count = std::min(batch_, tile.pixels() - first);
      for (Index i = 0; i < count; ++i) {
        pack(rows + (first + i) * samples_, packed_.data() + i * pitch_,
             tile.spectra + (first + i) * bins);
      }
      fftwf_execute(plan_.get());
      for (Index i = 0; i < count; ++i) {
        const Index next = std::min(first + i + batch_, tile.pixels() - 1);
        unpack(bins_.data() + i * pitch_, tile.spectra + (first + i) * bins,
               rows + next * samples_);
      }
    }
    return {};
  }

 private:
  [[gnu::flatten]] void pack(const std::uint16_t* row, float* packed, const float* future_output) {
    const Index samples = samples_;
    const auto* bytes = reinterpret_cast<const std::byte*>(row);
    const RowStats stats = kernels_.uint16.stats(bytes, samples);
    const double mean = stats.sum / static_cast<double>(samples);
    const double extreme = stats.max - mean >= mean - stats.min ? stats.max : stats.min;
    const Index zpd = kernels_.uint16.find_either(bytes, samples, extreme, extreme);
    const auto [main, phase] = weights_.at(zpd, 0);
    const auto coarse = static_cast<float>(mean);
    const auto fine = static_cast<float>(mean - coarse);
    const auto centred = [&](Index i) { return load_as_floats(row + i) - coarse - fine; };
    const auto each_vector = [](Index begin, Index end, const auto& body) {
      for (Index i = begin; i < end - lanes; i += lanes) body(i);
      body(end - lanes);
    };
    const Index output_step = (length_ / 2 << 8) / samples;
    each_vector(0, samples, [&, main = main](Index i) {
      store_interleaved(packed + 2 * i, {centred(i) * load<Floats>(main + i), Floats{}});
      __builtin_prefetch(future_output + (i * output_step >> 8), 1);
    });
    // The workloads' segments are longer than a vector.
    const Index reach = std::min({transform_.phase_reach, zpd, samples - 1 - zpd});
    each_vector(zpd - reach, zpd + reach + 1, [&, main = main, phase = phase](Index i) {
      store_interleaved(packed + 2 * i, {centred(i) * load<Floats>(main + i),
                                         centred(i) * load<Floats>(phase + i - zpd)});
    });
  }

  [[gnu::flatten]] void unpack(float* bins, float* spectrum,
                               const std::uint16_t* future_row) const {
    const Index length = length_;
    const auto scale = static_cast<float>(transform_.scale);
    bins[2 * length] = bins[0];
    bins[2 * length + 1] = bins[1];
    const Index input_step = (samples_ << 8) / (length / 2);
    for (Index k = 0; k < length / 2; k += lanes) {
      const Complexes a = load_interleaved(bins + 2 * k);
      const Complexes b = load_reversed(bins + 2 * (length - k - lanes + 1));
      const Complexes x{a.re + b.re, a.im - b.im};
      const Complexes p{a.im + b.im, b.re - a.re};
      store(spectrum + k, over_sqrt(scale / 2, x.re * p.re + x.im * p.im,
                                    p.re * p.re + p.im * p.im + smallest_norm));
      __builtin_prefetch(future_row + (k * input_step >> 8));
    }
    spectrum[length / 2] = (bins[length + 1] < 0 ? -scale : scale) * bins[length];
  }

  const cpu::SimdKernels& kernels_ = cpu::select_kernels("auto");
  Index samples_;
  TransformKernel transform_;
  Index batch_;
  cpu::WeightCache weights_;
  Index length_ = transform_.length;
  Index pitch_ = 2 * length_ + 16;
  cpu::AlignedArray<float> packed_{batch_ * pitch_};
  cpu::AlignedArray<float> bins_{batch_ * pitch_};
  std::unique_ptr<fftwf_plan_s, void (*)(fftwf_plan)> plan_{nullptr, fftwf_destroy_plan};
};

}  // namespace

std::unique_ptr<Executor> make_fftw_chain(const Program& program, int batch) {
  return std::make_unique<FftwChain>(program, batch);
}

}  // namespace centerburst::benchmark
