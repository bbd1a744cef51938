#pragma once

#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "datasets/opened_input.hpp"
#include "pipeline/reference.hpp"
#include "tools/report/page.hpp"
#include "tools/results/envelope.hpp"

namespace centerburst::report {

/// One typical pixel's way through the float64 reference: its interferogram after each stage up to
/// the transform, and its phase.
class StageTrace {
 public:
  /// `input` must outlive this.
  explicit StageTrace(const OpenedInput& input);

  /// Threads may call it at once. It runs the reference on at most four of a run's tiles.
  void observe(const Tile& tile);
  [[nodiscard]] Json add_to(Page& page) const;

 private:
  /// From the best to the worst.
  enum class Choice { central, unflagged, central_but_flagged, flagged, none };

  struct Step {
    /// Empty for the reference's own steps, which leave the values alone.
    std::string_view stage;
    /// Empty if the stage saw only single readings of the frames.
    std::optional<Curve> interferogram = {};
  };

  void follow(const Tile& tile, Index pixel);

  const Chain& chain_;
  /// By the number of the chain's stages that are done.
  std::vector<Step> steps_;
  bool fits_in_memory_;
  Shape centre_;

  std::mutex mutex_;
  Choice choice_ = Choice::none;
  Shape position_;
  std::optional<Index> zpd_;
  std::optional<Curve> phase_;
};

}  // namespace centerburst::report
