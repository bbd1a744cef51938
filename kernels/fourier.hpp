#pragma once

// The correlation engine's interface. Each object serves one thread and one stream.
// Complex numbers are pairs of floats.

#include <complex>

#include "centerburst/array.hpp"
#include "centerburst/execution.hpp"
#include "core/box.hpp"

namespace centerburst {

/// Where the arrays of a call lie. With host memory it returns when the results are there; with
/// device memory it only adds work to the stream.
struct Residence {
  Memory memory = Memory::host;
  CudaStream stream = nullptr;
};

/// The inverse divides by the number of points.
enum class Direction { forward, inverse };

/// Complex transforms over all axes of arrays of one shape.
class Transformer {
 public:
  virtual ~Transformer() = default;
  /// `output` may be `input`.
  virtual void run(const float* input, float* output, Index count, Direction direction,
                   Residence residence) = 0;
};

/// A size or a position in an image. A signal is an image of one row.
struct Plane {
  Index rows;
  Index columns;

  [[nodiscard]] Index area() const { return rows * columns; }
};

/// y[lag] = sum of x[n + lag] conj(r[n]). Both are filled with zeros up to the period, after which
/// x repeats.
struct Correlation {
  Plane input;
  Plane reference;
  Plane first_lag;
  Plane lags;
  Plane period;

  /// With a fast period that is long enough for nothing to wrap round into these lags.
  static Correlation linear(Plane input, Plane reference, Plane first_lag, Plane lags);
};

/// Images, one after the other.
template <class Float>
struct Images {
  Float* values;
  /// Of a real output, only the real parts are written.
  bool is_complex;

  [[nodiscard]] Index parts() const { return is_complex ? 2 : 1; }
  [[nodiscard]] Images skip(Index count, Plane size) const {
    return {values + count * size.area() * parts(), is_complex};
  }
};

class Correlator {
 public:
  virtual ~Correlator() = default;
  /// Transforms a reference that lies in host memory, and returns when that is done.
  virtual void set_reference(Images<const float> reference) = 0;
  virtual void run(Images<const float> input, Images<float> output, Index count,
                   Residence residence) = 0;
};

}  // namespace centerburst
