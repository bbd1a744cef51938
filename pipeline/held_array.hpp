#pragma once

#include "centerburst/array.hpp"
#include "core/host_buffer.hpp"
#include "kernels/cuda/device.hpp"
#include "pipeline/source.hpp"

namespace centerburst {

/// An array of its own, in host memory or on the current GPU. The host can read it either way.
class HeldArray final : public Source {
 public:
  HeldArray(const Shape& shape, SampleFormat format, Memory memory);

  [[nodiscard]] Memory memory() const { return device_ ? Memory::device : Memory::host; }
  [[nodiscard]] std::byte* data() const { return device_ ? device_.get() : host_.get(); }
  /// For a Runner on its kind of memory.
  [[nodiscard]] ArraySource in_place() const { return {{data(), box_}, format_}; }
  /// Makes its GPU the calling thread's.
  void make_current() const;

  /// Threads may write different boxes at once.
  void write(const Box& box, const void* values);

  [[nodiscard]] Storage storage() const override { return in_place().storage(); }
  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override;
  [[nodiscard]] std::optional<ResidentArray> resident() const override;

 private:
  void copy(const Box& source, const void* from, const Box& target, void* to) const;

  Box box_;
  SampleFormat format_;
  HostBuffer host_{nullptr, nullptr};
  cuda::DeviceBuffer device_{nullptr, nullptr};
  int gpu_ = 0;
};

}  // namespace centerburst
