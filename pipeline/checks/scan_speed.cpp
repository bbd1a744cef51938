#include "pipeline/checks/scan_speed.hpp"

#include <fmt/core.h>

#include <cmath>

#include "pipeline/checks/median.hpp"

namespace centerburst {
namespace {

constexpr Index fewest_columns = 32;
constexpr Index most_compared_columns = 384;
/// In columns. The first is the most exact, and the others find a speed that is many times as high.
constexpr std::array<double, 3> tried_travels{64, 16, 4};
constexpr double least_correlation = 0.6;

/// One row of the detector, in the frames that a pixel needs.
class DetectorRow {
 public:
  DetectorRow(const Chain& chain, const Tile& tile, const Box& needed)
      : program_(chain.program),
        tile_(tile),
        flight_(*flight_to_check(chain)),
        inputs_(program_.region(0, tile.box)),
        needed_(needed) {}

  [[nodiscard]] Index frames() const { return needed_.extent[flight_.detector.frame_axis]; }
  [[nodiscard]] Index columns() const { return std::min(program_.samples, most_compared_columns); }

  /// What changes from one frame to a later one: the ground, without the fringes that stand still.
  [[nodiscard]] Eigen::ArrayXf change(Index frame, Index later) const {
    Eigen::ArrayXd difference = read(later) - read(frame);
    difference -= difference.mean();
    return (difference / difference.matrix().norm()).cast<float>();
  }

  /// In columns towards the last one, as the config has it.
  [[nodiscard]] double travel(Index frame, Index later) const {
    const Index first = needed_.start[flight_.detector.frame_axis];
    const double travel = flight_.is_even()
                              ? static_cast<double>(later - frame) * flight_.spacing
                              : flight_.travelled[first + later] - flight_.travelled[first + frame];
    return flight_.is_reversed ? -travel : travel;
  }

 private:
  [[nodiscard]] Eigen::ArrayXd read(Index frame) const {
    Shape position = needed_.start;
    position[flight_.detector.frame_axis] += frame;
    const Index number = inputs_.offset_of(position);
    const Index column = number % tile_.interleave;
    const Index first = (number - column) * program_.samples + column;
    return visit_type(program_.format.type, [&]<class T>(T) -> Eigen::ArrayXd {
      return Eigen::ArrayXd::NullaryExpr(columns(), [&](Index i) {
        return static_cast<double>(static_cast<const T*>(
            tile_.samples)[(first + i * tile_.interleave) * program_.format.parts()]);
      });
    });
  }

