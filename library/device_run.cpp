#include "library/device_run.hpp"

#include "core/error.hpp"
#include "core/limits.hpp"

namespace centerburst {
namespace {

const Shape& whole_tile(const Pass& pass) {
  if (volume(pass.geometry.pixel_shape) <= limits::tile_inputs) return pass.plan.output.pixels;
  fail(ErrorKind::input, "an input in device memory may have {} pixels. Run it in parts.",
       limits::tile_inputs);
}

}  // namespace

DeviceRun::DeviceRun(const Pass& pass)
    : pass_(pass),
      program_(pass.plan.program),
      runner_(pass.backend->make_stream_runner(whole_tile(pass))),
      zpd_(cuda::allocate_on_device(volume(pass.all_zpds().extent) * size_of<std::int32_t>)),
      flags_(cuda::allocate_on_device(volume(pass.plan.output.pixels) * size_of<std::uint32_t>)),
      batch_{.tile = {}, .tables = pass.tables, .is_rehearsal = true} {
  // A kernel's first launch loads it, which may synchronise. Two pixels along each axis need them
  // all.
  Shape few = pass.plan.output.pixels;
  for (Index& length : few) length = std::min<Index>(length, 2);
  const auto samples =
      cuda::allocate_on_device(program_.most_pixels(0, few) * program_.input_bytes());
  const auto values = cuda::allocate_on_device(volume(few) * program_.output_bytes());
  enqueue_tile(few, samples.get(), {reinterpret_cast<float*>(values.get()), nullptr, nullptr},
               nullptr);
  cuda::wait_for(nullptr);
  batch_.is_rehearsal = false;
}

void DeviceRun::enqueue(const void* input, const Targets& targets, CudaStream stream) {
  enqueue_tile(pass_.plan.output.pixels, input, targets, stream);
}

void DeviceRun::enqueue_tile(const Shape& extent, const void* input, const Targets& targets,
                             CudaStream stream) {
  batch_.tile = Box::whole(extent);
  batch_.samples = input;
  batch_.interleave = pass_.geometry.interleave(program_.region(0, batch_.tile).extent);
  batch_.spectra = targets.values;
  batch_.zpd = targets.zpd != nullptr ? targets.zpd : reinterpret_cast<std::int32_t*>(zpd_.get());
  batch_.flags =
      targets.flags != nullptr ? targets.flags : reinterpret_cast<std::uint32_t*>(flags_.get());
  runner_->enqueue(batch_, stream);
}

}  // namespace centerburst
