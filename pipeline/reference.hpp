#pragma once

// The stages' own formulas in float64: as a backend, and as what the other backends are compared
// with.

#include <functional>
#include <memory>
#include <string>

#include "kernels/backend.hpp"
#include "pipeline/chain.hpp"

namespace centerburst {

class Reference;

/// `chain` must outlive the backend.
std::unique_ptr<Backend> make_reference_backend(const Chain& chain);

/// Sees a pixel after a number of the chain's stages, 0 standing for the input. Before a stage that
/// follows a moving scene, each is a single reading.
using StageVisitor = std::function<void(Index stages, const ReferencePixel&)>;

/// Takes one pixel of a finished tile through the reference. `visit` also sees every pixel from
/// which it is made, but no single readings.
void trace_reference(const Chain& chain, const Tile& tile, Index pixel, const StageVisitor& visit);

/// Computes a tile as the reference backend does.
void restore_by_reference(const Chain& chain, const Tile& tile, StageVisitor visit);

struct Deviation {
  /// The norm of the difference over that of the reference's whole transform, carried back to it
  /// to first order. Infinite if the ZPD, the flags or a NaN differ.
  double error = 0;
  /// What differs, if the error is infinite.
  std::string mismatch = {};
  Index undetermined_bins = 0;
};

/// Serves one thread.
class Comparison {
 public:
  explicit Comparison(const Chain& chain);
  ~Comparison();

  /// Compares one pixel of a finished tile with the reference.
  Deviation measure(const Tile& tile, Index pixel, StageVisitor visit = {});

 private:
  Deviation measure_once(const Tile& tile, Index pixel);
  const Chain& chain_;
  std::unique_ptr<Reference> reference_;
};

}  // namespace centerburst
