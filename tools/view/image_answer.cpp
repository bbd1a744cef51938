// The answer that is an image.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <mutex>

#include "core/stopwatch.hpp"
#include "kernels/team.hpp"
#include "tools/view/questions.hpp"

namespace centerburst::view {
namespace {

/// More than a screen shows.
constexpr Index most_image_values = Index{1} << 21;
constexpr float still_to_come = std::numeric_limits<float>::infinity();
constexpr float no_value = std::numeric_limits<float>::quiet_NaN();

/// When the first draft is sent. An image in memory soon comes whole, and drafts would flicker.
constexpr double first_draft_seconds = 0.05;
constexpr double first_resident_draft_seconds = 1;
constexpr double draft_seconds = 0.25;

const std::vector<OptionSpec>& image_options() {
  using enum OptionType;
  static const std::vector<OptionSpec> keys = [] {
    std::vector<OptionSpec> all = box_options();
    all.insert(
        all.end(),
        {{.name = "steps", .type = integers, .help = "from one shown pixel to the next", .min = 1},
         {.name = "layer",
          .type = choice,
          .help = "what is shown",
          .choices = {"band", "ratio", "scatter", "noise", "uncertainty", "flags", "zpd"}},
         {.name = "range", .type = reals, .help = "its two ends"},
         {.name = "divisor", .type = reals, .help = "its two ends"},
         {.name = "baseline", .type = boolean, .help = "under an integral", .fallback = "false"},
         {.name = "component",
          .type = integer,
          .help = "if complex",
          .fallback = "0",
          .min = 0,
          .max = 2}});
    return all;
  }();
  return keys;
}

/// The page names bins of the present recipe, which may lie between those of the pinned one.
BandMeasure::Range read_range(const Options& request, std::string_view key,
                              const ResultFacts& facts) {
  const auto ends = request.get<std::vector<double>>(key);
  const auto place_of = [&](double coordinate) -> BandMeasure::Place {
    constexpr double rounding = 1e-4;
    double steps = facts.length > 1 ? (coordinate - facts.start) / facts.step : 0;
    // Interpolation would smooth the noise.
    if (request.get<std::string>("layer") == "scatter") steps = std::round(steps);
    const double within = steps > 0 ? std::min(steps, static_cast<double>(facts.length - 1)) : 0;
    const double bin = std::floor(within + rounding);
    return {static_cast<int>(bin), within - bin > rounding ? static_cast<float>(within - bin) : 0};
  };
  const auto [low, high] = std::minmax(ends.front(), ends.back());
  return {place_of(facts.step > 0 ? low : high), place_of(facts.step > 0 ? high : low)};
}

BandMeasure read_measure(const Options& request, Part part, const ResultFacts& facts) {
  using Kind = BandMeasure::Kind;
  const auto layer = request.get<std::string>("layer");
  const Kind kind = layer == "ratio"     ? Kind::ratio
                    : layer == "scatter" ? Kind::scatter
                                         : Kind::band;
  return {.kind = kind,
          .range = read_range(request, "range", facts),
          .divisor = read_range(request, kind == Kind::ratio ? "divisor" : "range", facts),
          .has_baseline = request.get<bool>("baseline"),
          .step = static_cast<float>(std::abs(facts.step)),
          .is_complex = facts.floats(part) > facts.length,
          .component = static_cast<BandMeasure::Component>(request.get<Index>("component"))};
}

/// Every so many pixels of a box, each of which stands for the block that it begins.
class ShownPixels {
 public:
  ShownPixels(const Box& window, const Shape& steps)
      : window_(window), steps_(steps), blocks_(blocks_in(window)) {}

  [[nodiscard]] const Box& window() const { return window_; }
  [[nodiscard]] const Box& blocks() const { return blocks_; }

  /// Those that begin in a part of the window.
  [[nodiscard]] Box blocks_in(const Box& part) const {
    Box blocks = part;
    for (std::size_t axis = 0; axis < steps_.size(); ++axis) {
      const Index offset = part.start[axis] - window_.start[axis];
      blocks.start[axis] = ceil_div(offset, steps_[axis]);
      blocks.extent[axis] = ceil_div(offset + part.extent[axis], steps_[axis]) - blocks.start[axis];
    }
    return blocks;
  }

  [[nodiscard]] Shape first_pixel(Shape block) const {
    for (std::size_t axis = 0; axis < steps_.size(); ++axis)
      block[axis] = window_.start[axis] + block[axis] * steps_[axis];
    return block;
  }

  [[nodiscard]] Index block_of(Shape pixel) const {
    for (std::size_t axis = 0; axis < steps_.size(); ++axis)
      pixel[axis] = (pixel[axis] - window_.start[axis]) / steps_[axis];
    return blocks_.offset_of(pixel);
  }

  /// Row-major, with the number of each block's first pixel in `part`.
  template <class Value>
  [[nodiscard]] std::vector<float> collect(const Box& part, const Value& value) const {
    const Box blocks = blocks_in(part);
    std::vector<float> values(volume(blocks.extent));
    const bool has_all = blocks.extent == part.extent;
    for (Index i = 0; i < std::ssize(values); ++i)
      values[i] = value(has_all ? i : part.offset_of(first_pixel(blocks.point_at(i))));
    return values;
  }

