#pragma once

#include <Eigen/Core>
#include <cmath>
#include <limits>
#include <vector>

#include "tools/results/result_facts.hpp"

namespace centerburst {

/// Shortens curves of one length to the lowest and the highest value of each group of neighbours,
/// which keeps every peak. A complex curve gives three: its magnitude and its two parts.
class Envelope {
 public:
  Envelope(Index length, bool is_complex, Index most_values)
      : length_(length),
        parts_(is_complex ? 3 : 1),
        group_(parts_ * length <= most_values ? 1 : ceil_div(length, most_values / parts_ / 2)) {}

  [[nodiscard]] bool is_thinned() const { return group_ > 1; }
  [[nodiscard]] Index values() const {
    return parts_ * ceil_div(length_, group_) * (group_ > 1 ? 2 : 1);
  }

  /// `curve` has a row for each value, and a second column if they are complex.
  template <class Values>
  [[nodiscard]] std::vector<float> of(const Eigen::ArrayBase<Values>& curve) const {
    std::vector<float> result;
    result.reserve(values());
    if (parts_ > 1) append(curve.template cast<double>().square().rowwise().sum().sqrt(), result);
    for (Index part = 0; part < curve.cols(); ++part) append(curve.col(part), result);
    return result;
  }

  /// Value i of the curve lies at start + i step.
  [[nodiscard]] Json to_json(double start, double step) const {
    return Json::object({{"start", start},
                         {"step", step},
                         {"length", length_},
                         {"parts", parts_},
                         {"group", group_}});
  }

 private:
  /// A group is NaN only if it has no finite value.
  template <class Part>
  void append(const Part& part, std::vector<float>& result) const {
    for (Index first = 0; first < length_; first += group_) {
      float lowest = std::numeric_limits<float>::quiet_NaN();
      float highest = lowest;
      for (Index i = first; i < std::min(first + group_, length_); ++i) {
        const auto value = static_cast<float>(part(i));
        if (!std::isfinite(value)) continue;
        if (!(value >= lowest)) lowest = value;
        if (!(value <= highest)) highest = value;
      }
      result.push_back(lowest);
      if (group_ > 1) result.push_back(highest);
    }
  }

  Index length_;
  Index parts_;
  Index group_;
};

/// One curve over an even axis, shortened for a page.
class Curve {
 public:
  template <class Values>
  Curve(const Eigen::ArrayBase<Values>& values, Index most_values, double start = 0,
        double step = 1)
      : envelope_(values.rows(), values.cols() == 2, most_values),
        values_(envelope_.of(values)),
        start_(start),
        step_(step) {}

  static Curve of_spectrum(const float* values, const ResultFacts& facts, Index most_values) {
    return {Eigen::ArrayXXf::Map(values, facts.is_complex ? 2 : 1, facts.length).transpose(),
            most_values, facts.start, facts.step};
  }

  /// To a page or a message, whose `add` takes an array and says where it lies.
  template <class Arrays>
  [[nodiscard]] Json add_to(Arrays& arrays) const {
    return Json::object(
        {{"layout", envelope_.to_json(start_, step_)}, {"values", arrays.add(values_)}});
  }

 private:
  Envelope envelope_;
  std::vector<float> values_;
  double start_;
  double step_;
};

}  // namespace centerburst
