#pragma once

#include "datasets/opened_input.hpp"

namespace centerburst {

/// An input's first pixels in memory, with room for their results, as a program that embeds the
/// library would hold them.
class ResidentCube {
 public:
  /// Restores the sources of the input's plan on the CPU, and takes as many pixels as leave
  /// `run.memory_mb` room for a second copy. `input` must outlive this.
  explicit ResidentCube(const OpenedInput& input);

  /// Of the output's pixels.
  [[nodiscard]] const Shape& extent() const { return extent_; }

  /// Fits the plan to these arrays, for the output pixels up to `extent`.
  void fit_plan(const Processor& processor, const Shape& extent) const;

  /// Moves the arrays into the memory that suits the plan's backend, if they are not there.
  /// Returns the seconds that copying took, which a caller that holds them there would not pay.
  double move_to_backend();

  [[nodiscard]] ArraySource source() const {
    return {{samples_.get(), box_}, plan_.input().format};
  }
  /// For the pixels that the plan is fitted to.
  [[nodiscard]] ArraySink sink() const;
  [[nodiscard]] float* spectra() const { return reinterpret_cast<float*>(spectra_.get()); }

 private:
  [[nodiscard]] Index sample_bytes() const {
    return volume(box_.extent) * plan_.input().format.bytes();
  }

  engine::Plan& plan_;
  Shape extent_;
  /// The samples that those pixels need.
  Box box_;
  HostBuffer samples_{nullptr, nullptr};
  HostBuffer spectra_{nullptr, nullptr};
  std::optional<BackendKind> owner_;
};

}  // namespace centerburst
