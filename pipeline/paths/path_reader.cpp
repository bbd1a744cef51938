#include "pipeline/paths/path_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/units.hpp"
#include "pipeline/chain_set.hpp"
#include "pipeline/instrument.hpp"
#include "pipeline/memory_budget.hpp"
#include "pipeline/paths/zero_crossings.hpp"
#include "stages/path_options.hpp"

namespace centerburst {
namespace {

/// An array of positions or of the laser's fringes, with a row for each path.
struct PathArray {
  const Options* source;
  ArrayInfo info;
  /// Of the interferograms that it belongs to. Empty for the input.
  std::string owner;
  Paths paths = {};
  /// For each path: the positions as they are stored, or the times of the even steps.
  std::vector<std::vector<double>> rows = {};

  [[noreturn]] void refuse(std::string_view problem) const {
    fail(ErrorKind::input, "{}: {}, {} ({}), {}", source->place(), source->name(), info.title,
         to_string(info.shape), problem);
  }
};

std::vector<const Options*> sources_of_interferograms(const Config& config) {
  std::vector<const Options*> found;
  for (const StageConfig& stage : config.stages) {
    for (const Options::Entry& entry : stage.options.entries()) {
      for (const Options& source : entry.source) {
        if (holds_interferograms(source)) found.push_back(&source);
      }
    }
  }
  return found;
}

class PathReader {
 public:
  PathReader(const Config& config, const Geometry& geometry, const SourceCatalog& sources)
      : config_(config),
        geometry_(geometry),
        sources_(sources),
        has_laser_(config.instrument.find_source("laser_signal") != nullptr) {}

  PathSet read() && {
    const std::vector<const Options*> others = sources_of_interferograms(config_);
    for (const Options* other : others) {
      for (const char* own : {"laser_signal", "opd_positions"}) {
        if (other->find_source(own) != nullptr && config_.instrument.find_source(own) == nullptr)
          other->reject(own, fmt::format("needs instrument.{}. Add that, or remove it.", own));
      }
    }
    const Options* of_input = config_.instrument.find_source(key());
    if (of_input == nullptr) return {};
    add(*of_input, "", geometry_.pixel_shape);
    for (const Options* other : others) {
      if (other->find_source(key()) != nullptr && !has_own_paths(*other))
        add(other->source(key()), sources_.title(*other), pixels_of(*other));
    }
    for (const Options* other : others) {
      if (!has_own_paths(*other)) lend_paths_to(*other);
    }
    has_laser_ ? keep_common_crossings() : keep_common_range();

    PathSet set{.of_input = nullptr, .of_sources = {}, .bytes = bytes_};
    for (PathArray& array : arrays_) {
      set.fits[array.info.title] = {
          array.owner.empty() ? SourceFit::Kind::paths_of_input : SourceFit::Kind::paths_of_source,
          with_axis(array.paths.pixels, geometry_.opd_axis, geometry_.samples)};
      (array.owner.empty() ? set.of_input : set.of_sources[array.owner]) =
          std::make_shared<const Paths>(std::move(array.paths));
    }
    return set;
  }

 private:
  [[nodiscard]] std::string_view key() const {
    return has_laser_ ? "laser_signal" : "opd_positions";
  }

  [[nodiscard]] Index sweeps_in(const Shape& pixels) const {
    return geometry_.sweep_axis ? pixels[*geometry_.sweep_axis] : 1;
  }

  [[nodiscard]] Shape pixels_of(const Options& source) const {
    return without_axis(
        geometry_.fit_source(source, sources_.describe(source), geometry_.pixel_shape,
                             {geometry_.samples}, geometry_.directions.has_value()),
        geometry_.opd_axis);
  }

  [[nodiscard]] bool has_own_paths(const Options& source) const {
    return std::ranges::count(arrays_, sources_.title(source), &PathArray::owner) > 0;
  }

