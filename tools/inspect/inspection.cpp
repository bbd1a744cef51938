// `restore inspect`: the findings as text and as JSON.

#include <fmt/format.h>

#include "datasets/formats/text.hpp"
#include "tools/inspect/findings.hpp"

namespace centerburst {
namespace inspection {
namespace {

using formats::printable;

std::string fact(std::string_view label, std::string_view text) {
  return fmt::format("  {:<12}{}\n", label, text);
}

std::string zpd_facts(const LineStatistics& statistics, const Measurement& measurement) {
  const std::string recorded =
      measurement.zpd ? fmt::format("; the file gives {}", *measurement.zpd) : "";
  const auto& zpd = statistics.zpd;
  if (!zpd) return fact("ZPD", "no centre burst stands out" + recorded);
  const std::string place =
      zpd->first == zpd->last
          ? fmt::format("at sample {}", zpd->median)
          : fmt::format("near sample {}, spread from {} to {}", zpd->median, zpd->first, zpd->last);
  return fact("ZPD", place + recorded) +
         fact("scan", fmt::format("{}-sided, with wings of {} and {} samples",
                                  zpd->is_single_sided() ? "single" : "double", zpd->short_wing,
                                  zpd->long_wing));
}

std::string saturation_text(const LineStatistics& statistics) {
  if (statistics.saturated > 0) {
    return fmt::format("{} of {} interferograms are saturated, at an end of the type's range",
                       statistics.saturated, statistics.lines);
  }
  if (const auto level = statistics.likely_clipping_level()) {
    return fmt::format(
        "likely: {} samples stop at {}. Set instrument.saturation_level to flag them",
        statistics.samples_at_highest, *level);
  }
  return "none seen";
}

std::string sample_facts(const OpdAxis& opd, const DatasetFindings& dataset) {
  const LineStatistics& statistics = opd.statistics;
  const Shape& shape = dataset.cube->info().shape;
  std::string text = fact("sampled", fmt::format("{} of {} interferograms", statistics.lines,
                                                 volume(shape) / shape[opd.axis]));
  if (statistics.lines > statistics.not_finite) {
    text += zpd_facts(statistics, dataset.measurement);
    text += fact("values", fmt::format("{:g} to {:g}", statistics.lowest, statistics.highest));
    text += fact("saturation", saturation_text(statistics));
  }
  if (statistics.not_finite + statistics.constant > 0) {
    text += fact("dead", fmt::format("{} constant, {} with a sample that is not finite",
                                     statistics.constant, statistics.not_finite));
  }
  return text;
}

std::string dataset_text(const DatasetFindings& dataset) {
  if (!dataset.cube) return printable(dataset.name) + ": " + printable(dataset.problem) + "\n";
  const CubeInfo& info = dataset.cube->info();
  const Measurement& measurement = dataset.measurement;
  std::string text = fmt::format("{}: {}, {}\n", printable(dataset.name), to_string(info.shape),
                                 to_string(info.format));
  if (!dataset.is_sampled) return text;
  if (const auto& opd = dataset.opd) {
    text += fact("OPD axis", fmt::format("{}, with {} samples: {}", opd->axis,
                                         info.shape[opd->axis], opd->evidence));
    if (measurement.sweep_axis) text += fact("sweep axis", fmt::to_string(*measurement.sweep_axis));
    text +=
        fact("OPD step", measurement.opd_step_cm ? fmt::format("{:g} cm", *measurement.opd_step_cm)
                                                 : "not in the file");
    text += sample_facts(*opd, dataset);
  } else {
    text += fact("OPD axis", "unclear: no one axis shows centre bursts");
  }
  for (const std::string& note : measurement.remarks()) text += fact("note", note);
  return text;
}

template <class T>
Json value_or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json sample_json(const LineStatistics& statistics) {
  Json zpd;
  Json single_sided;
  if (const auto& spread = statistics.zpd) {
    zpd = Json::object({{"min", spread->first}, {"median", spread->median}, {"max", spread->last}});
    single_sided = spread->is_single_sided();
  }
  return Json::object({{"interferograms", statistics.lines},
                       {"zpd", zpd},
                       {"single_sided", single_sided},
                       {"lowest", statistics.lowest},
                       {"highest", statistics.highest},
                       {"saturated", statistics.saturated},
                       {"clipping_level", value_or_null(statistics.likely_clipping_level())},
                       {"constant", statistics.constant},
                       {"not_finite", statistics.not_finite}});
}

Json dataset_json(const DatasetFindings& dataset) {
  const std::string& name = dataset.name;
  if (!dataset.cube) return Json::object({{"name", name}, {"error", dataset.problem}});
  const CubeInfo& info = dataset.cube->info();
  return Json::object({{"name", name},
                       {"shape", Json::array_of(info.shape)},
                       {"type", to_string(info.format)},
                       {"opd_axis", dataset.opd ? Json(dataset.opd->axis) : Json()},
                       {"sweep_axis", value_or_null(dataset.measurement.sweep_axis)},
                       {"opd_step_cm", value_or_null(dataset.measurement.opd_step_cm)},
                       {"sample", dataset.opd ? sample_json(dataset.opd->statistics) : Json()},
                       {"notes", Json::array_of(dataset.measurement.remarks())}});
}

}  // namespace
}  // namespace inspection

Inspection inspect_file(const InspectionRequest& request) {
  const inspection::Findings findings = inspection::examine_file(request);
  std::string text =
      fmt::format("{}: {}\n", formats::printable(request.path.string()), findings.format);
  std::vector<Json> datasets;
  for (const inspection::DatasetFindings& dataset : findings.datasets) {
    text += inspection::dataset_text(dataset);
    datasets.push_back(inspection::dataset_json(dataset));
  }
  if (findings.unlisted > 0) text += fmt::format("and {} smaller datasets\n", findings.unlisted);
  const Json main = findings.main ? Json(findings.datasets[*findings.main].name) : Json();
  return {text, Json::object({{"path", request.path.string()},
                              {"format", findings.format},
                              {"main_dataset", main},
                              {"datasets", Json::array(datasets)},
                              {"unlisted_datasets", findings.unlisted}})};
}

}  // namespace centerburst
