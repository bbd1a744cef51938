#include "pipeline/tally.hpp"

#include <fmt/ranges.h>
#include <algorithm>

namespace centerburst {

void FlagCounts::count(std::span<const std::uint32_t> of_pixels) {
  for (const std::uint32_t flags : of_pixels) {
    if (flags == 0) continue;
    ++pixels;
    for (std::size_t i = 0; i < flag_names.size(); ++i)
      by_flag[i] += (flags & flag_names[i].bit) != 0 ? 1 : 0;
  }
}

FlagCounts& FlagCounts::operator+=(const FlagCounts& other) {
  pixels += other.pixels;
  for (std::size_t i = 0; i < by_flag.size(); ++i) by_flag[i] += other.by_flag[i];
  return *this;
}

std::uint32_t FlagCounts::present() const {
  std::uint32_t flags = 0;
  for (std::size_t i = 0; i < flag_names.size(); ++i)
    flags |= by_flag[i] > 0 ? flag_names[i].bit : 0;
  return flags;
}

Json FlagCounts::to_json() const {
  std::vector<Json::Member> members{{"pixels", pixels}};
  for (std::size_t i = 0; i < flag_names.size(); ++i)
    members.push_back({flag_names[i].name, by_flag[i]});
  return Json::object(members);
}

std::string FlagCounts::describe(std::uint32_t flags) const {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < flag_names.size(); ++i) {
    if (by_flag[i] > 0 && (flag_names[i].bit & flags) != 0)
      parts.push_back(fmt::format("{} {}", by_flag[i], flag_names[i].name));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

Timings& Timings::operator+=(const Timings& other) {
  setup += other.setup;
  unpack += other.unpack;
  survey += other.survey;
  read += other.read;
  tiles += other.tiles;
  validate += other.validate;
  write += other.write;
  return *this;
}

Timings& Timings::operator/=(double workers) {
  for (double* step :
       {&setup, &unpack, &read, &tiles.upload, &tiles.compute, &tiles.download, &validate, &write})
    *step /= workers;
  return *this;
}

std::vector<std::pair<const char*, double>> Timings::steps() const {
  return {{"setup", setup},         {"motion", motion},         {"sources", sources},
          {"unpack", unpack},       {"survey", survey},         {"read", read},
          {"upload", tiles.upload}, {"compute", tiles.compute}, {"download", tiles.download},
          {"validate", validate},   {"write", write},           {"sync", sync}};
}

Json Timings::to_json() const {
  std::vector<Json::Member> members{{"total", total}};
  for (const auto& [name, seconds] : steps()) members.push_back({name, seconds});
  return Json::object(members);
}

ValidationTally& ValidationTally::operator+=(const ValidationTally& other) {
  pixels += other.pixels;
  noise_pixels += other.noise_pixels;
  other_pixels += other.other_pixels;
  undetermined_bins += other.undetermined_bins;
  largest_error = std::max(largest_error, other.largest_error);
  reference_seconds += other.reference_seconds;
  return *this;
}

void ValidationTally::include(const ValidationTally& other) {
  other_pixels += other.pixels + other.other_pixels;
  largest_error = std::max(largest_error, other.largest_error);
}

Validate validation_mode(const Options& run) {
  const auto mode = run.get<std::string>("validate");
  return mode == "none" ? Validate::none : mode == "all" ? Validate::all : Validate::sample;
}

std::string_view to_string(Validate mode) {
  return mode == Validate::none ? "none" : mode == Validate::all ? "all" : "sample";
}

Json to_json(const Validation& validation) {
  const bool ran = validation.pixels > 0;

  return Json::object({{"result", ran ? "passed" : "skipped"},
                       {"mode", to_string(validation.mode)},
                       {"pixels", validation.pixels},
                       {"noise_pixels", validation.noise_pixels},
                       {"other_pixels", validation.other_pixels},
                       {"undetermined_bins", validation.undetermined_bins},
                       {"largest_error", ran ? Json(validation.largest_error) : Json()},
                       {"tolerance", validation.tolerance}});
}

Tally& Tally::operator+=(const Tally& other) {
  seconds += other.seconds;
  flagged += other.flagged;
  census += other.census;
  validation += other.validation;
  workers += other.workers;
  earlier_pixels += other.earlier_pixels;
  return *this;
}

}  // namespace centerburst
