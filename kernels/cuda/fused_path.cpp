#include "kernels/cuda/fused_path.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "kernels/cpu/complex_fft.hpp"

namespace centerburst::cuda {
namespace {

/// [bin][thread] for the first step, then [bin][column] for the middle one.
std::vector<std::complex<float>> make_twiddles(int length) {
  const int threads = length / fused::values_per_thread;
  std::vector<std::complex<float>> table;
  for (int power = 0; power < fused::values_per_thread; ++power) {
    for (int thread = 0; thread < threads; ++thread)
      table.push_back(cpu::unit_root(Index{power} * thread, length));
  }
  for (int i = 0; i < threads; ++i) {
    table.push_back(cpu::unit_root(
        Index{i} / fused::last_radix_limit * (i % fused::last_radix_limit), threads));
  }
  return table;
}

/// For whichever of the prologue, the transform and the epilogue takes the most.
Index floats_for_team(const TransformKernel& transform, int threads) {
  Index floats = Index{2} * fused::values_per_thread * fused::row_pitch(threads);
  if (transform.has_prologue)
    floats =
        std::max(floats, pixel_bytes(transform.prologue, transform.samples, transform.samples) /
                             size_of<float>);
  floats = std::max(floats, 2 * round_up(std::ranges::max(transform.widths()), 2));
  // The teams of a warp then start in different banks.
  constexpr Index banks = 32;
  const Index stagger = Index{2} * threads % banks;
  return round_up(floats - stagger, banks) + stagger;
}

fused::Shortcut find_shortcut(const TransformKernel& transform, SampleType type) {
  using Kind = fused::Shortcut::Kind;
  if (transform.prologue.size() != 1 || (type != SampleType::uint16 && type != SampleType::int16))
    return {};
  const SampleOp& only = transform.prologue.front();
  if (const auto* fit = std::get_if<op::SubtractFit>(&only); fit != nullptr && fit->order == 1) {
    const auto n = static_cast<double>(transform.samples);
    return {.kind = Kind::line, .inverse_norm = FloatPair::split(3 / (n * (n * n - 1)))};
  }
  const auto* curve = std::get_if<op::Polynomial>(&only);
  if (curve == nullptr || !transform.remove_mean ||
      curve->coefficients.size > fused::Shortcut::most_terms)
    return {};
  fused::Shortcut shortcut{.kind = Kind::curve};
  for (int k = 0; k < curve->coefficients.size; ++k) {
    const double term = (k + 1) * curve->coefficients[k] * std::pow(double{curve->shrink}, k);
    // Within these, no sample can overflow and no term vanish.
    if (term != 0 && !(std::abs(term) > 1e-28 && std::abs(term) < 1e10)) return {};
    shortcut.derivative[k] = FloatPair::split(term);
  }
  return shortcut;
}

}  // namespace

std::optional<FusedShape> FusedShape::fit(const TransformKernel& transform,
                                          const DeviceLimits& limits) {
  const Index length = transform.length;
  if (!std::has_single_bit<std::uint64_t>(length) || length < fused::min_length ||
      length > fused::max_length || transform.samples > length ||
      !SampleOpList::has_room_for(transform.prologue) ||
      !RowOpList::has_room_for(transform.epilogue))
    return std::nullopt;
  const auto threads = static_cast<int>(length / fused::values_per_thread);
  const Index floats = floats_for_team(transform, threads);
  std::optional<FusedShape> best;
  // Smaller blocks only if more teams then fit a multiprocessor.
  for (int teams = threads > warp_size ? 1 : fused::shared_block_threads / threads;
       teams * threads >= warp_size; teams /= 2) {
    const Index blocks = std::min<Index>(limits.resident_blocks(teams * floats * size_of<float>),
                                         fused::threads_per_multiprocessor / (teams * threads));
    const auto in_flight = static_cast<int>(blocks * teams * limits.multiprocessors);
    if (in_flight > (best ? best->pixels_in_flight : 0))
      best = {dim3(threads, teams), static_cast<int>(floats), in_flight};
  }
  return best;
}

FusedPath::FusedPath(const TransformKernel& transform, SampleType type, const FusedShape& shape)
    : shape_(shape),
      length_(static_cast<int>(transform.length)),
      slots_(fused::samples_per_thread(static_cast<int>(transform.samples), length_) *
             static_cast<int>(shape.block.x)),
      shortcut_(find_shortcut(transform, type)),
      runs_prologue_(transform.has_prologue && shortcut_.kind == fused::Shortcut::Kind::none),
      widths_(transform.widths()),
      twiddles_(upload<std::complex<float>>(make_twiddles(length_))) {
  const bool is_plain = !transform.has_prologue && transform.epilogue.empty() &&
                        transform.bin_value == BinValue::projection &&
                        transform.phase_stride == 1 && transform.find_zpd.backward_offset == 0;
  function_ =
      (length_ <= fused::max_short_length ? fused::kernel_for_short : fused::kernel_for_long)(
          length_, is_plain ? fused::Variant::plain : fused::Variant::general);
  // All that the GPU has, as other plans use the same kernel.
  check(cudaFuncSetAttribute(function_, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             DeviceLimits().most_dynamic_bytes()),
        "load a kernel");
}

int FusedPath::weights_read() const { return length_ <= fused::max_tabled_length ? slots_ : 0; }

void FusedPath::enqueue(const BeforeFft& before, const AfterFft& after, const TransformCall& call,
                        const SampleRows& rows, cudaStream_t stream) const {
  const TransformKernel& kernel = call.kernel;
  fused::Arguments arguments{
      .before = before,
      .after = after,
      .rows = rows,
      .twiddles = reinterpret_cast<const float2*>(twiddles_.get()),
      .spectra = call.spectra + rows.first * widths_.back(),
      .team_floats = shape_.team_floats,
      .padding_share = FloatPair::split(static_cast<double>(slots_ - rows.samples) / rows.samples),
      .pixels_in_flight = shape_.pixels_in_flight,
      .row_bytes = static_cast<int>(rows.row_bytes()),
      .shortcut = shortcut_,
      .has_prologue = runs_prologue_,
      .load = kernel.load,
      .prologue = list_of<SampleOpList>(kernel.prologue),
      .epilogue = {},
      .width = Divisor(widths_.back()),
      .is_last = call.is_last};
  for (std::size_t i = 0; i < kernel.epilogue.size(); ++i)
    arguments.epilogue.add(kernel.epilogue[i], widths_[i + 1]);
  void* address = &arguments;
  const auto blocks = static_cast<unsigned>(ceil_div(rows.pixels, shape_.block.y));
  // The FFT cannot be told from the rest of this kernel, so a pass repeats all of it.
  for (Index pass = 0; pass < kernel.passes; ++pass) {
    check(cudaLaunchKernel(function_, blocks, shape_.block, &address,
                           Index{shape_.block.y} * shape_.team_floats * size_of<float>, stream),
          "start a kernel");
  }
}

}  // namespace centerburst::cuda