  void warn(const std::string& warning) {
    std::vector<std::string>& warnings = arrays_.front().paths.warnings;
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  }

  /// Refuses a budget that has no room for `bytes` beside what is kept.
  void require(Index bytes) const {
    MemoryBudget(config_.run, bytes_)
        .require(bytes, fmt::format("instrument.{}", key()), memory_allowance(config_, geometry_));
  }

  /// For interferograms with those pixel axes.
  void add(const Options& source, std::string owner, const Shape& pixels) {
    PathArray& array =
        arrays_.emplace_back(PathArray{&source, sources_.describe(source), std::move(owner)});
    const Shape shape = fit_shape(array, pixels);
    array.paths = {.pixels = without_axis(shape, geometry_.opd_axis)};
    array.paths.are_fringes =
        geometry_.frame_axis && array.paths.count() > sweeps_in(array.paths.pixels);
    if (has_laser_ && sweeps_in(array.paths.pixels) < sweeps_in(pixels)) {
      warn(fmt::format(
          "{} has fewer sweeps than the samples, so several share a path, which smears their lines "
          "unless the mirror repeats it exactly. Give the laser's signal for each sweep.",
          source.name()));
    }
    const auto rows = repeat_source(sources_.open(source), shape, shape);
    for_each_point(Box::whole(array.paths.pixels), [&](const Shape& path) {
      require(geometry_.samples * ZeroCrossings::bytes_per_sample);
      std::vector<double> row = read_as_doubles(*rows, geometry_.samples_of(Box::at(path)));
      const auto refuse = [&](const std::string& problem) {
        array.refuse(describe(array.paths, path) + problem);
      };
      if (has_laser_) {
        const ZeroCrossings crossings(row, refuse);
        if (const auto& problem = crossings.doubt())
          warn(fmt::format("{} {}", source.name(), *problem));
        row = times_of_steps(crossings);
      } else if (!std::ranges::all_of(row, [](double x) { return std::isfinite(x); }) ||
                 std::ranges::min(row) == std::ranges::max(row)) {
        refuse("must be finite, and not all the same.");
      }
      bytes_ += std::ssize(row) * size_of<double>;
      array.rows.push_back(std::move(row));
    });
  }

  /// With the input's rank.
  [[nodiscard]] Shape fit_shape(const PathArray& array, const Shape& pixels) const {
    const Shape& stored = array.info.shape;
    if (array.info.format.is_complex || std::ranges::count(stored, geometry_.samples) == 0) {
      array.refuse(fmt::format(
          "must be a list of {} real numbers, one for each sample, or such a list for each sweep. "
          "Check it and input.opd_axis.",
          geometry_.samples));
    }
    if (volume(stored) == geometry_.samples)
      return with_axis(Shape(pixels.size(), 1), geometry_.opd_axis, geometry_.samples);
    // A list for each sweep might fit a row of pixels too, which only a scan could mean.
    if (geometry_.sweep_axis && !geometry_.frame_axis && stored.size() == 2) {
      Shape for_sweeps = with_axis(Shape(pixels.size(), 1), geometry_.opd_axis, geometry_.samples);
      const Index sweep_axis = geometry_.stored_axis(*geometry_.sweep_axis);
      const Index place = sweep_axis < geometry_.opd_axis ? 0 : 1;
      for_sweeps[sweep_axis] = stored[place];
      if (stored[1 - place] == geometry_.samples && sweeps_in(pixels) % stored[place] == 0)
        return for_sweeps;
    }
    const Shape shape =
        geometry_.fit_source(*array.source, array.info, pixels, {geometry_.samples});
    for (Index axis = 0; axis < std::ssize(pixels); ++axis) {
      const Index length = shape[geometry_.stored_axis(axis)];
      // Each tile of a mosaic has a laser signal of its own, and each row of a scan its fringes.
      const bool is_row = geometry_.frame_axis && axis != geometry_.frame_axis;
      if (length == 1 || axis == geometry_.sweep_axis ||
          ((has_laser_ || is_row) && length == pixels[axis]))
        continue;
      array.refuse(
          fmt::format("changes along the input's axis {}, which is neither that of the sweeps nor "
                      "all the rows of a scan. Give a list of {} numbers, or check "
                      "input.sweep_axis and instrument.scan.",
                      geometry_.stored_axis(axis), geometry_.samples));
    }
    return shape;
  }