  const Program& program_;
  const Tile& tile_;
  const Flight& flight_;
  Box inputs_;
  Box needed_;
};

/// Of `later` with `earlier` moved by each shift from -reach to reach.
Eigen::ArrayXd correlate_shifted(const Eigen::ArrayXf& earlier, const Eigen::ArrayXf& later,
                                 Index reach) {
  const Index count = earlier.size();
  const auto energies = [&](const Eigen::ArrayXf& row) {
    Eigen::ArrayXd before = Eigen::ArrayXd::Zero(count + 1);
    for (Index i = 0; i < count; ++i) before[i + 1] = before[i] + row[i] * row[i];
    return before;
  };
  const Eigen::ArrayXd of_earlier = energies(earlier);
  const Eigen::ArrayXd of_later = energies(later);
  return Eigen::ArrayXd::NullaryExpr(2 * reach + 1, [&](Index i) {
    const Index from = std::max<Index>(reach - i, 0);
    const Index to = std::max<Index>(i - reach, 0);
    const Index length = count - from - to;
    return (earlier.segment(from, length) * later.segment(to, length)).sum() /
           std::sqrt((of_earlier[from + length] - of_earlier[from]) *
                     (of_later[to + length] - of_later[to]));
  });
}

/// The peak nearest to `expected`, unless another is clearly higher: stripes have many alike.
std::optional<double> find_peak(const Eigen::ArrayXd& curve, double expected) {
  const Index last = curve.size() - 1;
  Index peak = std::clamp<Index>(std::llround(expected), 1, last - 1);
  while (peak > 0 && peak < last && std::max(curve[peak - 1], curve[peak + 1]) > curve[peak])
    peak += curve[peak + 1] > curve[peak - 1] ? 1 : -1;
  Index highest = 0;
  if (curve.maxCoeff(&highest) > curve[peak] + 0.2) peak = highest;
  if (peak == 0 || peak == last || curve[peak] < least_correlation) return std::nullopt;
  const double bend = 2 * curve[peak] - curve[peak - 1] - curve[peak + 1];
  return static_cast<double>(peak) +
         (bend > 0 ? (curve[peak + 1] - curve[peak - 1]) / (2 * bend) : 0);
}

}  // namespace

const Flight* flight_to_check(const Chain& chain) {
  if (chain.program.gathers.empty()) return nullptr;
  const Flight* flight = chain.program.gathers.front().flight.get();
  return flight != nullptr && !flight->detector.is_deskewed &&
                 flight->detector.columns >= fewest_columns
             ? flight
             : nullptr;
}

std::optional<TravelNote> note_travel(const Chain& chain, const Tile& tile, Index pixel) {
  const Shape position = tile.box.point_at(pixel);
  const DetectorRow row(chain, tile, chain.program.region(0, Box::at(position)));
  const auto frames_for = [&](double columns) {
    return std::max<Index>(std::llround(columns / flight_to_check(chain)->spacing), 1);
  };
  const Index reach = row.columns() / 2;
  for (const double travel : tried_travels) {
    const double wanted =
        travel * std::min(static_cast<double>(row.columns()) / (4 * tried_travels[0]), 1.0);
    const Index lag = frames_for(wanted);
    const Index step = frames_for(travel / 16);
    const Index last = row.frames() - 1 - lag - step;
    if (last < 0) continue;
    constexpr Index pairs = 3;
    Eigen::ArrayXd curve = Eigen::ArrayXd::Zero(2 * reach + 1);
    double expected = 0;
    for (Index pair = 0; pair < pairs; ++pair) {
      const Index frame = last * pair / (pairs - 1);
      curve += correlate_shifted(row.change(frame, frame + step),
                                 row.change(frame + lag, frame + lag + step), reach) /
               pairs;
      expected += (row.travel(frame, frame + lag) + row.travel(frame + step, frame + lag + step)) /
                  (2 * pairs);
    }
    if (!curve.allFinite()) return std::nullopt;
    if (const auto peak = find_peak(curve, expected + static_cast<double>(reach)))
      return TravelNote{{position}, *peak - static_cast<double>(reach), expected, lag};
  }
  return std::nullopt;
}

void check_scan_speed(std::span<const TravelNote> notes, const Flight& flight, CheckList& checks) {
  // In columns: over a whole crossing, and between two frames that were compared.
  constexpr double largest_smear = 1.5;
  constexpr double least_error = 0.3;
  constexpr std::size_t fewest_notes = 3;
  if (notes.size() < fewest_notes) return checks.skip("scan_speed");
  std::vector<double> smears;
  std::vector<double> speeds;
  Index errors = 0;
  for (const auto& [place, measured, expected, frames] : notes) {
    smears.push_back((measured - expected) / std::max(std::abs(expected), 1.0) *
                     static_cast<double>(flight.detector.columns));
    speeds.push_back(measured / static_cast<double>(frames));
    errors += measured - expected > least_error ? 1 : measured - expected < -least_error ? -1 : 0;
  }
  const double smear = std::abs(median_of(smears));
  const bool is_consistent = 4 * std::abs(errors) >= 3 * std::ssize(notes);
  checks.add("scan_speed", smear, largest_smear, is_consistent && smear > largest_smear, [&] {
    return fmt::format(
        "the ground moves by about {:.3g} columns a frame in {} sampled pixels, and the config has "
        "{:.3g}, which smears each interferogram over {:.0f} columns. Set "
        "instrument.scan.columns_per_frame to auto{}.",
        median_of(speeds), notes.size(), flight.is_reversed ? -flight.spacing : flight.spacing,
        smear, flight.is_even() ? "" : ", and check the offsets");
  });
  checks.point_at({.pixels = results_of(notes)});
}

}  // namespace centerburst
