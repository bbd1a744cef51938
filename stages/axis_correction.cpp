// Where the OPD depends on the wavenumber, as in a birefringent crystal, a line at sigma appears at
// a(sigma). The true spectrum is X(a(sigma)) a'(sigma).

#include <fmt/core.h>

#include <Eigen/LU>
#include <cmath>
#include <map>

#include "stages/interpolation.hpp"
#include "stages/kept_band.hpp"
#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

/// The apparent wavenumbers by the actual ones.
using KnownLines = std::map<double, double>;

KnownLines read_known_lines(const Options& options) {
  constexpr std::size_t most_lines = 1000;
  const auto apparent = options.get<std::vector<double>>("apparent");
  const auto actual = options.get<std::vector<double>>("actual");
  if (apparent.size() != actual.size()) {
    options.reject(
        fmt::format("has {} apparent wavenumbers and {} actual ones. Give both for each line.",
                    apparent.size(), actual.size()));
  }
  if (actual.size() > most_lines)
    options.reject(fmt::format("has {} lines, and the limit is {}.", actual.size(), most_lines));
  KnownLines lines;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double factor = apparent[i] / actual[i];
    if (!(factor >= op::Interpolate::least_scale && factor <= 1 / op::Interpolate::least_scale)) {
      options.reject(
          fmt::format("would move a line from {:g} to {:g}, and the limit is a factor of 2. Give "
                      "both lists in cm-1, and in the same order.",
                      apparent[i], actual[i]));
    }
    if (!lines.emplace(actual[i], apparent[i]).second)
      options.reject("actual", fmt::format("has {:g} twice. Give each line once.", actual[i]));
  }
  const auto swapped = std::ranges::adjacent_find(
      lines, [](const auto& lower, const auto& upper) { return lower.second >= upper.second; });
  if (swapped != lines.end()) {
    options.reject(
        fmt::format("would have the lines at {:g} and {:g} cm-1 meet or change places. Give both "
                    "lists in the same order.",
                    swapped->first, std::next(swapped)->first));
  }
  return lines;
}

/// a(sigma) / sigma, which is nearly constant: the cubic spline through the known lines that has no
/// break at the one next to either end.
class Dispersion {
 public:
  struct Point {
    double factor;
    double slope;
  };

  explicit Dispersion(const KnownLines& lines) {
    for (const auto& [actual, apparent] : lines) {
      wavenumbers_.push_back(actual);
      factors_.push_back(apparent / actual);
    }
    bends_ = solve_for_bends();
  }

  /// Past the outer lines it goes on as a parabola, and levels off over the distance between them.
  [[nodiscard]] Point at(double wavenumber) const {
    if (wavenumbers_.size() == 1) return {factors_.front(), 0};
    const double nearest = std::clamp(wavenumber, wavenumbers_.front(), wavenumbers_.back());
    const Index piece =
        std::upper_bound(wavenumbers_.begin() + 1, wavenumbers_.end() - 1, nearest) -
        wavenumbers_.begin() - 1;
    const double t = nearest - wavenumbers_[piece];
    const double bend = std::lerp(bends_[piece], bends_[piece + 1], t / width(piece));
    const double first_slope =
        chord(piece) - width(piece) * (2 * bends_[piece] + bends_[piece + 1]) / 6;
    const double slope = first_slope + t * (bends_[piece] + bend) / 2;
    const double factor = factors_[piece] + t * (first_slope + t * (2 * bends_[piece] + bend) / 6);

    const double span = wavenumbers_.back() - wavenumbers_.front();
    const double share = std::tanh((wavenumber - nearest) / span);
    const double beyond = share * span;
    return {factor + beyond * (slope + beyond * bend / 2),
            (slope + beyond * bend) * (1 - share * share)};
  }

