#include "tools/inspect/line_sample.hpp"

#include <algorithm>

#include "core/random.hpp"

namespace centerburst::inspection {
namespace {

constexpr Index most_lines = 4096;
constexpr Index wanted_samples = Index{1} << 21;
constexpr Index longest_line = Index{1} << 23;
/// Neighbouring lines are read together, as a patch.
constexpr Index most_patches = 64;
constexpr Index most_unpacked_frames = Index{1} << 17;
constexpr double wanted_read_bytes = 256 * mebibyte;
constexpr double most_read_bytes = 1024 * mebibyte;
/// What a read costs at least, however little it asks for.
constexpr Index least_read_bytes = 4 * kibibyte;

/// Every sample of a line may take a read of its own, or each block along it be unpacked.
double bytes_to_read_line(const CubeInfo& cube, Index axis) {
  const Index block_bytes = cube.blocks_are_packed ? volume(cube.block) * cube.format.bytes() : 0;
  return static_cast<double>(ceil_div(cube.shape[axis], cube.block[axis])) *
         static_cast<double>(std::max(block_bytes, least_read_bytes));
}

void visit_patch(const CubeReader& cube, const Box& patch, Index axis,
                 FunctionRef<void(std::span<const double>)> visit) {
  const std::vector<double> values = read_as_doubles(cube, patch);
  const Index parts = cube.info().format.parts();
  const Index length = patch.extent[axis];
  const Index stride = volume({patch.extent.begin() + axis + 1, patch.extent.end()});
  std::vector<double> line(length * parts);
  for (Index number = 0; number < volume(patch.extent) / length; ++number) {
    const Index first = number / stride * stride * length + number % stride;
    for (Index i = 0; i < length; ++i)
      std::copy_n(&values[(first + i * stride) * parts], parts, &line[i * parts]);
    visit(line);
  }
}

}  // namespace

void sample_lines(const CubeReader& cube, Index axis,
                  FunctionRef<void(std::span<const double>)> visit) {
  const CubeInfo& info = cube.info();
  const Index length = info.shape[axis];
  const double cost = bytes_to_read_line(info, axis);
  if (length > longest_line || (info.blocks_are_packed && cost > most_read_bytes)) return;

  const Shape pixels = without_axis(info.shape, axis);
  const Index lines = std::clamp<Index>(wanted_samples / length, 1, most_lines);
  if (volume(pixels) <= lines) return visit_patch(cube, Box::whole(info.shape), axis, visit);

  // Each patch unpacks its blocks again, and each sample of a line may be a frame of its own.
  const Index most = info.blocks_are_packed
                         ? std::clamp<Index>(most_unpacked_frames / length, 1, most_patches)
                         : most_patches;
  const Index affordable =
      std::clamp<Index>(static_cast<Index>(wanted_read_bytes / cost), 1, std::min(most, lines));
  const Shape room = info.blocks_are_packed ? without_axis(info.block, axis) : pixels;
  const Grid patches(pixels, grow_cell(room, Shape(pixels.size(), 1), lines / affordable));
  const Index count = std::min(affordable, patches.size());
  const Index spacing = patches.size() / count;
  for (Index i = 0; i < count; ++i) {
    // Even steps could keep to one column of the image.
    const auto jitter = static_cast<Index>(random_bits(0, i) % spacing);
    const Index number = i * spacing + i * (patches.size() % count) / count + jitter;
    visit_patch(cube, patches[number].with_whole_axis(axis, length), axis, visit);
  }
}

}  // namespace centerburst::inspection
