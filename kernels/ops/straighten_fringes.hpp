#pragma once

#include "kernels/flight_path.hpp"
#include "kernels/ops/path_number.hpp"
#include "kernels/row_buffers.hpp"

namespace centerburst::op {

/// Moves a scan's samples onto even steps where each row of the detector has OPDs of its own. A
/// sample lies at the OPD of the place where it was read. docs/motion.md has the formula. The rows
/// are Precise.
struct StraightenFringes {
  /// The taps to either side.
  static constexpr int reach = 12;
  static constexpr int window_power = 5;
  /// The samples nearer than this shape a sample's weight.
  static constexpr int factor_reach = 16;
  /// In even steps. Closer samples would amplify their noise, and the pixel is lost.
  static constexpr double least_step = 0.1;

  /// One for each sample, in the order of rising OPD. They lie behind the output of all pixels.
  struct Node {
    double position;
    float factor;
  };

  FlightPath flight;
  /// For each path, the OPD of each column in even steps.
  ConstantView<double> positions;
  /// If the rows move, the path's number is the row's.
  PathNumber path;
  PathNumber line;
  int samples;
  /// Whether the OPD falls along the columns.
  bool descends;

  auto views() {
    return std::tuple_cat(flight.path_views(), std::tie(positions, path.table, line.table));
  }
  static Index output_width(Index input_width) { return input_width; }
  static int taps_per_value() { return 8 * (reach + factor_reach); }

  template <class Team>
  CENTERBURST_TEAM_CODE void run(const RowBuffers& rows, Index pixel) const {
    Node* nodes = reinterpret_cast<Node*>(rows.out<Precise>(rows.pixels)) + pixel * samples;
    const FlightPath::Point point = flight.point_at(line.of(pixel), path.of(pixel));
    Team::each(samples, [&](int n) { nodes[n].position = position_of(point, column(n)); });
    Team::sync();
    auto* out = rows.out<Precise>(pixel);
    if (any_of<Team>(samples - 1, [&](int n) {
          return !(nodes[n + 1].position - nodes[n].position >= least_step);
        }))
      return Team::each(rows.output_width, [&](int n) { out[n] = precise(NAN); });
    Team::each(samples, [&](int n) { nodes[n].factor = factor_of(nodes, n); });
    Team::sync();
    for (int start = 0; start < rows.input_width; start += samples) {
      const Precise* x = rows.in<Precise>(pixel) + start;
      Team::each(samples, [&](int j) { out[start + j] = value_at(j, nodes, x); });
    }
  }

 private:
  [[nodiscard]] CENTERBURST_TEAM_CODE int column(int node) const {
    return descends ? samples - 1 - node : node;
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE double position_of(FlightPath::Point point,
                                                         int column) const {
    if (flight.drift.size == 0) return positions[point.across * samples + column];
    const Index last_row = positions.size / samples - 1;
    const auto in_frame = [&](Index frame) {
      const double row = lesser(greater(flight.row(point, column, samples, frame), 0.0),
                                static_cast<double>(last_row));
      const Index above = lesser(static_cast<Index>(row), last_row - 1);
      const double start = positions[above * samples + column];
      return start + (row - static_cast<double>(above)) *
                         (positions[(above + 1) * samples + column] - start);
    };
    // Blended as the readings were.
    const Between moment = flight.along(point, column, samples);
    if (moment.is_lost()) return NAN;
    const double centre = in_frame(moment.index);
    double sum = 0;
    flight.in_time.around(moment, flight.drift.size).each([&](int tap, float weight) {
      if (weight != 0) sum += weight * (in_frame(moment.index + tap) - centre);
    });
    return centre + sum;
  }

  /// What uneven steps change in the weight that Lagrange's formula gives a sample.
  [[nodiscard]] CENTERBURST_TEAM_CODE float factor_of(const Node* nodes, int own) const {
    const auto mean_step =
        static_cast<float>((nodes[samples - 1].position - nodes[0].position) / (samples - 1));
    const int last = lesser(factor_reach - 1, samples - 1 - own);
    float product = 1;
    CENTERBURST_KEEP_LOOP
    for (int i = -lesser(factor_reach - 1, own); i <= last; ++i) {
      if (i == 0) continue;
      const float stretch = static_cast<float>(nodes[own + i].position - nodes[own].position) /
                            (static_cast<float>(i) * mean_step);
      const float taper = 1 - static_cast<float>(i * i) / (factor_reach * factor_reach);
      product *= 1 + taper * taper * (stretch - 1);
    }
    return (own % 2 == 0 ? 1.0F : -1.0F) / product;
  }

  [[nodiscard]] CENTERBURST_TEAM_CODE Precise value_at(double position, const Node* nodes,
                                                       const Precise* x) const {
    int below = 0;
    for (int end = samples - 1; end - below > 1;) {
      const int middle = (below + end) / 2;
      (nodes[middle].position <= position ? below : end) = middle;
    }
    const int side = lesser(lesser(+reach, below + 1), samples - 1 - below);
    const int first = below + 1 - side;
    const int last = below + side;
    const auto distance = [&](int n) { return static_cast<float>(position - nodes[n].position); };
    const float per_half_width = static_cast<float>(last - first) /
                                 (static_cast<float>(side) * (distance(first) - distance(last)));
    const int power = lesser(+window_power, side - 1);
    // Every weight is multiplied by the two nearest distances, either of which may be 0.
    const float nearest = distance(below) * distance(below + 1);
    const Precise level = x[column(below)];
    float sum = 0;
    float total = 0;
    CENTERBURST_KEEP_LOOP
    for (int n = first; n <= last; ++n) {
      const float u = distance(n) * per_half_width;
      const float parabola = greater(1 - u * u, 0.0F);
      float weight = nodes[n].factor * (n == below       ? distance(below + 1)
                                        : n == below + 1 ? distance(below)
                                                         : nearest / distance(n));
      for (int i = 0; i < power; ++i) weight *= parabola;
      sum += weight * static_cast<float>(difference(x[column(n)], level));
      total += weight;
    }
    return level + sum / total;
  }
};

}  // namespace centerburst::op
