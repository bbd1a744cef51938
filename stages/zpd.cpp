// z <- the first index of the largest |x|, within a range if one is given. A pixel is flagged
// unless a centre burst stands out there.

#include <fmt/core.h>

#include <limits>

#include "stages/path_options.hpp"
#include "stages/reference_burst.hpp"
#include "stages/zpd.hpp"

namespace centerburst {
namespace {

class Zpd final : public PixelStage {
 public:
  Zpd(const Options& options, Signal& signal, StageContext& context)
      : range_(configured_zpd_range(context).value_or(IndexRange{0, signal.length - 1})),
        flag_edges_(options.find<IndexRange>("search").has_value()),
        burst_(BurstRule::for_scan(signal.length, context.comes_after("dc_removal"))) {
    if (range_.last >= signal.length) {
      options.reject(flag_edges_ ? "search" : "index",
                     fmt::format("reaches {}, but the samples are numbered 0 to {}. Lower it, or "
                                 "check input.opd_axis.",
                                 range_.last, signal.length - 1));
    }
    if (const Options* source = options.find_source("from");
        source != nullptr && context.product() != Product::zpd)
      given_ = context.restored(*source, Product::zpd);

    signal.zpd_level = std::ssize(signal.gathers);
  }

  void apply(ReferencePixel& pixel) const override {
    pixel.zpd = range_.first;
    if (pixel.is_usable()) {
      // A source's pixel that is dead leaves the search to this one.
      const auto given = given_ == no_table ? -1 : static_cast<Index>(pixel.table(given_)(0, 0));
      pixel.zpd = given >= 0 ? given : search(pixel);
      if (flag_edges_ && (pixel.zpd == range_.first || pixel.zpd == range_.last))
        pixel.flags |= flag::zpd_at_edge;
    }
    pixel.context->report_zpd(pixel.position, pixel.zpd);
  }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(op::FindZpd{range_.first, range_.last, flag_edges_, {given_}, burst_});
  }

  [[nodiscard]] Index reference_bytes() const override { return 0; }

 private:
  Index search(ReferencePixel& pixel) const {
    if (range_.first == range_.last) return range_.first;
    const ReferenceBurst burst(pixel, range_, burst_);
    if (pixel.context->decide(!burst.stands_out, burst.is_close_call))
      pixel.flags |= flag::no_burst;
    const Index found = burst.at;
    const Index rival = pixel.context->proposed_zpd(pixel.position).value_or(found);
    if (rival < range_.first || rival > range_.last) return found;
    // Float32 rounding could make the rival the largest.
    const double slack = 4 * std::numeric_limits<float>::epsilon();
    return pixel.x.row(rival).matrix().norm() >=
                   burst.height * (1 - slack) - pixel.rounding - pixel.resampling_error
               ? rival
               : found;
  }

  IndexRange range_;
  bool flag_edges_;
  BurstRule burst_;
  TableSlot given_ = no_table;
};

}  // namespace

std::optional<IndexRange> configured_zpd_range(const StageContext& context) {
  const Options* zpd = context.find_stage("zpd");
  if (zpd == nullptr) return std::nullopt;
  if (const auto index = zpd->find<Index>("index")) return IndexRange{*index, *index};
  return zpd->find<IndexRange>("search");
}

bool is_zpd_given(const StageContext& context) {
  const auto range = configured_zpd_range(context);
  return (range && range->first == range->last) ||
         context.find_stage("zpd")->find_source("from") != nullptr;
}

template <>
StageType describe_stage<stage::Zpd>() {
  OptionSpec from = interferograms_option<&stage::Zpd::from, &stage::Zpd::from_paths>(
      "from", "interferograms whose ZPDs are taken in place of the pixels' own");
  from.alternative = "index";
  return {.name = "zpd",
          .summary =
              "Finds each pixel's zero path difference at its largest excursion. Implied "
              "before the first stage that needs it",
          .options = {{.name = "index",
                       .type = OptionType::integer,
                       .help = "one ZPD for all pixels, counted from 0",
                       .min = 0,
                       .alternative = "search",
                       .field = field<&stage::Zpd::index>},
                      {.name = "search",
                       .type = OptionType::index_range,
                       .help = "the samples to search, both ends included",
                       .min = 0,
                       .field = field<&stage::Zpd::search>},
                      from},
          .precedes = {"apodization", "phase_correction", "fft"},
          .at_most_once = true,
          .make = make_stage<Zpd>};
}

}  // namespace centerburst
