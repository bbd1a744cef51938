#include "tools/match/band_image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/options.hpp"

namespace centerburst {
namespace {

constexpr Index values_at_once = mebibyte;

/// The last axis's own, or else its indices.
std::vector<double> band_coordinates(const CubeReader& cube) {
  const Shape& shape = cube.info().shape;
  std::vector<double> coordinates(shape.back());
  std::iota(coordinates.begin(), coordinates.end(), 0.0);
  cube.describe_axis(std::ssize(shape) - 1).coordinates.for_each_number([&](Index i, double value) {
    coordinates[i] = value;
  });
  return coordinates;
}

IndexRange select_bands(const std::vector<double>& coordinates, const std::vector<double>& band,
                        const CubeInfo& cube) {
  if (band.empty()) return {0, std::ssize(coordinates) - 1};
  const auto [low, high] = std::ranges::minmax(band);
  const auto distance = [low = low, high = high](double x) {
    return std::max({low - x, x - high, 0.0});
  };
  const auto [least, most] = std::ranges::minmax(coordinates);
  if (!(high >= least && low <= most)) {
    fail(ErrorKind::config, "--band {} lies outside the bands of {}, which run from {:g} to {:g}.",
         fmt::join(band, ","), cube.dataset, least, most);
  }
  const Index first = std::ranges::min_element(coordinates, {}, distance) - coordinates.begin();
  Index last = first;
  while (last + 1 < std::ssize(coordinates) && distance(coordinates[last + 1]) == 0) ++last;
  return {first, last};
}

}  // namespace

BandImage read_band_image(const CubeReader& cube, const std::vector<double>& band) {
  const CubeInfo& info = cube.info();
  const Index rank = std::ssize(info.shape);
  if (rank < 2 || rank > 3 || info.format.is_complex) {
    fail(ErrorKind::input,
         "{} in {} is {} {}. It must be a real image, or a cube of rows, columns and bands.",
         info.dataset, info.files.front().string(), to_string(info.shape), to_string(info.format));
  }
  BandImage result{Image(info.shape[0], info.shape[1]), {}};
  IndexRange bands{0, 0};
  if (rank == 3) {
    const std::vector<double> coordinates = band_coordinates(cube);
    bands = select_bands(coordinates, band, info);
    result.band = {coordinates[bands.first], coordinates[bands.last]};
  }
  const Index count = bands.last - bands.first + 1;
  const Shape pixels{info.shape[0], info.shape[1]};
  const Grid pieces(pixels, grow_cell(pixels, {1, 1}, values_at_once / count));
  for (Index number = 0; number < pieces.size(); ++number) {
    const Box piece = pieces[number];
    const std::vector<double> values = read_as_doubles(
        cube, rank == 2
                  ? piece
                  : Box{with_axis(piece.start, 2, bands.first), with_axis(piece.extent, 2, count)});
    const auto spectra = Eigen::ArrayXXd::Map(values.data(), count, volume(piece.extent));
    result.image.block(piece.start[0], piece.start[1], piece.extent[0], piece.extent[1]) =
        (spectra.isFinite().select(spectra, 0).colwise().sum() /
         spectra.isFinite().cast<double>().colwise().sum())
            .eval()
            .cast<float>()
            .reshaped<Eigen::RowMajor>(piece.extent[0], piece.extent[1]);
  }
  return result;
}

}  // namespace centerburst
