// z <- the first index of the largest |x|, within a range if one is given, and in backward sweeps
// an offset. A pixel is flagged unless a centre burst stands out there.

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "stages/path_options.hpp"
#include "stages/reference_burst.hpp"
#include "stages/zpd.hpp"

namespace centerburst {
namespace {

int read_backward_offset(const Options& options, const Signal& signal,
                         const StageContext& context) {
  const Index offset = options.find<Index>("backward_offset").value_or(0);
  if (offset == 0 || context.is_on_source()) return static_cast<int>(offset);
  if (options.find<Index>("index"))
    options.reject("backward_offset",
                   "moves a ZPD that is searched for, and index gives it. Remove one of the two.");
  if (!signal.sweep_axis || signal.directions == 1)
    options.reject("backward_offset",
                   "is for sweeps that run forward and backward in turn. Set input.sweep_axis, and "
                   "input.sweep_directions to 2 if at all, or remove it.");
  return static_cast<int>(offset);
}

class Zpd final : public PixelStage {
 public:
  Zpd(const Options& options, Signal& signal, StageContext& context)
      : range_(configured_zpd_range(context).value_or(IndexRange{0, signal.length - 1})),
        flag_edges_(options.find<IndexRange>("search").has_value()),
        burst_(BurstRule::for_scan(signal.length, context.comes_after("dc_removal"))),
        backward_offset_(read_backward_offset(options, signal, context)),
        sweep_axis_(signal.sweep_axis) {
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
      if (given < 0)
        pixel.zpd = std::clamp(pixel.zpd + offset_of(pixel), range_.first, range_.last);
    }
    pixel.context->report_zpd(pixel.position, pixel.zpd);
  }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(op::FindZpd{range_.first,
                                 range_.last,
                                 flag_edges_,
                                 {given_},
                                 burst_,
                                 backward_offset_,
                                 {backward_offset_ != 0}});
  }

  [[nodiscard]] Index reference_bytes() const override { return 0; }

 private:
  [[nodiscard]] Index offset_of(const ReferencePixel& pixel) const {
    return sweep_axis_ && pixel.position[*sweep_axis_] % 2 == 1 ? backward_offset_ : 0;
  }

  Index search(ReferencePixel& pixel) const {
    if (range_.first == range_.last) return range_.first;
    const ReferenceBurst burst(pixel, range_, burst_);
    if (pixel.context->decide(!burst.stands_out, burst.is_close_call))
      pixel.flags |= flag::no_burst;
    const Index found = burst.at;
    const auto proposed = pixel.context->proposed_zpd(pixel.position);
    const Index rival = proposed ? *proposed - offset_of(pixel) : found;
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
  int backward_offset_;
  std::optional<Index> sweep_axis_;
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
                       .field = field<&stage::Zpd::index>,
                       .counts_samples = true},
                      {.name = "search",
                       .type = OptionType::index_range,
                       .help = "the samples to search, both ends included",
                       .min = 0,
                       .field = field<&stage::Zpd::search>},
                      from,
                      {.name = "backward_offset",
                       .type = OptionType::integer,
                       .help = "samples to add to the ZPD that is found in every second sweep, "
                               "which runs backward",
                       .min = -64,
                       .max = 64,
                       .field = field<&stage::Zpd::backward_offset>}},
          .precedes = {"apodization", "phase_correction", "fft"},
          .at_most_once = true,
          .make = make_stage<Zpd>};
}

}  // namespace centerburst
