// z <- the first index of the largest |x|, within a range if one is given.

#include <fmt/core.h>

#include <limits>

#include "centerburst/flags.hpp"
#include "stages/reference_pixel.hpp"
#include "stages/registry.hpp"

namespace centerburst {
namespace {

class Zpd final : public Stage {
 public:
  Zpd(const Options& options, Signal& signal) : range_{0, signal.length - 1} {
    if (const auto search = options.find<IndexRange>("search")) {
      range_ = *search;
      flag_edges_ = true;
    } else if (const auto index = options.find<Index>("index")) {
      range_ = {*index, *index};
    }
    if (range_.last >= signal.length) {
      options.reject(flag_edges_ ? "search" : "index",
                     fmt::format("reaches {}, but the samples are numbered 0 to {}. Lower it, or "
                                 "check input.opd_axis.",
                                 range_.last, signal.length - 1));
    }
    signal.has_zpd = true;
  }

  void apply(ReferencePixel& pixel) const override {
    pixel.zpd = range_.first;
    if ((pixel.flags & flag::unusable) != 0) return;
    for (Index i = range_.first; i <= range_.last; ++i) {
      if (std::abs(pixel.x[i]) > std::abs(pixel.x[pixel.zpd])) pixel.zpd = i;
    }
    if (pixel.proposed_zpd && ties(pixel, *pixel.proposed_zpd)) pixel.zpd = *pixel.proposed_zpd;
    if (flag_edges_ && (pixel.zpd == range_.first || pixel.zpd == range_.last)) {
      pixel.flags |= flag::zpd_at_edge;
    }
  }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(op::FindZpd{range_.first, range_.last, flag_edges_});
  }

  [[nodiscard]] Index reference_bytes() const override { return 0; }

 private:
  /// Whether float32 rounding could make `rival` the largest.
  [[nodiscard]] bool ties(const ReferencePixel& pixel, Index rival) const {
    if (rival < range_.first || rival > range_.last) return false;
    const double slack = 4 * std::numeric_limits<float>::epsilon();
    return std::abs(pixel.x[rival]) >= std::abs(pixel.x[pixel.zpd]) * (1 - slack) - pixel.rounding;
  }

  IndexRange range_;
  bool flag_edges_ = false;
};

}  // namespace

StageType zpd_stage() {
  return {.name = "zpd",
          .summary =
              "Finds each pixel's zero path difference at its largest excursion. Implied "
              "before the first stage that needs it",
          .options = {{.name = "index",
                       .type = OptionType::integer,
                       .help = "one ZPD for all pixels, counted from 0",
                       .min = 0,
                       .alternative = "search"},
                      {.name = "search",
                       .type = OptionType::index_range,
                       .help = "the samples to search, both ends included",
                       .min = 0}},
          .precedes = {"apodization", "phase_correction", "fft"},
          .at_most_once = true,
          .make = make_stage<Zpd>};
}

}  // namespace centerburst