  /// The start of a sentence about one of several paths.
  [[nodiscard]] std::string describe(const Paths& paths, const Shape& path) const {
    if (paths.count() == 1) return "";
    return paths.count() == sweeps_in(paths.pixels)
               ? fmt::format("in sweep {} ", path[geometry_.sweep_axis.value_or(0)])
               : fmt::format("at [{}] ", fmt::join(path, ", "));
  }

  /// A source without paths of its own takes the input's, which only a fixed geometry makes right.
  void lend_paths_to(const Options& source) {
    const Shape& paths = arrays_.front().paths.pixels;
    const Shape pixels = pixels_of(source);
    if (sweeps_in(pixels) % sweeps_in(paths) != 0) {
      source.reject(key(), fmt::format("is missing, and the input's paths are not this source's. "
                                       "Add it, as in {}: {{dataset: NAME}}.",
                                       key()));
    }
    for (Index axis = 0; axis < std::ssize(paths); ++axis) {
      if (axis == geometry_.sweep_axis || pixels[axis] >= paths[axis]) continue;
      source.reject(key(),
                    "is missing, and this source lacks the rows or tiles whose paths the "
                    "instrument gives. Give it all of them, or paths of its own.");
    }
    if (!has_laser_ && sweeps_in(paths) == 1) return;
    warn(fmt::format(
        "{} is taken along the paths of the input's sweeps, which smears its lines unless the "
        "mirror repeats them exactly. Give it its own, as in {}: {{dataset: NAME}}.",
        source.name(), key()));
  }

  [[nodiscard]] std::vector<double> times_of_steps(const ZeroCrossings& crossings) const {
    const auto spacing = config_.instrument.get<double>("sample_spacing");
    // Steps of whole fringes all lie on rising crossings, so that sweeps differ by whole fringes.
    const auto first =
        static_cast<double>(std::fmod(spacing, 2) == 0 ? crossings.first_rising() : 0);
    const double count =
        std::floor((static_cast<double>(crossings.count() - 1) - first) / spacing) + 1;
    if (count < 2 || count > limits::samples) {
      config_.instrument.reject(
          "sample_spacing",
          fmt::format("makes {:g} samples of {} zero crossings, and the limits are 2 and {}.",
                      count, crossings.count(), limits::samples));
    }
    require(2 * static_cast<Index>(count) * size_of<double>);
    std::vector<double> times(static_cast<Index>(count));
    for (Index j = 0; j < std::ssize(times); ++j)
      times[j] = crossings.time_of(first + static_cast<double>(j) * spacing);
    return times;
  }

  /// As many as the shortest sweep has, from the start of each.
  void keep_common_crossings() {
    Index fewest = limits::samples;
    Index most = 0;
    auto shortest_step = static_cast<double>(geometry_.samples);
    for (const PathArray& array : arrays_) {
      for (const std::vector<double>& times : array.rows) {
        fewest = std::min(fewest, std::ssize(times));
        most = std::max(most, std::ssize(times));
        // Over a few steps, so that the noise of one does not decide.
        const Index steps = std::min<Index>(8, std::ssize(times) - 1);
        for (Index j = steps; j < std::ssize(times); ++j)
          shortest_step =
              std::min(shortest_step, (times[j] - times[j - steps]) / static_cast<double>(steps));
      }
    }
    if (5 * fewest < 4 * most) {
      warn(fmt::format(
          "the laser gives the sweeps from {} to {} samples, and all are cut to the fewest, which "
          "costs resolution. Leave the short ones out, or record all for as far.",
          fewest, most));
    }
    const auto last = static_cast<double>(geometry_.samples - 1);
    for (PathArray& array : arrays_) {
      Paths& paths = array.paths;
      paths.samples = fewest;
      paths.step_cm = read_opd_step(config_).value_or(0);
      paths.shortest_step = shortest_step;
      require(paths.count() * fewest * size_of<Instant>);
      paths.instants.reserve(paths.count() * fewest);
      for (const std::vector<double>& times : std::exchange(array.rows, {})) {
        for (const double unconfined : std::span(times).first(fewest)) {
          const double time = std::clamp(unconfined, 0.0, last);
          paths.instants.push_back(
              {static_cast<std::int32_t>(time), static_cast<float>(time - std::floor(time))});
        }
      }
    }
  }