 private:
  Box window_;
  Shape steps_;
  Box blocks_;
};

/// A few rows of tiles from all over the image come first, and then ever more between them.
BoxList coarse_to_fine(const ShownPixels& shown, const Grid& grid,
                       const std::vector<Index>& image_axes, bool needs_all_pixels) {
  std::vector<Index> cells;
  grid.for_each_touched(shown.window(), [&](Index cell) {
    if (needs_all_pixels ||
        volume(shown.blocks_in(intersect(grid[cell], shown.window())).extent) > 0)
      cells.push_back(cell);
  });
  if (image_axes.size() == 2) {
    std::map<Index, std::vector<Index>> rows;
    for (const Index cell : cells) rows[grid[cell].start[image_axes.front()]].push_back(cell);
    cells.clear();
    // The last are read in their order, which is the fastest.
    for (const Index wanted_rows : std::array<Index, 8>{1, 2, 4, 8, 16, 32, 64, std::ssize(rows)}) {
      const Index step = std::max<Index>(std::ssize(rows) / wanted_rows, 1);
      Index number = 0;
      for (auto& [start, row] : rows) {
        if (number++ % step != step / 2) continue;
        cells.insert(cells.end(), row.begin(), row.end());
        row.clear();
      }
    }
  }
  return BoxList::of_cells(grid, std::move(cells), shown.window());
}

/// Takes tiles from several threads, and sends what it has from time to time.
class GrowingImage {
 public:
  GrowingImage(const ShownPixels& shown, double draft_after_seconds, Reply& reply)
      : shown_(shown),
        values_(volume(shown.blocks().extent), still_to_come),
        next_draft_seconds_(draft_after_seconds),
        reply_(reply) {}

  template <class Value>
  void add_values(const Box& part, const Value& value) {
    const std::vector<float> values = shown_.collect(part, [&](Index pixel) {
      const float own = value(pixel);
      return std::isinf(own) ? no_value : own;
    });
    const std::scoped_lock lock(mutex_);
    copy_overlap(shown_.blocks_in(part), values.data(), shown_.blocks(), values_.data(),
                 size_of<float>);
    send_draft_if_due();
  }

  /// A block has the flags of all its pixels.
  void add_flags(const ResultTile& tile) {
    const std::scoped_lock lock(mutex_);
    const auto join = [&](Index block, std::uint32_t flags) {
      float& value = values_[block];
      value = static_cast<float>((std::isinf(value) ? 0 : static_cast<std::uint32_t>(value)) |
                                 (flags & UINT16_MAX));
    };
    for_each_run(shown_.blocks_in(tile.box), shown_.blocks(), [&](const ContiguousRun& run) {
      for (Index i = 0; i < run.length; ++i) join(run.target + i, 0);
    });
    for (Index pixel = 0, count = volume(tile.box.extent); pixel < count; ++pixel) {
      if (tile.flags[pixel] != 0)
        join(shown_.block_of(tile.box.point_at(pixel)), tile.flags[pixel]);
    }
    send_draft_if_due();
  }

  void send(std::string_view kind) const {
    Payload payload;
    const Json values = payload.add(values_);
    reply_.send(kind,
                Json::object({{"start", Json::array_of(shown_.window().start)},
                              {"counts", Json::array_of(shown_.blocks().extent)},
                              {"values", values}}),
                payload);
  }

 private:
  void send_draft_if_due() {
    if (watch_.seconds() < next_draft_seconds_) return;
    send("draft");
    next_draft_seconds_ = watch_.seconds() + draft_seconds;
  }

  const ShownPixels& shown_;
  std::mutex mutex_;
  std::vector<float> values_;
  Stopwatch watch_;
  double next_draft_seconds_;
  Reply& reply_;
};

}  // namespace

void answer_image(ShownCube& cube, const ConfigNode& request, Reply& reply) {
  const ResultFacts& facts = cube.facts();
  const Options options("image", image_options(), request.child("image"));
  const ShownPixels shown(read_box(options, facts.pixels),
                          read_position(options, "steps", facts.pixels));
  if (volume(shown.blocks().extent) > most_image_values)
    options.reject(fmt::format("may have {} values.", most_image_values));
  const auto layer = options.get<std::string>("layer");
  const Part part = layer == "noise"         ? Part::noise
                    : layer == "uncertainty" ? Part::uncertainty
                                             : Part::spectra;
  if (!facts.has[part] || (layer == "zpd" && !facts.has[Part::zpd]))
    options.reject("layer", "is not among the results.");
  std::optional<BandMeasure> measure;
  if (layer != "flags" && layer != "zpd") measure = read_measure(options, part, facts);

  std::unique_ptr<const ResultTiles> tiles = cube.all_tiles(part, reply.monitor());
  Index floats = facts.floats(part);
  if (auto measured = tiles->shortcut(measure)) {
    tiles = std::move(measured);
    floats = 1;
    measure = BandMeasure();
  }
  GrowingImage image(shown, cube.is_resident() ? first_resident_draft_seconds : first_draft_seconds,
                     reply);
  const auto add_tile = [&](const ResultTile& tile) {
    if (layer == "flags") return image.add_flags(tile);
    if (layer == "zpd") {
      return image.add_values(tile.box, [&](Index pixel) {
        const std::int32_t zpd = tile.zpd_at(tile.box.point_at(pixel));
        return zpd < 0 ? no_value : static_cast<float>(zpd);
      });
    }
    const auto sum = [](int count, const auto& term) {
      return interleaved_sum<float>(count, term);
    };
    image.add_values(tile.box,
                     [&](Index pixel) { return measure->of(tile.values + pixel * floats, sum); });
  };
  tiles->visit(coarse_to_fine(shown, Grid(facts.pixels, tiles->tile()), facts.image_axes(),
                              layer == "flags"),
               reply.monitor(), add_tile);
  image.send("result");
}

}  // namespace centerburst::view
