#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace centerburst {

/// Lines on logarithmic axes. All its text is the program's own, and is not escaped.
struct Plot {
  struct Point {
    double x;
    double y;
  };
  struct Line {
    std::string name;
    std::vector<Point> points;
  };

  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Line> lines = {};

  /// Extends the line of that name, or starts it. Both values must be above 0.
  void add(std::string_view line, double x, double y);
  [[nodiscard]] std::string to_svg() const;
};

}  // namespace centerburst
