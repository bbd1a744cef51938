#include "tools/match/match.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "datasets/outputs/output.hpp"
#include "tools/match/band_image.hpp"
#include "tools/match/template_match.hpp"

namespace centerburst {
namespace {

BandImage open_image(const ImageSource& source, const std::vector<double>& band,
                     const CubeKeys& keys) {
  const bool has_spectra = !source.dataset && is_hdf5_output(source.path);
  return read_band_image(*open_cube(source.path, has_spectra ? "/spectra" : source.dataset, keys),
                         band);
}

Image cut_from(const Image& image, const std::vector<Index>& cut) {
  if (cut[2] < 1 || cut[3] < 1 || cut[0] > image.rows() - cut[2] ||
      cut[1] > image.cols() - cut[3]) {
    fail(ErrorKind::config,
         "--cut {} does not lie within the image of {} x {}. Give top, left, rows and columns.",
         fmt::join(cut, ","), image.rows(), image.cols());
  }
  return image.block(cut[0], cut[1], cut[2], cut[3]);
}

Json plane_json(Plane plane) { return Json::array({plane.rows, plane.columns}); }

}  // namespace

MatchResult run_match(const MatchRequest& request) {
  BandImage scene = open_image(request.scene, request.band, {"FILE", "--dataset"});
  if (scene.band.empty() && !request.band.empty()) {
    fail(ErrorKind::config, "{} holds one image, which has no bands. Leave --band out.",
         request.scene.path.string());
  }
  Image pattern =
      request.cut.empty()
          ? open_image(request.pattern, request.band, {"--template", "--template-dataset"}).image
          : cut_from(scene.image, request.cut);
  MatchResult result{size_of_image(scene.image), size_of_image(pattern), scene.band, 0, {}};
  if (pattern.rows() > scene.image.rows() || pattern.cols() > scene.image.cols()) {
    fail(ErrorKind::input, "the template of {} x {} does not fit into the image of {} x {}.",
         pattern.rows(), pattern.cols(), scene.image.rows(), scene.image.cols());
  }
  result.threshold =
      request.threshold.value_or(default_match_threshold(result.image, result.pattern));
  const auto middle = [](Index first, Index length) {
    return static_cast<double>(2 * first + length - 1) / 2;
  };
  for (const auto& [corner, score] : find_occurrences(std::move(scene.image), std::move(pattern),
                                                      result.threshold, request.backend)) {
    result.occurrences.push_back({corner, middle(corner.rows, result.pattern.rows),
                                  middle(corner.columns, result.pattern.columns), score});
  }
  return result;
}

Json MatchResult::to_json() const {
  std::vector<Json> entries;
  entries.reserve(occurrences.size());
  for (const Entry& entry : occurrences) {
    entries.push_back(Json::object({{"row", entry.row},
                                    {"column", entry.column},
                                    {"top", entry.corner.rows},
                                    {"left", entry.corner.columns},
                                    {"score", entry.score}}));
  }
  return Json::object({{"count", occurrences.size()},
                       {"threshold", threshold},
                       {"image_shape", plane_json(image)},
                       {"template_shape", plane_json(pattern)},
                       {"band", band.empty() ? Json() : Json::array_of(band)},
                       {"matches", Json::array(entries)}});
}

std::string MatchResult::to_table() const {
  std::string text = fmt::format(
      "{} match{} of a {} x {} template in {} x {} pixels{}, with a score of {:.2f} or more\n",
      occurrences.size(), occurrences.size() == 1 ? "" : "es", pattern.rows, pattern.columns,
      image.rows, image.columns,
      band.empty() ? "" : fmt::format(" from {:.6g}", fmt::join(band, " to ")), threshold);
  constexpr std::string_view line = "{:>9} {:>9} {:>7} {:>7} {:>6}\n";
  if (!occurrences.empty()) text += fmt::format(line, "row", "column", "top", "left", "score");
  for (const auto& [corner, row, column, score] : occurrences)
    text +=
        fmt::format(line, row, column, corner.rows, corner.columns, fmt::format("{:.3f}", score));
  return text;
}

}  // namespace centerburst
