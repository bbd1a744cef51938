#include "pipeline/checks/note_taker.hpp"

#include "pipeline/checks/readings.hpp"
#include "pipeline/checks/scan_speed.hpp"
#include "pipeline/checks/signals.hpp"
#include "stages/calibration.hpp"
#include "stages/reference_burst.hpp"

namespace centerburst {
namespace {

constexpr Index most_notes_per_pixel = 4096;
constexpr Index most_travel_notes = 8;

bool needs_dc_check(const Chain& chain) {
  return !chain.has_stage("dc_removal") && chain.output.is_spectrum() &&
         !chain.program.format.is_complex;
}

/// Whether the config keeps a pixel from finding its burst anywhere in the scan.
bool restricts_zpd(const Chain& chain) {
  const auto* find = chain.find_op<op::FindZpd>();
  return find != nullptr &&
         (find->given.exists() || find->last - find->first + 1 < chain.program.even_samples);
}

bool averages_sweeps(const Chain& chain) {
  // The survey has compared those that are co-added.
  return chain.output.sweep_axis && chain.output.is_spectrum() && !chain.output.is_co_added &&
         chain.own_zpds(Box::whole(chain.output.pixels)).extent[*chain.output.sweep_axis] > 1;
}

bool uses_mertz(const Chain& chain) {
  const auto* make_real = chain.find_op<op::MakeReal>();
  return make_real != nullptr && needs_phase(make_real->value);
}

/// Where a second peak stands out that is no side burst, or -1. Those come in pairs about the ZPD.
Index find_rival(const ReferencePixel& pixel, const ReferenceBurst& burst, const BurstRule& rule) {
  Eigen::ArrayXd squares = pixel.x.square().rowwise().sum();
  const auto around = [&](Index centre, double widths) {
    const auto half = static_cast<Index>(widths * (burst.width + 1));
    const Index first = std::max<Index>(centre - half, 0);
    return squares.segment(first, std::min(centre + half + 1, squares.size()) - first);
  };
  around(burst.at, BurstRule::widths_spanned) = 0;
  Index at = 0;
  const double rival = squares.maxCoeff(&at);
  // Twice the rule's, since no flag marks the pixels that noise would pick.
  if (rival <= 2 * rule.least_share * squares.sum()) return -1;
  const double share = std::sqrt(rival) / burst.height;
  const Index mirror = 2 * burst.at - at;
  // A detector that settles leaves its peak in the first samples.
  constexpr Index settling_samples = 8;
  if (mirror < 0 || mirror >= squares.size())
    return share > (burst.at < settling_samples ? 0.1 : 0.4) ? at : -1;
  return share > 0.2 && around(mirror, 2).maxCoeff() < rival / 9 ? at : -1;
}

/// `squares(first, count)` sums those of some bins. A drift fills the lowest, which are left out.
template <class Squares>
SignalNote::Bands bands_of(Index lowest, Index bins, double gain, const Squares& squares) {
  SignalNote::Bands bands{};
  const auto start = [&](Index band) {
    return lowest + (bins - lowest) * band / SignalNote::band_count;
  };
  for (Index band = 0; band < SignalNote::band_count; ++band) {
    const Index count = start(band + 1) - start(band);
    if (count > 0)
      bands[band] = static_cast<float>(std::min<double>(
          gain * std::sqrt(squares(start(band), count) / static_cast<double>(count)), FLT_MAX));
  }
  return bands;
}

}  // namespace

NoteTaker::NoteTaker(const Chain& chain) : chain_(chain) {
  const auto joins_sweeps = [](const Chain::Link& link) {
    return link.name == "co_add" || link.name == "average_sweeps";
  };
  joining_stage_ = 1 + (std::ranges::find_if(chain.stages, joins_sweeps) - chain.stages.begin());
  if (const auto* ratio = chain.find_op<op::Ratio>()) sources_ = {ratio->background.slot};
  if (const auto* calibrate = chain.find_op<op::Calibrate>())
    sources_ = {calibrate->hot.slot, calibrate->cold.slot};
}

StageVisitor NoteTaker::follow(const Tile& tile, Index pixel, Index place, Index sampled_pixels) {
  if (chain_.reads_spectra()) return nullptr;
  room_ = most_notes_per_pixel;
  result_ = Box::whole(chain_.output.pixels).offset_of(tile.box.point_at(pixel));
  if (flight_to_check(chain_) != nullptr &&
      place % ceil_div(sampled_pixels, most_travel_notes) == 0) {
    if (const auto note = note_travel(chain_, tile, pixel))
      notes_.travels.emplace_back(*note).place.result = result_;
  }
  return [this](Index stages, const ReferencePixel& state) { visit(stages, state); };
}

void NoteTaker::visit(Index stages, const ReferencePixel& pixel) {
  if (room_ <= 0) return;
  if (stages < joining_stage_) {
    // The input's sweeps that a source's outlier serves are left out in its place.
    const SweepVerdict& verdict = pixel.context->verdict_at(pixel.position);
    if (verdict.is_rejected ||
        (chain_.makes_table && verdict.is_outlier && !chain_.output.is_co_added))
      return;
  }
  if (pixel.only_samples) {
    if (stages == 0 && pixel.is_usable())
      std::ranges::copy(pixel.x.col(0), std::back_inserter(readings_));
    return;
  }
  if (stages == 0 || !readings_.empty()) note_stored(pixel);
  if (stages == 0 || pixel.is_lost()) return;
  const std::string_view name = chain_.stages[stages - 1].name;
  if (name == "despike" && (pixel.flags & flag::spike_repaired) != 0 && !notes_.readings.empty() &&
      notes_.readings.back().gap.samples == 1)
    notes_.readings.back().gap = {};
  if (name == "zpd") note_searched(pixel);
  if (notes_.signals.empty()) return;
  // Of the links that have this name, only the transform itself leaves complex bins.
  if (name == "fft" && pixel.sensitivity.size() > 0 && pixel.x.cols() == 2) note_transform(pixel);
  const std::string_view next =
      stages < std::ssize(chain_.stages) ? chain_.stages[stages].name : "";
  if ((next == "ratio" || next == "calibration") && pixel.is_usable()) note_source_distance(pixel);
  if (next == "calibration" && pixel.is_usable()) note_quotients(pixel);
}

void NoteTaker::note_stored(const ReferencePixel& pixel) {
  if (pixel.is_usable()) {
    --room_;
    notes_.readings.push_back(
        readings_.empty()
            ? note_readings(place_of(pixel), pixel.x.col(0), true)
            : note_readings(place_of(pixel),
                            Eigen::ArrayXd::Map(readings_.data(), std::ssize(readings_)), false));
  }
  readings_.clear();
}

void NoteTaker::note_searched(const ReferencePixel& pixel) {
  --room_;
  SignalNote& note =
      notes_.signals.emplace_back(SignalNote{.place = place_of(pixel), .zpd = pixel.zpd});
  noise_ = typical_step(pixel.x.col(0));
  if (!pixel.is_usable()) return;
  const double height = pixel.x.abs().maxCoeff();
  note.crest = height / std::max(noise_, 1e-9 * height + DBL_MIN);
  if (needs_dc_check(chain_)) {
    const double mean = pixel.x.mean();
    note.pedestal = std::abs(mean) / std::max((pixel.x - mean).abs().maxCoeff(), DBL_MIN);
  }
  const BurstRule& rule = chain_.find_op<op::FindZpd>()->burst;
  const ReferenceBurst burst(pixel, {0, pixel.x.rows() - 1}, rule);
  if (!burst.stands_out) return;
  if (!restricts_zpd(chain_)) {
    note.rival = find_rival(pixel, burst, rule);
    return;
  }
  // Mertz's phase makes up for this much, and the largest fringe wanders within a wide burst.
  const double leeway = std::max(std::min<double>(rule.reach, 64), 2 * burst.width);
  // Noise can pass the rule in a short scan.
  constexpr double least_crest = 8;
  if (note.crest > least_crest &&
      std::abs(static_cast<double>(burst.at - pixel.zpd) - pixel.slip()) > leeway)
    note.stray_burst = burst.at;
}

void NoteTaker::note_transform(const ReferencePixel& pixel) {
  SignalNote& note = notes_.signals.back();
  const Index bins = pixel.x.rows();
  const Index lowest = bins / 128;
  note.has_bands = averages_sweeps(chain_);
  if (note.has_bands) {
    note.bands = bands_of(lowest, bins, 1, [&](Index first, Index count) {
      return pixel.x.middleRows(first, count).square().sum();
    });
  }
  note.has_phase_bands = pixel.phase_spectrum.size() > SignalNote::band_count && noise_ > 0;
  if (note.has_phase_bands) {
    note.phase_bands = bands_of(lowest, bins, 1 / noise_, [&](Index first, Index count) {
      return pixel.phase_spectrum.segment(first, count).abs2().sum();
    });
  }
}

void NoteTaker::note_source_distance(const ReferencePixel& pixel) {
  double nearest = std::numeric_limits<double>::infinity();
  for (const TableSlot slot : sources_)
    nearest = std::fmin(
        nearest, ((pixel.x - pixel.table(slot)).colwise() / pixel.sensitivity).matrix().norm());
  if (std::isfinite(nearest)) notes_.signals.back().source_distance = nearest;
}

void NoteTaker::note_quotients(const ReferencePixel& pixel) {
  const auto [signal, contrast] = ViewDifferences(*chain_.find_op<op::Calibrate>(), pixel);
  const Eigen::ArrayXcd products = signal * contrast.conjugate();
  SignalNote& note = notes_.signals.back();
  note.has_quotients = products.allFinite();
  for (Index part = 0; part < SignalNote::quotient_parts; ++part) {
    const Index first = products.size() * part / SignalNote::quotient_parts;
    const Index count = products.size() * (part + 1) / SignalNote::quotient_parts - first;
    note.contrasts[part] = contrast.segment(first, count).abs2().sum();
    note.quotients[part] = products.segment(first, count).sum();
  }
}

NotePlace NoteTaker::place_of(const ReferencePixel& pixel) const {
  NotePlace place{.pixel = pixel.position, .result = result_};
  if (const auto axis = chain_.output.sweep_axis)
    place.sweep = std::exchange(place.pixel[*axis], 0);
  return place;
}

CheckList check_chain(const Chain& chain, const Census& census, const SampleNotes& notes) {
  CheckList checks(chain.subject, chain.output.pixels);
  // A matched filter's signals are no interferograms.
  if (chain.output.first_lag) return checks;
  check_census(chain, census, checks);
  if (chain.reads_spectra()) return checks;
  const auto run = [&](std::string_view name, const auto& some, const auto& check) {
    some.empty() ? checks.skip(name) : check();
  };
  const auto& readings = notes.readings;
  const auto& signals = notes.signals;
  const bool is_calibrated = chain.find_op<op::Calibrate>() != nullptr;
  const bool is_view =
      chain.makes_table && chain.product == Product::spectra && chain.output.is_complex;
  run("lost_frames", readings,
      [&] { check_frames(readings, chain.output.sweep_axis.has_value(), checks); });
  run("clipping", readings, [&] { check_clipping(readings, chain.program.saturation, checks); });
  if (needs_dc_check(chain)) run("dc_level", signals, [&] { check_dc_level(signals, checks); });
  if (restricts_zpd(chain)) run("given_zpd", signals, [&] { check_given_zpd(signals, checks); });
  if (chain.find_op<op::FindZpd>() != nullptr && !restricts_zpd(chain))
    run("second_burst", signals, [&] { check_second_burst(signals, checks); });
  if (averages_sweeps(chain))
    run("sweeps", signals, [&] { check_sweeps(signals, is_calibrated || is_view, checks); });
  if (uses_mertz(chain)) run("phase_noise", signals, [&] { check_phase_noise(signals, checks); });
  if (is_calibrated && checks.names_with(Check::Status::failed).empty())
    check_shared_phase(signals, checks);
  if (is_calibrated || chain.find_op<op::Ratio>() != nullptr) {
    run("background", signals, [&] { check_background(signals, is_calibrated, checks); });
  }
  if (const Flight* flight = flight_to_check(chain))
    check_scan_speed(notes.travels, *flight, checks);
  return checks;
}

}  // namespace centerburst
