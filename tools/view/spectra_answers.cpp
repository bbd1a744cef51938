// The answers that are spectra: of single pixels, and of a region.

#include <algorithm>
#include <mutex>

#include "centerburst/flags.hpp"
#include "tools/results/envelope.hpp"
#include "tools/view/questions.hpp"

namespace centerburst::view {
namespace {

constexpr Index most_picks = 8;
constexpr Index most_coordinates = 2048;
constexpr std::size_t most_word_bytes = 200;

std::vector<Json::Member> describe_facts(const ResultFacts& facts) {
  Shape every = facts.pixels;
  for (Index& step : every) step = ceil_div(step, most_coordinates);
  return {{"axes", facts.describe_axes(every)},
          {"axis_name", clipped(facts.axis_name, most_word_bytes)},
          {"axis_unit", clipped(facts.axis_unit, most_word_bytes)},
          {"start", facts.start},
          {"step", facts.step},
          {"length", facts.length},
          {"is_complex", facts.is_complex},
          {"quantity", clipped(facts.quantity, most_word_bytes)},
          {"units", clipped(facts.units, most_word_bytes)},
          {"has", Json::object({{"flags", facts.has[Part::flags]},
                                {"zpd", facts.has[Part::zpd]},
                                {"noise", facts.has[Part::noise]},
                                {"uncertainty", facts.has[Part::uncertainty]}})}};
}

/// The picks stay at their places in the picture when a recipe changes the number of pixels.
std::vector<Shape> read_picks(const ConfigNode& request, const Shape& pixels) {
  static const std::vector<OptionSpec> keys{
      {.name = "position", .type = OptionType::integers, .help = "a pixel", .min = 0},
      {.name = "among", .type = OptionType::integers, .help = "the pixels it was among", .min = 1}};
  const ConfigNode list = request.child("picks");
  if (std::ssize(list.children) > most_picks)
    list.reject(fmt::format("up to {} pixels can be picked.", most_picks));
  std::vector<Shape> picks;
  for (const ConfigNode& item : list.children) {
    const Options pick("pick", keys, item);
    Shape position(pixels.size(), 0);
    Shape among(pixels.size(), 1);
    // One without a position lies in the middle.
    if (pick.find<std::vector<Index>>("position")) {
      position = read_position(pick, "position", pixels);
      among = read_position(pick, "among", pixels);
    }
    for (std::size_t axis = 0; axis < pixels.size(); ++axis) {
      const double share =
          (static_cast<double>(position[axis]) + 0.5) / static_cast<double>(among[axis]);
      position[axis] =
          std::min(static_cast<Index>(std::min(share, 1.0) * static_cast<double>(pixels[axis])),
                   pixels[axis] - 1);
    }
    picks.push_back(position);
  }
  return picks;
}

Json describe_picks(const ShownCube& cube, const std::vector<Shape>& positions, Payload& payload,
                    const Monitor& monitor) {
  std::vector<Json> picks(positions.size());
  if (positions.empty()) return Json::array(picks);
  std::mutex adding;
  cube.few_tiles()->visit(BoxList::of_pixels(positions), monitor, [&](const ResultTile& tile) {
    const Curve spectrum = Curve::of_spectrum(tile.values, cube.facts(), most_curve_values);
    const std::scoped_lock lock(adding);
    const Json pick = Json::object({{"position", Json::array_of(tile.box.start)},
                                    {"flags", tile.flags[0]},
                                    {"spectrum", spectrum.add_to(payload)}});
    for (std::size_t i = 0; i < positions.size(); ++i) {
      if (positions[i] == tile.box.start) picks[i] = pick;
    }
  });
  return Json::array(picks);
}

/// A bin leaves out the pixels in which it has no value.
struct SpectrumSum {
  Eigen::ArrayXd sums;
  Eigen::ArrayXd counts;
  Index pixels = 0;

  explicit SpectrumSum(Index floats)
      : sums(Eigen::ArrayXd::Zero(floats)), counts(Eigen::ArrayXd::Zero(floats)) {}

