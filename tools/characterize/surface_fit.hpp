#pragma once

// Least-squares fits of smooth surfaces over a frame.

#include <Eigen/Cholesky>
#include <array>
#include <vector>

#include "core/index.hpp"

namespace centerburst::characterize {

/// A number for each row and column of a frame.
using Field = Eigen::ArrayXXd;

/// How many B-splines a surface has across the rows and across the columns. Up to six make a
/// polynomial, and more a quintic spline. With one for each point, the points are independent.
struct Detail {
  Index rows;
  Index columns;

  [[nodiscard]] Index coefficients() const { return rows * columns; }
};

/// B-splines on even knots, at the points of one axis.
struct SplineBasis {
  SplineBasis(Index points, Index count);

  /// Points by splines.
  Eigen::MatrixXd values;
  /// Each spline is 0 before its `first` point and from its `end` on.
  std::vector<Index> first;
  std::vector<Index> end;
};

/// Fits a sum of terms to a frame. Each is an unknown surface times a known factor.
class SurfaceFit {
 public:
  struct Term {
    Detail detail;
    const Field* factor;
  };

  /// The factors and the weights must outlive this.
  SurfaceFit(const std::vector<Term>& terms, const Field& weights);

  /// The surface of each term.
  [[nodiscard]] std::vector<Field> solve(const Field& values) const;
  /// Near 1 where the first term's surface rests on no data, and near 0 elsewhere.
  [[nodiscard]] Field share_without_data() const;

 private:
  struct Part {
    SplineBasis rows;
    SplineBasis columns;
    const Field* factor;
    /// Of its coefficients among those of all.
    Index start;
  };

  void add_products(const Part& early, const Part& late, Eigen::MatrixXd& normal) const;
  [[nodiscard]] std::vector<Field> surfaces_for(const Eigen::VectorXd& sums) const;

  std::vector<Part> parts_;
  const Field& weights_;
  /// Of the normal equations.
  Eigen::LLT<Eigen::MatrixXd, Eigen::Upper> cholesky_;
  /// What was added to their diagonal, so that a spline without data stays 0.
  Eigen::VectorXd ridge_;
};

struct Surface {
  Detail detail;
  Field values;
};

/// A surface, and what the data say of it.
struct SurfaceChoice {
  Surface surface;
  /// The weighted sum of the squared residuals.
  double squares;
  /// What a coefficient must take off that sum to be more than a fit to noise.
  double price;

  [[nodiscard]] double cost(double at_price) const {
    return squares + at_price * static_cast<double>(surface.detail.coefficients());
  }
};

/// Fits a surface times `factor` to `values`, with as much detail as stands out of the noise. The
/// search begins with the rows of `start`.
SurfaceChoice choose_surface(const Field& values, const Field& factor, const Field& weights,
                             Detail start, Detail most);

/// A frame cut into blocks of nearly equal size.
class BlockGrid {
 public:
  /// The blocks have at least `height` rows and `width` columns, if the frame has.
  BlockGrid(const Field& frame, Index height, Index width);
  /// Grids whose blocks' noise is independent: one for grains of speckle, and one for the gains of
  /// whole columns.
  static std::array<BlockGrid, 2> for_noise(const Field& frame);

  [[nodiscard]] Index rows() const { return std::ssize(row_edges_) - 1; }
  [[nodiscard]] Index columns() const { return std::ssize(column_edges_) - 1; }

  /// A number for each block.
  [[nodiscard]] Field sums(const Field& frame) const;
  [[nodiscard]] Field medians(const Field& frame) const;
  /// Gives each pixel its block's number.
  [[nodiscard]] Field spread(const Field& numbers) const;

 private:
  template <class Frame>
  [[nodiscard]] auto block(Frame& frame, Index row, Index column) const {
    return frame.block(row_edges_[row], column_edges_[column],
                       row_edges_[row + 1] - row_edges_[row],
                       column_edges_[column + 1] - column_edges_[column]);
  }

  std::vector<Index> row_edges_;
  std::vector<Index> column_edges_;
};

/// The value below which that share of a field lies.
double field_quantile(const Field& field, double share);

}  // namespace centerburst::characterize
