#include "tools/characterize/opd_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/units.hpp"
#include "pipeline/instrument.hpp"
#include "pipeline/memory_budget.hpp"
#include "tools/characterize/fringe_fit.hpp"
#include "tools/characterize/fringe_phase.hpp"
#include "tools/characterize/scan_frames.hpp"

namespace centerburst::characterize {
namespace {

constexpr double radians_a_fringe = 2 * std::numbers::pi;

/// The config's own OPD along the middle row.
struct NominalOpd {
  double first_cm;
  double step_cm;
};

NominalOpd nominal_opd(const Config& config, const OpenedFiles& files, const ScanFrames& frames) {
  if (const std::optional<double> step = read_opd_step(config)) return {0, *step};
  const Options& source = config.instrument.source("opd_positions");
  const std::vector<double> positions = files.read_values(source);
  const Index columns = frames.columns();
  const Index rows = std::ssize(positions) / columns;
  if (rows * columns != std::ssize(positions) || (rows != 1 && rows != volume(frames.row_axes())))
    source.reject("must have a number for each column, or for each row and column.");
  const double unit = centimetres_in(source.get<std::string>("unit")).value();
  const auto position_cm = [&](Index column) {
    return unit * positions[frames.rows_come_last() ? column * rows + rows / 2
                                                    : rows / 2 * columns + column];
  };
  const double first = position_cm(0);
  const double last = position_cm(columns - 1);
  if (!std::isnormal(last - first)) source.reject("must be finite, and rise or fall along a row.");
  return {first, (last - first) / static_cast<double>(columns - 1)};
}

Result<OpdMap> without_map(const std::string& cause) { return {{Status::refused, cause}}; }

Result<OpdMap> without_fringes(const std::string& sign) {
  return without_map(fmt::format(
      "the frames show no fringes of a laser: {}. Record a diffuser that the laser alone lights.",
      sign));
}

/// Of a few frames from all over the recording, the one with the strongest fringes.
std::pair<Field, Carrier> clearest_frame(const ScanFrames& frames, double lowest) {
  const Index candidates = std::min<Index>(frames.count(), 8);
  std::pair<Field, Carrier> best{{}, {0, -1}};
  for (Index candidate = 0; candidate < candidates; ++candidate) {
    const Index number = (2 * candidate + 1) * frames.count() / (2 * candidates);
    frames.for_each(number, number + 1, [&](const ScanFrames::Frame& frame) {
      const Field tame = without_extremes(frame.values);
      const Carrier carrier = find_carrier(tame, lowest);
      if (carrier.power > best.second.power) best = {tame, carrier};
    });
  }
  return best;
}

/// A weighted sum of all frames, in which their fringes add up wherever the laser's phase has
/// drifted. Any such sum has the same phase but for a constant, so `phase` may be rough.
ScanFrames::Frame coherent_sum(const ScanFrames& frames, const Field& phase,
                               const Monitor& monitor) {
  const Field cosine = phase.cos() - phase.cos().mean();
  const Field sine = phase.sin() - phase.sin().mean();
  const Field zero = Field::Zero(phase.rows(), phase.cols());
  std::array<Field, 2> sums{zero, zero};
  Field sound_power = zero;
  std::complex<double> squares = 0;
  Progress progress(monitor, "adding the frames", frames.count());
  frames.for_each(0, frames.count(), [&](const ScanFrames::Frame& frame) {
    const Field tame = without_extremes(frame.values);
    const std::complex<double> fringes((tame * cosine).mean(), (tame * sine).mean());
    const Field finite = frame.values.isFinite().select(frame.values, tame);
    sums[0] += fringes.real() * finite;
    sums[1] += fringes.imag() * finite;
    sound_power += std::norm(fringes) * frame.is_sound.cast<double>();
    squares += fringes * fringes;
    progress.advance(1);
  });
  // The phase that most frames have gives the strongest fringes.
  const double usual = std::arg(squares) / 2;
  return {std::cos(usual) * sums[0] + std::sin(usual) * sums[1],
          sound_power > 0.5 * sound_power.maxCoeff()};
}

/// Why the fit is not one of a laser's fringes, if it is not.
std::optional<std::string> doubt_about(const FringeFit& fit, double frequency) {
  const Field& weights = fit.weights();
  const BlockGrid blocks(weights, 16, std::max<Index>(16, std::lround(1 / frequency)));
  const Field pixels = blocks.sums(weights).max(1);
  const Field amplitudes = blocks.sums(weights * fit.amplitude()) / pixels;
  const Field scatter = (blocks.sums(weights * fit.residuals().square()) / pixels).sqrt();
  const double strongest = amplitudes.maxCoeff();
  // Noise gives a block an amplitude of its scatter times the root of 2 / pixels.
  const double lit = (amplitudes > (5 * scatter * (2 / pixels).sqrt()).max(0.01 * strongest))
                         .cast<double>()
                         .mean();
  if (!(lit >= 0.75)) {
    return fmt::format("fringes stand out of the noise in only {:.0f}% of a frame", 100 * lit);
  }
  if (const double kept = (weights > 0.5).cast<double>().mean(); kept < 0.4)
    return fmt::format("only {:.0f}% of the pixels are unsaturated and follow them", 100 * kept);

  // Between two lines the fringes beat, and at each minimum their phase jumps.
  Index beating_rows = 0;
  for (Index row = 0; row < weights.rows(); ++row) {
    const auto amplitude = fit.amplitude().row(row);
    for (Index column = 1; column < amplitude.size(); ++column) {
      if (amplitude[column] > amplitude[column - 1]) continue;
      if (amplitude[column] < 0.3 * amplitude.head(column).maxCoeff() &&
          amplitude.tail(amplitude.size() - column).maxCoeff() >
              std::max(amplitude[column] / 0.3, 0.1 * strongest)) {
        ++beating_rows;
        break;
      }
    }
  }
  if (2 * beating_rows > weights.rows())
    return "the fringes fade and come back along the rows, as those of several lines do";
  return std::nullopt;
}

PixelMap in_input_order(const Field& field, const ScanFrames& frames) {
  const Field ordered = frames.rows_come_last() ? field : Field(field.transpose());
  return {ordered.data(), ordered.data() + ordered.size()};
}

Field steps_along_rows(const Field& field) {
  return field.rightCols(field.cols() - 1) - field.leftCols(field.cols() - 1);
}

double mean_step(const Field& field) {
  return steps_along_rows(field).row(field.rows() / 2).mean();
}

/// Whether the phase rises along each row, and no step between neighbours could be another's alias.
bool is_unambiguous(const Field& waves) {
  constexpr double steepest_tilt = 0.45;
  const Field steps = steps_along_rows(waves);
  return (steps > 0 && steps < 0.5).all() &&
         (steps_along_rows(waves.transpose()).abs() < steepest_tilt).all();
}

/// Turns the phase into an OPD, if the fit can be trusted.
Result<OpdMap> judge_fringes(const FringeFit& fit, const ScanFrames& frames,
                             const NominalOpd& nominal, double line) {
  constexpr double largest_uncertainty = 0.1;
  constexpr double notable_uncertainty = 0.01;
  constexpr double largest_step_error = 0.1;
  constexpr double notable_step_error = 0.02;
  const Field waves = fit.phase() / radians_a_fringe;
  const Field uncertainties = fit.phase_uncertainty() / radians_a_fringe;
  const double worst = uncertainties.maxCoeff();
  if (!(worst < largest_uncertainty)) {
    return without_map(fmt::format(
        "the fringes are too weak or disturbed: in places they give the OPD only to {:.2g} "
        "wavelengths. Light the whole frame, and record more frames while the diffuser moves.",
        worst));
  }
  const double expected = std::abs(nominal.step_cm) * line;
  const double error = std::abs(mean_step(waves) / expected - 1);
  if (error > largest_step_error) {
    return without_map(fmt::format(
        "the fringes have {:.4g} columns each, where --line and the config's OPD step give {:.4g}. "
        "Check both.",
        1 / mean_step(waves), 1 / expected));
  }
  if (!is_unambiguous(fit.smooth_phase() / radians_a_fringe) ||
      steps_along_rows(waves).minCoeff() <= 0) {
    return without_map(
        "in places the fringes cannot be followed: they seem to stand still, or to narrow to two "
        "columns or rows. Choose a longer wavelength if they are that narrow, or else record "
        "more frames while the diffuser moves.");
  }
  const Field opd = nominal.first_cm +
                    (waves - waves(waves.rows() / 2, 0)) / std::copysign(line, nominal.step_cm);

  const Field& weights = fit.weights();
  const double residual = std::sqrt((weights * fit.residuals().square()).sum() /
                                    (weights * fit.amplitude().square()).sum());
  Finding finding{
      Status::estimated,
      fmt::format("a step of {:.6e} cm in the middle row, and up to {:.3g} wavelengths between the "
                  "rows, +- {:.1e} wavelengths (at worst {:.1e}). The fit leaves a residual of "
                  "{:.2g}% of the fringes' amplitude, and leaves out {} of {} pixels.",
                  mean_step(opd),
                  (waves.colwise().maxCoeff() - waves.colwise().minCoeff()).maxCoeff(),
                  field_quantile(uncertainties, 0.5), worst, 100 * residual, (weights == 0).count(),
                  weights.size())};
  if (error > notable_step_error) {
    finding.warnings.push_back(fmt::format(
        "the laser gives an OPD step that is {:.1f}% from the config's. If the config's is right, "
        "--line is wrong, and so will all wavenumbers be.",
        100 * error));
  }
  if (worst > notable_uncertainty) {
    finding.warnings.push_back(fmt::format(
        "in places the OPD is known only to {:.2g} wavelengths; see /opd_uncertainty. More frames "
        "of a moving diffuser would help.",
        worst));
  }
  return {finding, OpdMap{{},
                          in_input_order(opd, frames),
                          in_input_order(uncertainties / line, frames),
                          residual,
                          mean_step(opd),
                          {}}};
}

/// Adds what the user must know to put the map into this config.
void relate_to_config(const Config& config, const ScanFrames& frames, Result<OpdMap>& result) {
  const Options& instrument = config.instrument;
  OpdMap& map = *result.value;
  map.image =
      with_axis(frames.row_axes(), frames.rows_come_last() ? 0 : std::ssize(frames.row_axes()),
                frames.columns());
  for (const char* key : {"opd_step_cm", "laser_wavenumber", "sample_spacing"}) {
    if (instrument.find<double>(key)) map.replaced_keys.emplace_back(key);
  }
  if (map.replaced_keys.empty()) map.replaced_keys.emplace_back("the present one");
  if (frames.row_axes().empty()) {
    result.finding.warnings.emplace_back(
        "the input was read as frames of one row each. If it is a single frame, put it into a "
        "folder of its own, and name that as input.frames.");
  }
}

}  // namespace

Result<OpdMap> estimate_opd_map(const Config& config, const OpenedFiles& files, double line,
                                const Monitor& monitor) {
  if (!(std::isnormal(line) && line > 0))
    fail(ErrorKind::config, "--line is {:g}, and must be a wavenumber above 0.", line);
  const ScanFrames frames(config, files);
  if (frames.are_complex())
    return without_map("the samples are complex, and so are not a detector's readings.");
  if (frames.row_axes().size() > 1)
    return without_map("the input has axes beside its frames, sweeps, rows and columns.");
  const NominalOpd nominal = nominal_opd(config, files, frames);
  const double cycles = std::abs(nominal.step_cm) * line;
  const auto columns = static_cast<double>(frames.columns());
  const double margin = least_fringes / columns;
  if (columns < 32 || cycles < margin || cycles > 0.5 - margin) {
    return without_map(fmt::format(
        "--line and the config's OPD step give {:.4g} columns a fringe, in frames of {} columns. "
        "It takes 32 columns, and a laser with about 2.5 to 30 columns a fringe.",
        1 / cycles, columns));
  }
  // The fields of a fit and of the sum of the frames, and the largest normal equations.
  constexpr Index bytes_per_pixel = 48 * size_of<double>;
  const Index pixels = volume(frames.row_axes()) * frames.columns();
  MemoryBudget(config.run)
      .require(pixels * bytes_per_pixel + std::min(pixels * 4096, 64 * mebibyte) +
                   frames.reading_bytes(),
               "fitting the fringes");

  // Shading and speckle are strongest far below the fringes.
  const auto [clearest, carrier] = clearest_frame(frames, std::max(0.8 * margin, cycles / 2));
  if (!(carrier.power > 0)) return without_fringes("they are blank");
  const double frequency = carrier.frequency;
  const ScanFrames::Frame sum = coherent_sum(frames, rough_phase(clearest, frequency), monitor);
  const FringeFit fit(without_flat_runs(sum.is_sound.select(sum.values, std::nan("")), frequency),
                      rough_phase(without_extremes(sum.values), frequency), frequency);
  if (const auto doubt = doubt_about(fit, frequency)) return without_fringes(*doubt);
  Result<OpdMap> result = judge_fringes(fit, frames, nominal, line);
  if (result.value) relate_to_config(config, frames, result);
  return result;
}

}  // namespace centerburst::characterize