  void add(const ResultTile& tile) {
    for (Index pixel = 0, count = volume(tile.box.extent); pixel < count; ++pixel) {
      const std::uint32_t flags = tile.flags[pixel];
      if ((flags & (flag::unusable | flag::masked)) != 0 && (flags & flag::replaced) == 0) continue;
      const auto values = Eigen::ArrayXf::Map(tile.values + pixel * sums.size(), sums.size());
      sums += values.isNaN().select(0, values).cast<double>();
      counts += (!values.isNaN()).cast<double>();
      ++pixels;
    }
  }
};

}  // namespace

std::vector<OptionSpec> box_options() {
  return {{.name = "start", .type = OptionType::integers, .help = "the first pixel", .min = 0},
          {.name = "extent", .type = OptionType::integers, .help = "the size", .min = 1}};
}

Shape read_position(const Options& request, std::string_view key, const Shape& pixels) {
  const auto numbers = request.find<std::vector<Index>>(key).value_or(std::vector<Index>());
  if (numbers.size() != pixels.size())
    request.reject(key, fmt::format("needs {} numbers.", pixels.size()));
  return Shape(numbers);
}

Box read_box(const Options& request, const Shape& pixels) {
  const Box box =
      intersect({read_position(request, "start", pixels), read_position(request, "extent", pixels)},
                Box::whole(pixels));
  if (volume(box.extent) <= 0) request.reject("start", "lies outside the cube.");
  return box;
}

void answer_pixels(const ShownCube& cube, const ConfigNode& request, Reply& reply) {
  static const std::vector<OptionSpec> keys{
      {.name = "pick", .type = OptionType::integer, .help = "which one", .min = 0},
      {.name = "sweep",
       .type = OptionType::integer,
       .help = "which one",
       .fallback = "0",
       .min = 0}};
  const Options traced("trace", keys, request.child("trace"));
  const std::vector<Shape> positions = read_picks(request, cube.facts().pixels);
  Payload payload;
  std::vector<Json::Member> facts = describe_facts(cube.facts());
  std::ranges::copy(cube.particulars(), std::back_inserter(facts));
  const Json picks = describe_picks(cube, positions, payload, reply.monitor());
  const Index pick = traced.find<Index>("pick").value_or(most_picks);
  const Json trace = pick < std::ssize(positions)
                         ? cube.trace(positions[pick], traced.get<Index>("sweep"), payload)
                         : Json();
  reply.send("result",
             Json::object({{"facts", Json::object(facts)}, {"picks", picks}, {"trace", trace}}),
             payload);
}

void answer_region(ShownCube& cube, const ConfigNode& request, Reply& reply) {
  static const std::vector<OptionSpec> keys = box_options();
  const ResultFacts& facts = cube.facts();
  const Box region = read_box(Options("region", keys, request.child("region")), facts.pixels);
  const auto tiles = cube.all_tiles(Part::spectra, reply.monitor());
  SpectrumSum total(facts.floats(Part::spectra));
  std::mutex adding;
  tiles->visit(BoxList::covering(region, Grid(facts.pixels, tiles->tile())), reply.monitor(),
               [&](const ResultTile& tile) {
                 // A sum of its own would take more memory than a small tile does.
                 constexpr Index fewest_pixels = 16;
                 std::optional<SpectrumSum> own;
                 if (volume(tile.box.extent) >= fewest_pixels)
                   own.emplace(total.sums.size()).add(tile);
                 const std::scoped_lock lock(adding);
                 if (!own) return total.add(tile);
                 total.sums += own->sums;
                 total.counts += own->counts;
                 total.pixels += own->pixels;
               });
  const Eigen::ArrayXf mean = (total.sums / total.counts).cast<float>();
  Payload payload;
  const Json spectrum = Curve::of_spectrum(mean.data(), facts, most_curve_values).add_to(payload);
  reply.send("result", Json::object({{"pixels", total.pixels}, {"spectrum", spectrum}}), payload);
}

}  // namespace centerburst::view
