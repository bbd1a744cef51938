#include "kernels/cuda/cuda_fourier.hpp"

#include <algorithm>
#include <utility>

#include "kernels/cuda/cufft_plan.hpp"
#include "kernels/cuda/device.hpp"
#include "kernels/cuda/pointwise.hpp"
#include "kernels/cuda/runtime.hpp"

namespace centerburst::cuda {
namespace {

class CudaTransformer final : public Transformer {
 public:
  explicit CudaTransformer(const Shape& shape) : points_(volume(shape)), plan_(shape) {
    // A kernel's first launch loads it, which may synchronise.
    auto* zeros = reinterpret_cast<float*>(work_.get());
    for (const Direction direction : {Direction::forward, Direction::inverse})
      run(zeros, zeros, batch_, direction, {Memory::device});
    wait_for(nullptr);
  }

  void run(const float* input, float* output, Index count, Direction direction,
           Residence residence) override {
    auto [memory, stream] = residence;
    for (Index done = 0; done < count; done += batch_) {
      const Index points = std::min(batch_, count - done) * points_;
      const float2* from = reinterpret_cast<const float2*>(input) + done * points_;
      float2* to = reinterpret_cast<float2*>(output) + done * points_;
      const bool is_direct = memory == Memory::device && points == batch_ * points_;
      float2* result = is_direct ? to : work_.get();
      if (!is_direct) enqueue_copy(result, from, points * size_of<float2>, stream);
      plan_.enqueue(is_direct ? from : result, result, direction, stream);
      if (direction == Direction::inverse)
        launch_scale(result, result, points, 1 / static_cast<float>(points_), stream);
      if (!is_direct) enqueue_copy(to, result, points * size_of<float2>, stream);
    }
    if (memory == Memory::host) check(cudaStreamSynchronize(stream), "transform");
  }

 private:
  Index points_;
  CufftPlan plan_;
  Index batch_ = CufftPlan::batch_for(points_);
  DeviceArray<float2> work_ = allocate_device<float2>(batch_ * points_);
};

/// A batch stays in the GPU's cache through all its kernels.
class CudaCorrelator final : public Correlator {
 public:
  explicit CudaCorrelator(const Correlation& sizes)
      : sizes_(sizes), plan_({sizes.period.rows, sizes.period.columns}) {}

  void set_reference(Images<const float> reference) override {
    cudaStream_t stream = own_stream_.get();
    auto* uploaded = reinterpret_cast<float*>(filter_.get());
    enqueue_copy(uploaded, reference.values, bytes(reference, sizes_.reference, 1), stream);
    transform({uploaded, reference.is_complex}, sizes_.reference, 1, stream);
    enqueue_copy(filter_.get(), work_.get(), points_ * size_of<float2>, stream);
    // A kernel's first launch loads it, which may synchronise.
    if (!std::exchange(is_warmed_up_, true))
      correlate({staging_.get(), false}, {staging_.get(), false}, 1, stream);
    check(cudaStreamSynchronize(stream), "transform a reference");
  }

  void run(Images<const float> input, Images<float> output, Index count,
           Residence residence) override {
    auto [memory, stream] = residence;
    for (Index done = 0; done < count; done += batch_) {
      const Index some = std::min(batch_, count - done);
      const Images<const float> from = input.skip(done, sizes_.input);
      const Images<float> to = output.skip(done, sizes_.lags);
      if (memory == Memory::host) {
        enqueue_copy(staging_.get(), from.values, bytes(from, sizes_.input, some), stream);
        correlate({staging_.get(), from.is_complex}, {staging_.get(), to.is_complex}, some, stream);
        enqueue_copy(to.values, staging_.get(), bytes(to, sizes_.lags, some), stream);
      } else {
        correlate(from, to, some, stream);
      }
    }
    if (memory == Memory::host) check(cudaStreamSynchronize(stream), "correlate");
  }

 private:
  template <class Float>
  static Index bytes(Images<Float> images, Plane size, Index count) {
    return count * size.area() * images.parts() * size_of<float>;
  }

  /// Whether cuFFT can take the images as they lie.
  [[nodiscard]] bool fill_a_batch(bool is_complex, Plane size, Index count) const {
    return is_complex && size.area() == points_ && count == batch_;
  }

  void transform(Images<const float> images, Plane size, Index count, cudaStream_t stream) {
    const bool is_direct = fill_a_batch(images.is_complex, size, count);
    if (!is_direct) launch_embed(images, size, sizes_.period, count, work_.get(), stream);
    plan_.enqueue(is_direct ? reinterpret_cast<const float2*>(images.values) : work_.get(),
                  work_.get(), Direction::forward, stream);
  }

  void correlate(Images<const float> input, Images<float> output, Index count,
                 cudaStream_t stream) {
    transform(input, sizes_.input, count, stream);
    launch_filter(work_.get(), filter_.get(), points_, count, stream);
    const bool is_direct = fill_a_batch(output.is_complex, sizes_.lags, count) &&
                           sizes_.first_lag.rows == 0 && sizes_.first_lag.columns == 0;
    plan_.enqueue(work_.get(), is_direct ? reinterpret_cast<float2*>(output.values) : work_.get(),
                  Direction::inverse, stream);
    if (!is_direct) launch_extract(work_.get(), sizes_, count, output, stream);
  }

  Correlation sizes_;
  Index points_ = sizes_.period.area();
  Index batch_ = CufftPlan::batch_for(points_);
  CufftPlan plan_;
  DeviceArray<float2> work_ = allocate_device<float2>(batch_ * points_);
  DeviceArray<float2> filter_ = allocate_device<float2>(points_);
  /// For images on their way from or to host memory.
  DeviceArray<float> staging_ = allocate_device<float>(2 * batch_ * points_);
  Stream own_stream_ = make_stream();
  bool is_warmed_up_ = false;
};

}  // namespace

std::unique_ptr<Transformer> make_transformer(const Shape& shape) {
  return std::make_unique<CudaTransformer>(shape);
}

std::unique_ptr<Correlator> make_correlator(const Correlation& sizes) {
  return std::make_unique<CudaCorrelator>(sizes);
}

}  // namespace centerburst::cuda