  /// The range that all paths cover, which keeps their ZPDs together. Paths that share little count
  /// from different origins, and each then starts at its own lowest position.
  void keep_common_range() {
    const auto unit_of = [](const PathArray& array) {
      return centimetres_in(array.source->get<std::string>("unit")).value_or(0);
    };
    const double unit = unit_of(arrays_.front());
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();
    double shortest = high;
    for (PathArray& array : arrays_) {
      const double factor = unit_of(array) / unit;
      for (std::vector<double>& positions : array.rows) {
        for (double& position : positions) position *= factor;
        const auto [lowest, highest] = std::ranges::minmax(positions);
        low = std::max(low, lowest);
        high = std::min(high, highest);
        shortest = std::min(shortest, highest - lowest);
      }
    }
    const bool share_origin = high - low >= shortest / 2;
    if (share_origin && 5 * (high - low) < 4 * shortest && !arrays_.front().paths.are_fringes) {
      warn(fmt::format(
          "the paths of opd_positions share only {:.0f}% of their range, and all are cut to that, "
          "which costs resolution and may cut a burst off. Check that they count from one origin.",
          100 * (high - low) / shortest));
    }
    const double step =
        (share_origin ? high - low : shortest) / static_cast<double>(geometry_.samples - 1);
    for (PathArray& array : arrays_) {
      for (std::vector<double>& positions : array.rows) {
        const double start = share_origin ? low : std::ranges::min(positions);
        for (double& position : positions) position = (position - start) / step;
      }
      array.paths.samples = geometry_.samples;
      array.paths.step_cm = checked_opd_step(config_.instrument, step * unit);
      array.paths.positions = std::move(array.rows);
      if (array.paths.are_fringes) check_fringes(array, share_origin);
    }
  }

  /// Rows of a scan are blended, and so must have one origin and one direction.
  static void check_fringes(const PathArray& array, bool share_origin) {
    if (!share_origin)
      array.refuse("has rows that share less than half of their range. Count all from one origin.");
    const auto& rows = array.paths.positions;
    const double direction = rows[0].back() < rows[0].front() ? -1 : 1;
    for (Index row = 0; row < std::ssize(rows); ++row) {
      const auto crowded = std::ranges::adjacent_find(rows[row], [&](double own, double next) {
        return direction * (next - own) < op::StraightenFringes::least_step;
      });
      if (crowded == rows[row].end()) continue;
      array.refuse(fmt::format(
          "turns back or nearly stops in row {} after column {}. In a scan, the OPDs of all rows "
          "must run one way, in steps of at least a tenth of the mean.",
          row, crowded - rows[row].begin()));
    }
  }

  const Config& config_;
  const Geometry& geometry_;
  const SourceCatalog& sources_;
  bool has_laser_;
  /// The input's comes first.
  std::vector<PathArray> arrays_;
  Index bytes_ = 0;
};

}  // namespace

PathSet read_paths(const Config& config, const Geometry& geometry, const SourceCatalog& sources) {
  return PathReader(config, geometry, sources).read();
}

}  // namespace centerburst
