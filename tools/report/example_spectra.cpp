#include "tools/report/example_spectra.hpp"

#include <algorithm>
#include <array>

namespace centerburst::report {
namespace {

/// 0.35 MB of the page.
constexpr Index example_bytes = 256 * kibibyte;

/// In sixths of the image's last two axes.
constexpr std::array<std::array<Index, 2>, 9> example_places{
    {{3, 3}, {1, 1}, {5, 5}, {1, 5}, {5, 1}, {1, 3}, {5, 3}, {3, 1}, {3, 5}}};

}  // namespace

ExampleSpectra::ExampleSpectra(const ResultFacts& facts, const KeptSpectra& kept) : facts_(facts) {
  if (kept.has_every_bin()) return;
  const Index bytes = facts.length * (facts.is_complex ? 3 : 1) * size_of<float>;
  const Index most = (example_bytes + kept.unused_bytes()) / bytes;
  const std::vector<Index> image_axes = facts.image_axes();
  for (const auto& sixths : example_places) {
    Shape position = facts.pixels;
    for (Index& index : position) index /= 2;
    for (std::size_t i = 0; i < image_axes.size(); ++i)
      position[image_axes[i]] = facts.pixels[image_axes[i]] * sixths[i] / 6;
    for (std::size_t axis = 0; axis < position.size(); ++axis)
      position[axis] -= position[axis] % kept.step()[axis];
    if (std::ssize(examples_) < most &&
        std::ranges::count(examples_, position, &Example::position) == 0)
      examples_.push_back({position});
  }
}

void ExampleSpectra::observe(const ResultTile& tile) {
  for (auto& [position, spectrum] : examples_) {
    if (volume(intersect(tile.box, Box::at(position)).extent) == 0) continue;
    const float* values = tile.values + tile.box.offset_of(position) * facts_.floats(Part::spectra);
    spectrum = Curve::of_spectrum(values, facts_, 3 * facts_.length);
  }
}

Json ExampleSpectra::add_to(Page& page) const {
  std::vector<Json> examples;
  for (const auto& [position, spectrum] : examples_) {
    if (!spectrum) continue;
    examples.push_back(Json::object(
        {{"position", Json::array_of(position)}, {"spectrum", spectrum->add_to(page)}}));
  }
  return Json::array(examples);
}

}  // namespace centerburst::report
