// x <- x minus its mean or its least-squares polynomial.

#include <fmt/core.h>

#include <limits>

#include "core/limits.hpp"
#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

int read_order(const Options& options) {
  const auto method = options.get<std::string>("method");
  if (method == "polynomial") return static_cast<int>(options.get<Index>("order"));
  if (options.find<Index>("order")) {
    options.reject("order", "belongs to method: polynomial. Set that method or remove the order.");
  }
  return method == "linear" ? 1 : 0;
}

class DcRemoval final : public PixelStage {
 public:
  DcRemoval(const Options& options, const Signal& signal, StageContext& context)
      : samples_(signal.length), order_(read_order(options)) {
    if (order_ > samples_ - 2) {
      options.reject(
          fmt::format("would leave nothing of {} samples with a fit of order {}. "
                      "Lower the order, or check input.opd_axis.",
                      samples_, order_));
    }
    basis_ = context.once([&] {
      context.reserve(op::SubtractFit::tabled_orders(order_, samples_) * samples_ *
                      size_of<double>);
      return op::SubtractFit::tabulate_basis(order_, samples_);
    });
  }

  void apply(ReferencePixel& pixel) const override {
    // Rounding in sums over the DC level, with room for the digits that a high order costs.
    pixel.rounding += 1e3 * std::numeric_limits<double>::epsilon() * pixel.x.abs().maxCoeff();
    for (auto part : pixel.x.colwise()) part -= part.mean();
    if (order_ == 0) return;

    // Gram-Schmidt: each column is the previous one times the position, made orthogonal to all
    // before it. The fit is then the projection on the columns.
    const Eigen::ArrayXd position = Eigen::ArrayXd::LinSpaced(samples_, -1, 1);
    Eigen::ArrayXXd basis(samples_, order_ + 1);
    for (int k = 0; k <= order_; ++k) {
      Eigen::ArrayXd column = Eigen::ArrayXd::Ones(samples_);
      if (k > 0) column = basis.col(k - 1) * position;
      for (int j = 0; j < k; ++j) column -= (column * basis.col(j)).sum() * basis.col(j);
      basis.col(k) = column / column.matrix().norm();
      for (auto part : pixel.x.colwise()) part -= (part * basis.col(k)).sum() * basis.col(k);
    }
  }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(op::SubtractFit{order_, *basis_});
  }

  [[nodiscard]] Index reference_bytes() const override {
    return order_ == 0 ? 0 : (order_ + 3) * samples_ * size_of<double>;
  }

 private:
  Index samples_;
  int order_;
  Constants<double> basis_;
};

}  // namespace

template <>
StageType describe_stage<stage::DcRemoval>() {
  return {.name = "dc_removal",
          .summary = "Subtracts the mean, or a least-squares line or polynomial",
          .options = {{.name = "method",
                       .type = OptionType::choice,
                       .help = "what is fitted and subtracted",
                       .fallback = "mean",
                       .choices = {"mean", "linear", "polynomial"},
                       .field = field<&stage::DcRemoval::method>},
                      {.name = "order",
                       .type = OptionType::integer,
                       .help = "the degree of the polynomial",
                       .min = 0,
                       .max = limits::fit_order,
                       .field = field<&stage::DcRemoval::order>}},
          .precedes = {"phase_correction", "fft"},
          .make = make_stage<DcRemoval>};
}

}  // namespace centerburst
