#include "pipeline/held_array.hpp"

namespace centerburst {

HeldArray::HeldArray(const Shape& shape, SampleFormat format, Memory memory)
    : box_(Box::whole(shape)), format_(format) {
  const Index bytes = volume(shape) * format.bytes();
  if (memory == Memory::host) {
    host_ = allocate_pageable(bytes);
  } else {
    gpu_ = cuda::current_device();
    device_ = cuda::allocate_on_device(bytes);
  }
}

void HeldArray::make_current() const {
  if (device_ && cuda::current_device() != gpu_) cuda::use_device(gpu_);
}

void HeldArray::write(const Box& box, const void* values) { copy(box, values, box_, data()); }

void HeldArray::read(const Box& box, std::byte* target, ReadScratch& /*scratch*/) const {
  copy(box_, data(), box, target);
}

std::optional<ResidentArray> HeldArray::resident() const {
  return host_ ? in_place().resident() : std::nullopt;
}

void HeldArray::copy(const Box& source, const void* from, const Box& target, void* to) const {
  if (host_) return copy_overlap(source, from, target, to, format_.bytes());
  make_current();
  cuda::enqueue_copy_overlap(source, from, target, to, format_.bytes(), cuda::stream_of_thread());
  cuda::wait_for(cuda::stream_of_thread());
}

}  // namespace centerburst
