#include "tools/characterize/characterization.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "pipeline/checks/median.hpp"

namespace centerburst::characterize {
namespace {

struct TitledFinding {
  std::string_view title;
  const Finding& finding;
};

std::vector<TitledFinding> findings_of(const Characterization& all) {
  std::vector<TitledFinding> findings{{"Bad pixels", all.bad_pixels.finding},
                                      {"Nonlinearity", all.nonlinearity.finding},
                                      {"Wavenumber scale", all.scale.map.finding},
                                      {"Optics", all.scale.optics.finding}};
  if (all.opd) findings.push_back({"OPD", all.opd->finding});
  return findings;
}

std::string_view name_of(Status status) {
  constexpr std::array<std::string_view, 4> names{"estimated", "not_needed", "refused", "skipped"};
  return names.at(static_cast<std::size_t>(status));
}

/// As lines of a YAML comment.
std::string as_comment(const std::string& text, std::string_view indent = "") {
  constexpr std::size_t width = 100;
  std::string done;
  std::string line = fmt::format("{}#", indent);
  std::istringstream words(text);
  for (std::string word; words >> word; line += " " + word) {
    if (line.size() + word.size() < width) continue;
    done += line + "\n";
    line = fmt::format("{}#  ", indent);
  }
  return done + line + "\n";
}

std::string map_source(const std::filesystem::path& file, std::string_view dataset) {
  return fmt::format("{{path: {}, dataset: {}}}", with_quotes(file.string()), dataset);
}

std::string optics_alternative(const Optics& optics) {
  std::vector<double> axis;
  for (const Estimate& along : optics.optical_axis) axis.push_back(along.value);
  const Estimate& axial = optics.axial_scale;
  const bool laser_is_off = std::abs(axial.value - 1) > 3 * axial.uncertainty;
  return as_comment(laser_is_off ? fmt::format("Or, with laser_wavenumber divided by {:.8f}, or "
                                               "the OPD step multiplied by that:",
                                               axial.value)
                                 : "Or:",
                    "  ") +
         fmt::format("  # - off_axis: {{optical_axis: [{:.4f}], focal_length: {:.4f}}}\n",
                     fmt::join(axis, ", "), optics.focal_length.value);
}

Json estimate_json(const Estimate& estimate) {
  return Json::object({{"value", estimate.value}, {"uncertainty", estimate.uncertainty}});
}

std::vector<Json::Member> numbers_of(const Estimate& coefficient) {
  return {{"a2", estimate_json(coefficient)}};
}

std::vector<Json::Member> numbers_of(const BadPixels& bad) {
  std::vector<Json::Member> members;
  for (std::size_t fault = 0; fault < fault_names.size(); ++fault)
    members.push_back({fault_names[fault], bad.count(static_cast<Fault>(fault))});
  members.push_back({"borderline", bad.borderline});
  return members;
}

std::vector<Json::Member> numbers_of(const ScaleMap& map) {
  return {{"min", std::ranges::min(map.scales)},
          {"max", std::ranges::max(map.scales)},
          {"uncertainty", median_of(map.uncertainties)},
          {"common_uncertainty", map.common_uncertainty},
          {"measured_pixels", numbers_in(map.measured).size()},
          {"fitted", map.is_fitted}};
}

std::vector<Json::Member> numbers_of(const Optics& optics) {
  std::vector<Json> axis(optics.optical_axis.size());
  std::ranges::transform(optics.optical_axis, axis.begin(), estimate_json);
  return {{"optical_axis", Json::array(axis)},
          {"focal_length", estimate_json(optics.focal_length)},
          {"axial_scale", estimate_json(optics.axial_scale)}};
}

std::vector<Json::Member> numbers_of(const OpdMap& map) {
  return {{"step_cm", map.step_cm},
          {"uncertainty_cm", median_of(map.uncertainties_cm)},
          {"residual", map.residual}};
}

template <class Value>
Json result_json(const Result<Value>& result) {
  std::vector<Json::Member> members{{"status", name_of(result.finding.status)},
                                    {"text", result.finding.text}};
  if (result.value) std::ranges::copy(numbers_of(*result.value), std::back_inserter(members));
  return Json::object(members);
}

}  // namespace

std::vector<std::string> Characterization::warnings() const {
  std::vector<std::string> all = general_warnings;
  for (const auto& [title, finding] : findings_of(*this))
    all.insert(all.end(), finding.warnings.begin(), finding.warnings.end());
  return all;
}

std::string Characterization::to_yaml() const {
  std::string text;
  for (const auto& [title, finding] : findings_of(*this)) {
    const bool has_answer =
        finding.status == Status::estimated || finding.status == Status::not_needed;
    text += as_comment(
        has_answer ? fmt::format("{}: {}", title, finding.text)
                   : fmt::format("{}, {}: {}", title, name_of(finding.status), finding.text));
  }
  std::string keys;
  if (bad_pixels.finding.status == Status::estimated)
    keys += fmt::format("instrument:\n  bad_pixels: {}\n", map_source(maps, "/bad_pixels"));
  if (opd && opd->value) {
    keys += fmt::format("instrument:\n  # In place of {}:\n  opd_positions: {}\n",
                        fmt::join(opd->value->replaced_keys, " and "),
                        map_source(maps, "/opd_positions"));
  }
  if (nonlinearity.value || scale.map.value) keys += "stages:\n";
  if (nonlinearity.value) {
    // YAML 1.1 readers take 1e-05 for text unless it has a point.
    keys += fmt::format(
        "  - nonlinearity: {{coefficients: [1, {:.5e}]}}  # {}\n", nonlinearity.value->value,
        stage_before_nonlinearity ? "right after " + *stage_before_nonlinearity : "as the first");
  }
  if (scale.map.value)
    keys +=
        fmt::format("  - off_axis: {{scale: {}}}  # right after fft\n", map_source(maps, "/scale"));
  if (scale.optics.value) keys += optics_alternative(*scale.optics.value);
  return text + (keys.empty() ? "# There is nothing to add to the config.\n"
                              : "# Add these to the config's sections:\n" + keys);
}

Json Characterization::to_json() const {
  std::vector<Json::Member> members{{"output", maps.string()},
                                    {"bad_pixels", result_json(bad_pixels)},
                                    {"nonlinearity", result_json(nonlinearity)},
                                    {"scale", result_json(scale.map)},
                                    {"optics", result_json(scale.optics)}};
  if (opd) members.push_back({"opd", result_json(*opd)});
  members.push_back({"warnings", Json::array_of(warnings())});
  members.push_back({"keys", to_yaml()});
  return Json::object(members);
}

}  // namespace centerburst::characterize
