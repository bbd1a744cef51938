#include "tools/characterize/neighbourhood.hpp"

#include <algorithm>
#include <cmath>

#include "pipeline/checks/median.hpp"

namespace centerburst::characterize {

Neighbourhood::Neighbourhood(const Shape& image)
    : rows_(image.size() > 1 ? image[image.size() - 2] : 1),
      columns_(image.empty() ? 1 : image.back()) {}

std::vector<double> Neighbourhood::values(const PixelMap& map, Index pixel, Index reach) const {
  if (rows_ == 1 || columns_ == 1) reach *= 2;
  const Index row = pixel / columns_ % rows_;
  const Index column = pixel % columns_;
  std::vector<double> found;
  for (Index down = -std::min(reach, row); down <= std::min(reach, rows_ - 1 - row); ++down) {
    for (Index across = -std::min(reach, column); across <= std::min(reach, columns_ - 1 - column);
         ++across) {
      const Index other = pixel + down * columns_ + across;
      if (other != pixel && !std::isnan(map[other])) found.push_back(map[other]);
    }
  }
  return found;
}

std::vector<double> numbers_in(PixelMap map) {
  std::erase_if(map, [](double value) { return std::isnan(value); });
  return map;
}

double robust_deviation(std::vector<double> values) {
  const double middle = median_of(values);
  for (double& value : values) value = std::abs(value - middle);
  return 1.4826 * median_of(std::move(values));
}

}  // namespace centerburst::characterize
