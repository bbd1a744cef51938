#include "tools/bench/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace centerburst {
namespace {

constexpr int picture_width = 720;
constexpr int picture_height = 400;
constexpr double axes_left = 70;
constexpr double axes_right = 560;
constexpr double axes_top = 45;
constexpr double axes_bottom = 345;

/// Told apart with any colour vision.
constexpr std::array colours{"#0072b2", "#56b4e9", "#d55e00", "#009e73", "#cc79a7"};

/// Whole decades, mapped onto a range of the page.
struct LogAxis {
  int first_decade = std::numeric_limits<int>::max();
  int last_decade = std::numeric_limits<int>::min();
  double start;
  double end;

  void include(double value) {
    first_decade = std::min(first_decade, static_cast<int>(std::floor(std::log10(value))));
    last_decade =
        std::max({last_decade, static_cast<int>(std::ceil(std::log10(value))), first_decade + 1});
  }
  [[nodiscard]] double at_decade(double decade) const {
    return start + (end - start) * (decade - first_decade) / (last_decade - first_decade);
  }
  [[nodiscard]] double at(double value) const { return at_decade(std::log10(value)); }
};

std::string label(double x, double y, std::string_view anchor, std::string_view text,
                  std::string_view colour = "#222") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="{}">{}</text>)"
                     "\n",
                     x, y, anchor, colour, text);
}

std::string grid(const LogAxis& x, const LogAxis& y) {
  const auto rule = [](double x1, double y1, double x2, double y2) {
    return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="#ddd"/>)"
                       "\n",
                       x1, y1, x2, y2);
  };
  const auto power = [](int decade) { return fmt::format("{:g}", std::pow(10.0, decade)); };
  std::string svg;
  for (int decade = x.first_decade; decade <= x.last_decade; ++decade) {
    const double at = x.at_decade(decade);
    svg +=
        rule(at, axes_top, at, axes_bottom) + label(at, axes_bottom + 18, "middle", power(decade));
  }
  for (int decade = y.first_decade; decade <= y.last_decade; ++decade) {
    const double at = y.at_decade(decade);
    svg += rule(axes_left, at, axes_right, at) + label(axes_left - 8, at + 4, "end", power(decade));
  }
  return svg;
}

}  // namespace

void Plot::add(std::string_view line, double x, double y) {
  auto found = std::ranges::find(lines, line, &Line::name);
  if (found == lines.end()) found = lines.insert(found, {std::string(line), {}});
  found->points.push_back({x, y});
}

std::string Plot::to_svg() const {
  LogAxis x{.start = axes_left, .end = axes_right};
  LogAxis y{.start = axes_bottom, .end = axes_top};
  for (const Line& line : lines) {
    for (const Point& point : line.points) {
      x.include(point.x);
      y.include(point.y);
    }
  }

  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(font-family="sans-serif" font-size="13"><rect width="{0}" height="{1}" fill="#fff"/>)"
      "\n",
      picture_width, picture_height);
  svg += grid(x, y) + label((axes_left + axes_right) / 2, 20, "middle", title) +
         label((axes_left + axes_right) / 2, axes_bottom + 40, "middle", x_label) +
         label(axes_left - 8, axes_top - 14, "end", y_label);
  for (std::size_t number = 0; number < lines.size(); ++number) {
    const char* colour = colours[number % colours.size()];
    std::string path;
    for (const Point& point : lines[number].points) {
      path += fmt::format("{:.1f},{:.1f} ", x.at(point.x), y.at(point.y));
      svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5" fill="{}"/>)", x.at(point.x),
                         y.at(point.y), colour);
    }
    svg += fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="2"/>)"
                       "\n",
                       path, colour);
    svg += label(axes_right + 20, axes_top + 10 + 22 * static_cast<double>(number), "start",
                 lines[number].name, colour);
  }
  return svg + "</svg>\n";
}

}  // namespace centerburst
