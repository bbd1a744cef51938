#pragma once

// The stages' own formulas in float64: as a backend, and as the judge of the other backends.

#include <functional>
#include <memory>
#include <string>

#include "core/backend.hpp"
#include "pipeline/cube_plan.hpp"

namespace centerburst {

class Reference;

/// `plan` must outlive the backend.
std::unique_ptr<Backend> make_reference_backend(const CubePlan& plan);

/// Sees a whole pixel after a number of the plan's stages, 0 standing for the input.
using StageVisitor = std::function<void(Index stages, const ReferencePixel&)>;

/// Takes one pixel of a finished batch through the reference. `visit` also sees every pixel from
/// which it is made.
void trace_reference(const CubePlan& plan, const Batch& batch, Index pixel, StageVisitor visit);

struct Deviation {
  /// The norm of the difference over that of the reference's whole transform, carried back to it
  /// to first order. Infinite if the ZPD, the flags or a NaN differ.
  double error = 0;
  /// What differs, if the error is infinite.
  std::string mismatch = {};
  Index undetermined_bins = 0;
};

/// Serves one thread.
class Judge {
 public:
  explicit Judge(const CubePlan& plan);
  ~Judge();

  /// Compares one pixel of a finished batch with the reference.
  Deviation measure(const Batch& batch, Index pixel);

 private:
  const CubePlan& plan_;
  std::unique_ptr<Reference> reference_;
};

}  // namespace centerburst
