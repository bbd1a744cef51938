#include "kernels/cpu/coarse_projector.hpp"

namespace centerburst::cpu {

CoarseProjector::CoarseProjector(const TransformKernel& transform, const SimdKernels& kernels,
                                 const RealFft& main_fft)
    : transform_(transform),
      kernels_(kernels),
      main_fft_(main_fft),
      fft_(kernels, transform.length / transform.phase_stride, 0),
      segment_(fft_.layout().length, fft_.layout().input_floats(), 2 * transform.phase_reach + 1),
      staging_(fft_.layout().staging_floats()),
      segment_spectrum_(fft_.layout().spectrum_floats()),
      nodes_(fft_.layout().bin_floats()),
      node_turns_(fft_.layout().length / 2 + 1),
      complex_bins_(main_fft.layout().bin_floats()) {}

Index CoarseProjector::bytes(const TransformKernel& transform, const SimdKernels& kernels) {
  const RealFft::Layout own(transform.length / transform.phase_stride, kernels);
  const Index floats = own.staging_floats() + own.spectrum_floats() + own.bin_floats() +
                       own.length / 2 + 1 + RealFft::Layout(transform.length, kernels).bin_floats();
  return floats * size_of<float> + own.table_bytes() +
         RotatedRow::bytes(own.length, own.input_floats(), 2 * transform.phase_reach + 1);
}

void CoarseProjector::transform_segment(Lookahead& ahead) {
  fft_.transform(segment_.data(), staging_.data(), segment_spectrum_.data(), ahead);
}

void CoarseProjector::finish(const BinRequest& request) {
  fft_.finish({BinValue::complex, segment_spectrum_.data(), nullptr, 1, 0, nodes_.data()});
  main_fft_.finish(
      {BinValue::complex, request.spectrum, nullptr, request.scale, 0, complex_bins_.data()});
  kernels_.project_coarsely({.spectrum = complex_bins_.data(),
                             .nodes = nodes_.data(),
                             .node_turns = node_turns_.data(),
                             .stride = static_cast<int>(transform_.phase_stride),
                             .first = static_cast<int>(transform_.bins.first),
                             .count = static_cast<int>(transform_.bins.count),
                             .centre = request.centre,
                             .bins = request.bins});
}

}  // namespace centerburst::cpu
