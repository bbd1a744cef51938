// Takes the place of the folder above in a build without nvcc.

#include "core/error.hpp"
#include "kernels/cuda/band_image.hpp"
#include "kernels/cuda/cuda_backend.hpp"
#include "kernels/cuda/cuda_fourier.hpp"
#include "kernels/cuda/device_survey.hpp"

namespace centerburst::cuda {

constexpr const char* reason = "this build has no CUDA support";

std::optional<std::string> why_unavailable() { return reason; }

std::unique_ptr<Backend> make_backend(const Program& /*program*/, Path /*path*/,
                                      std::optional<Index> /*shared_cap_bytes*/) {
  throw Error(ErrorKind::device, reason);
}

bool is_on_current_device(const void* /*address*/) { return false; }
bool is_beyond_host(const void* /*address*/) { return false; }

bool is_pinned(const void* /*address*/) { return false; }

int current_device() { throw Error(ErrorKind::device, reason); }
int device_count() { return 0; }
std::string device_name(int /*device*/) { throw Error(ErrorKind::device, reason); }
void use_device(int /*device*/) { throw Error(ErrorKind::device, reason); }
DeviceBuffer allocate_on_device(Index /*bytes*/, const void* /*values*/) {
  throw Error(ErrorKind::device, reason);
}
DeviceBuffer borrow_from_pool(Index /*bytes*/) { throw Error(ErrorKind::device, reason); }
void enqueue_copy_overlap(const Box& /*source*/, const void* /*from*/, const Box& /*target*/,
                          void* /*to*/, Index /*element_bytes*/, CudaStream /*stream*/) {
  throw Error(ErrorKind::device, reason);
}

void enqueue_digest(const DigestRequest& /*request*/, CudaStream /*stream*/) {
  throw Error(ErrorKind::device, reason);
}

void enqueue_band_image(const BandMeasure& /*measure*/, const float* /*spectra*/, Index /*floats*/,
                        Index /*pixels*/, float* /*image*/, CudaStream /*stream*/) {
  throw Error(ErrorKind::device, reason);
}

void enqueue_survey(const survey::Work& /*work*/, std::span<const survey::Jobs> /*steps*/,
                    std::byte* /*scratch*/, CudaStream /*stream*/) {
  throw Error(ErrorKind::device, reason);
}

void enqueue_box_as_rows(const Box& /*array*/, const void* /*from*/, const Box& /*box*/,
                         Index /*opd_axis*/, SampleFormat /*format*/, void* /*rows*/,
                         CudaStream /*stream*/) {
  throw Error(ErrorKind::device, reason);
}

CudaStream stream_of_thread() { throw Error(ErrorKind::device, reason); }

void wait_for_device() { throw Error(ErrorKind::device, reason); }

void wait_for(CudaStream /*stream*/) { throw Error(ErrorKind::device, reason); }

std::unique_ptr<Transformer> make_transformer(const Shape& /*shape*/) {
  throw Error(ErrorKind::device, reason);
}

std::unique_ptr<Correlator> make_correlator(const Correlation& /*sizes*/) {
  throw Error(ErrorKind::device, reason);
}

}  // namespace centerburst::cuda