  /// Where it swings further between two lines than all lines differ, if it does.
  [[nodiscard]] std::optional<double> find_swing() const {
    constexpr double harmless = 1e-3;
    const auto [least, most] = std::ranges::minmax(factors_);
    for (std::size_t i = 1; i < factors_.size(); ++i) {
      const double middle = (wavenumbers_[i - 1] + wavenumbers_[i]) / 2;
      if (std::abs(at(middle).factor - (factors_[i - 1] + factors_[i]) / 2) >
          std::max((most - least) / 2, harmless))
        return middle;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] double width(Index piece) const {
    return wavenumbers_[piece + 1] - wavenumbers_[piece];
  }
  [[nodiscard]] double chord(Index piece) const {
    return (factors_[piece + 1] - factors_[piece]) / width(piece);
  }

  /// The second derivatives at the lines. Two lines give a straight line, and three a parabola.
  [[nodiscard]] Eigen::VectorXd solve_for_bends() const {
    const Index count = std::ssize(factors_);
    Eigen::VectorXd right = Eigen::VectorXd::Zero(count);
    if (count < 3) return right;
    Eigen::MatrixXd system = Eigen::MatrixXd::Zero(count, count);
    for (Index i = 1; i + 1 < count; ++i) {
      system.row(i).segment<3>(i - 1) << width(i - 1), 2 * (width(i - 1) + width(i)), width(i);
      right[i] = 6 * (chord(i) - chord(i - 1));
    }
    if (count == 3) return Eigen::VectorXd::Constant(count, right[1] / system.row(1).sum());
    const auto join_pieces = [&](Index row, Index i) {
      system.row(row).segment<3>(i - 1) << width(i), -width(i - 1) - width(i), width(i - 1);
    };
    join_pieces(0, 1);
    join_pieces(count - 1, count - 2);
    return system.partialPivLu().solve(right);
  }

  std::vector<double> wavenumbers_;
  std::vector<double> factors_;
  Eigen::VectorXd bends_;
};

class AxisCorrection final : public PixelStage {
 public:
  AxisCorrection(const Options& options, Signal& signal, StageContext& context) : input_(signal) {
    const Dispersion dispersion(read_known_lines(options));
    swing_ = dispersion.find_swing();
    interpolation_ = context.once([&] {
      context.reserve(3 * signal.length * size_of<double>);
      return tabulate(dispersion, options);
    });
    std::vector<float> places;
    for (const double position : interpolation_->positions())
      places.push_back(static_cast<float>(position));
    signal.bins->is_interpolated = true;
    signal.bins->origins = {signal.bins->first, share(std::move(places))};
    for (const char* stage : {"crop", "resample"}) {
      if (!context.comes_after(stage)) kept_.narrow(context.find_stage(stage));
    }
  }

  void apply(ReferencePixel& pixel) const override { interpolation_->apply(pixel); }

  void lower(std::vector<Op>& ops) const override {
    ops.emplace_back(interpolation_->lower(input_.parts()));
  }

  [[nodiscard]] Index reference_bytes() const override {
    return 5 * input_.length * size_of<double>;
  }

  [[nodiscard]] std::optional<std::string> warning(Index zpd) const override {
    if (swing_) {
      return fmt::format(
          "axis_correction swings far from its lines near {:.6g} cm-1, as when two of them lie "
          "close together and one is a little off. Keep one line of each close pair.",
          *swing_);
    }
    if (reads_past_crop()) {
      return "axis_correction reads bins that crop has removed, so the ends of the spectrum are "
             "wrong. Move crop below it.";
    }
    return warn_of_coarse_bins(input_, zpd, "axis_correction");
  }

 private:
  [[nodiscard]] Interpolation tabulate(const Dispersion& dispersion, const Options& options) const {
    const double bin_width = input_.coordinate(1) - input_.coordinate(0);
    std::vector<double> positions(input_.length);
    std::vector<double> gains(input_.length);
    for (Index j = 0; j < input_.length; ++j) {
      const double wavenumber = input_.coordinate(j);
      const auto [factor, slope] = dispersion.at(std::abs(wavenumber));
      const double stretch = factor + std::abs(wavenumber) * slope;
      if (!(stretch > 0)) {
        options.reject(
            fmt::format("would fold the axis over at {:.6g} cm-1. Check the lines there, and keep "
                        "one of each close pair.",
                        wavenumber));
      }
      positions[j] = static_cast<double>(j) + (factor - 1) * wavenumber / bin_width;
      // A ratio keeps its height, as it would if both of its spectra were corrected.
      gains[j] = input_.is_density ? stretch : 1;
    }
    return {Interpolator::sinc, std::move(positions), std::move(gains)};
  }

  [[nodiscard]] bool reads_past_crop() const {
    for (Index j = 0; j < input_.length; ++j) {
      if (input_.coordinate(j) < kept_.lowest || input_.coordinate(j) > kept_.highest) continue;
      const double position = interpolation_->positions()[j];
      if ((input_.bins->is_cut_below && position < 0) ||
          (input_.bins->is_cut_above && position > static_cast<double>(input_.length - 1)))
        return true;
    }
    return false;
  }

  Signal input_;
  /// By the later stages.
  KeptBand kept_;
  std::optional<double> swing_;
  std::shared_ptr<const Interpolation> interpolation_;
};

}  // namespace

template <>
StageType describe_stage<stage::AxisCorrection>() {
  return {.name = "axis_correction",
          .summary =
              "Moves known lines to their true wavenumbers, and all else smoothly with them, as a "
              "birefringent interferometer needs",
          .options = {{.name = "apparent",
                       .type = OptionType::reals,
                       .help = "where the lines lie without this stage, in cm-1",
                       .min = 0,
                       .field = field<&stage::AxisCorrection::apparent>},
                      {.name = "actual",
                       .type = OptionType::reals,
                       .help = "where they belong, in the same order",
                       .min = 0,
                       .field = field<&stage::AxisCorrection::actual>}},
          .precedes = {"calibration", "resample"},
          .follows = {"fft", "off_axis"},
          .needs = {"fft"},
          .at_most_once = true,
          .make = make_stage<AxisCorrection>};
}

}  // namespace centerburst
