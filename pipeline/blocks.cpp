#include "pipeline/blocks.hpp"

#include "pipeline/survey/survey_plan.hpp"
#include "pipeline/survey/surveyor.hpp"

namespace centerburst {

void require_divisible(const Config& config, const ChainSet& set) {
  constexpr std::string_view remedy =
      "cannot work in blocks of pixels. Restore the array as a whole, or from file to file.";
  for (const auto& [type, options] : config.stages) {
    if (type->follows_motion)
      options.reject(fmt::format("follows the scene across the image, and so {}", remedy));
  }
  const Geometry& geometry = set.geometry;
  for (const auto& [title, fit] : set.fits) {
    const Shape pixels = without_axis(fit.shape, geometry.opd_axis);
    if (fit.holds_paths() &&
        volume(pixels) > (geometry.sweep_axis ? pixels[*geometry.sweep_axis] : 1))
      config.instrument.reject(
          "laser_signal",
          fmt::format(
              "changes across the image, where the shortest path decides for all, and so {}",
              remedy));
  }
}

Shape pixels_joined(const ChainSet& set, Index level) {
  Shape joined(set.geometry.pixel_shape.size(), 1);
  for (const Gather& gather : std::span(set.results.front().program.gathers).first(level)) {
    for (Index axis = 0; axis < std::ssize(joined); ++axis) {
      if (axis != set.geometry.sweep_axis) joined[axis] *= gather.axes[axis].step;
    }
  }
  return joined;
}

std::vector<Box> surveyed_boxes(const ChainSet& set) {
  const auto array = std::ranges::find_if(
      set.arrays, [](const SweepArray& own) { return own.survey.has_value(); });
  std::vector<Box> boxes = set.sample.boxes;
  for (Box& box : boxes) {
    box = array->survey->program.region(0, box);
    if (const auto axis = set.geometry.sweep_axis)
      box.extent[*axis] = set.geometry.pixel_shape[*axis];
  }
  return boxes;
}

AllVerdicts survey_whole_cube(const ChainSet& set, const Source& input, const Processor& processor,
                              const Monitor& monitor) {
  const bool has_survey =
      std::ranges::any_of(set.arrays, [](const SweepArray& own) { return own.survey.has_value(); });
  ThreadPool pool(has_survey ? cpu_threads(processor.run()) : 1);
  if (has_survey && monitor.on_progress) monitor.on_progress("comparing the sweeps", 0);
  const auto read_rows = [&](Index table, const Box& pixels, std::byte* rows) {
    const TableOrigin& origin = set.tables[table];
    std::ranges::copy(map_rows(origin, origin.map.get(), set.geometry, pixels), rows);
  };
  const SourceSurveys sources(set, processor, read_rows, &pool, monitor);
  AllVerdicts verdicts = sources.all_verdicts();
  if (const std::optional<Chain>& chain = set.arrays.front().survey) {
    verdicts.front().resize(chain->output.sweeps());
    processor.make_current();
    Surveyor(set, 0, processor, read_rows, sources.views())
        .survey(input, verdicts.front(), &pool, monitor);
  }
  return verdicts;
}

}  // namespace centerburst
