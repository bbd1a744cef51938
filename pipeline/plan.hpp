#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pipeline/config/config.hpp"

namespace centerburst {

/// A config's stages bound to interferograms of one type and length. Immutable; every error in
/// the stages' options has surfaced once it exists.
class Plan {
 public:
  Plan(const Config& config, SampleType sample_type, Index samples);

  [[nodiscard]] const std::vector<std::unique_ptr<Stage>>& stages() const { return stages_; }
  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const Signal& output() const { return output_; }

  /// The memory that the reference takes for one pixel.
  [[nodiscard]] Index reference_bytes() const;
  /// In cm^-1: one over the largest OPD that reaches the transform.
  [[nodiscard]] double resolution(Index zpd) const;
  [[nodiscard]] std::vector<std::string> warnings(Index zpd) const;

 private:
  std::vector<std::unique_ptr<Stage>> stages_;
  Program program_;
  Signal output_;
};

}  // namespace centerburst
