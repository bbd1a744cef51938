#include "kernels/cuda/cufft_path.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"

namespace centerburst::cuda {
namespace {

/// cuFFT picks its algorithm by the batch, so the batch depends on the length alone and the last
/// one is padded. Otherwise a pixel's bits could depend on the tile size.
Index batch_for(Index length) {
  const Index points =
      Index{1} << (std::getenv("CB_BATCH") ? std::atoi(std::getenv("CB_BATCH")) : 24);
  return std::max<Index>(points / length, 1);
}

void check_cufft(cufftResult status, const char* action) {
  if (status == CUFFT_SUCCESS) return;
  fail(ErrorKind::device, "cuFFT failed to {} ({}). Use --backend cpu to run without the GPU.",
       action,
       status == CUFFT_ALLOC_FAILED ? "out of memory"
                                    : fmt::format("code {}", static_cast<int>(status)));
}

}  // namespace

CufftPath::Plan::Plan() { check_cufft(cufftCreate(&handle_), "start"); }

CufftPath::CufftPath(const Front& front, const Back& back, Index passes)
    : front_(front),
      back_(back),
      passes_(passes),
      batch_(batch_for(front.length)),
      packed_(allocate_device<float2>(batch_ * front.length)),
      discarded_(allocate_device<float2>(passes > 1 ? batch_ * front.length : 0)),
      scalings_(allocate_device<Scaling>(batch_)) {
  // Always complex: a real transform might pair two pixels, and one's NaN would reach the other.
  long long length = front.length;
  std::size_t workspace_bytes = 0;
  check_cufft(cufftMakePlanMany64(plan_.handle(), 1, &length, nullptr, 1, length, nullptr, 1,
                                  length, CUFFT_C2C, batch_, &workspace_bytes),
              "plan the transform");
}

void CufftPath::enqueue(const Rows& rows, float* spectra, cudaStream_t stream) {
  check_cufft(cufftSetStream(plan_.handle(), stream), "take the stream");
  const Index row_bytes = rows.samples * bytes_of(rows.type);
  const Index spectrum_floats = Index{back_.bins} * (back_.finish == Finish::complex ? 2 : 1);
  for (Index first = 0; first < rows.pixels; first += batch_) {
    const Rows some{static_cast<const std::byte*>(rows.data) + first * row_bytes,
                    rows.type,
                    rows.samples,
                    std::min(batch_, rows.pixels - first),
                    rows.zpd + first,
                    rows.flags + first};
    launch_front(front_, some, packed_.get(), scalings_.get(), stream);
    for (Index pass = 1; pass <= passes_; ++pass) {
      float2* target = pass == passes_ ? packed_.get() : discarded_.get();
      check_cufft(cufftExecC2C(plan_.handle(), packed_.get(), target, CUFFT_FORWARD), "transform");
    }
    launch_back(back_, packed_.get(), front_.length, scalings_.get(), some.pixels,
                spectra + first * spectrum_floats, stream);
  }
}

}  // namespace centerburst::cuda
