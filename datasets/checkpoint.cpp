#include "datasets/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <span>
#include <sstream>

namespace centerburst {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view checkpoint_title = "centerburst checkpoint 1";
constexpr Index checkpoint_bytes = 4 * kibibyte;
constexpr std::string_view contents_key = " contents:";
constexpr std::string_view processor_key = " processor:";

/// Release 0.1.0 had only so many, whose offsets stand first.
constexpr std::size_t first_parts = 6;

/// It averaged the sweeps' temperatures, and not their radiance.
bool was_biased(const OpenedInput& input) {
  const Signal& output = input.plan->spectra().output;
  return output.is_averaged && output.units == "K";
}

}  // namespace

std::string settings_of(Config config) {
  config.input.set(location_key(config.input), {});
  for (Options* source : config.sources()) source->set("path", {});
  config.output.set("path", {});
  const std::string resolved = config.resolved_without_new_defaults();
  return resolved.substr(0, resolved.rfind("run:"));
}

std::string Checkpoint::to_text() const {
  const std::span offsets(placement.offsets);
  const std::string body = fmt::format(
      "{}\n{}\n{} {} {} {} {} | {}\n", checkpoint_title, fingerprint,
      fmt::join(offsets.first(first_parts), " "), placement.end, whole_results, done.count,
      fmt::join(done.cell, " "), fmt::join(offsets.subspan(first_parts), " "));
  return fmt::format("{}{}\n{}\n", body, digest_of(body), fmt::join(versions, " "));
}

std::optional<Checkpoint> Checkpoint::from_text(const std::string& text) {
  std::istringstream lines(text);
  std::array<std::string, 5> line;
  for (std::string& next : line) std::getline(lines, next);
  if (line[0] != checkpoint_title ||
      line[3] != digest_of(fmt::format("{}\n{}\n{}\n", line[0], line[1], line[2])))
    return std::nullopt;
  Checkpoint checkpoint{line[1], {}};
  std::istringstream numbers(line[2]);
  const std::span offsets(checkpoint.placement.offsets);
  for (Index& offset : offsets.first(first_parts)) numbers >> offset;
  numbers >> checkpoint.placement.end >> checkpoint.whole_results >> checkpoint.done.count;
  for (Index length = 0; numbers >> length;) checkpoint.done.cell.push_back(length);
  numbers.clear();
  char bar = 0;
  numbers >> bar;
  for (Index& offset : offsets.subspan(first_parts)) {
    if (!(numbers >> offset)) offset = -1;
  }
  // Release 0.1.0 wrote no fifth line.
  std::istringstream versions(line[4].substr(0, line[4].find('\0')));
  checkpoint.versions.assign(std::istream_iterator<std::string>(versions), {});
  if (checkpoint.versions.empty()) checkpoint.versions = {"0.1.0"};
  return checkpoint;
}

void Checkpoint::write(const File& partial) const {
  std::string block = to_text();
  block.resize(checkpoint_bytes);
  partial.write(round_up(placement.end, checkpoint_bytes), block.data(), checkpoint_bytes);
  partial.sync();
}

std::optional<Checkpoint> Checkpoint::read(const fs::path& partial) {
  std::string block(checkpoint_bytes, '\0');
  std::ifstream(partial, std::ios::binary)
      .seekg(-checkpoint_bytes, std::ios::end)
      .read(block.data(), checkpoint_bytes);
  return from_text(block);
}

Fingerprint::Fingerprint(const OpenedInput& input, const Processor& processor) {
  std::string states;
  std::string contents;
  for (const fs::path& file : input.files.paths()) {
    states += input.files.state_of(file).size_and_time();
    contents += input.files.state_of(file).contents();
  }
  Config config = input.config;
  const auto add = [&](const std::string& of_contents) {
    texts_.push_back(fmt::format("input:{}{} config:{}{}{}", digest_of(states), of_contents,
                                 digest_of(settings_of(config)), processor_key,
                                 processor.description()));
  };
  add(fmt::format("{}{}", contents_key, digest_of(contents)));
  if (input.files.any_was_misread()) {
    fault_of_0_1_ = "overlooked the input's scaling or its missing samples";
  } else if (was_biased(input)) {
    fault_of_0_1_ = "averaged the sweeps' temperatures, which biases them";
  }
  if (!fault_of_0_1_.empty()) return;
  // Release 0.1.0 had no digest of the contents.
  add("");
  // It also put the maximum of integers that are read as floats into the config.
  const double level = input.files.input().info().saturation.high;
  if (std::isinf(level) || config.instrument.find<double>("saturation_level")) return;
  config.instrument.set("saturation_level", level);
  add("");
}

std::string Fingerprint::change_from(const std::string& earlier) const {
  if (std::ranges::count(texts_, earlier) > 0) return "";
  const bool has_contents = !is_of_release_0_1(earlier);
  const std::string& present = has_contents || !fault_of_0_1_.empty() ? texts_[0] : texts_[1];
  const auto differs_up_to = [&](std::string_view key) {
    return earlier.substr(0, earlier.find(key)) != present.substr(0, present.find(key));
  };
  if (earlier.find(processor_key) == std::string::npos)
    return "it is truncated, or does not say what it was made from";
  if (!has_contents && !fault_of_0_1_.empty()) return "release 0.1.0 " + fault_of_0_1_;
  if (differs_up_to(" config:")) return "the input or a source has changed";
  if (differs_up_to(processor_key)) return "the config has changed";
  const auto processor = [](const std::string& text) {
    return text.substr(text.find(processor_key) + processor_key.size());
  };
  return fmt::format("the backend has changed from {} to {}", processor(earlier),
                     processor(present));
}

bool is_of_release_0_1(const std::string& fingerprint) {
  return fingerprint.find(contents_key) == std::string::npos;
}

std::optional<BackendKind> backend_in(const std::string& fingerprint) {
  for (const BackendKind kind : {BackendKind::cpu, BackendKind::cuda}) {
    if (fingerprint.find(fmt::format("{}{}", processor_key, to_string(kind))) != std::string::npos)
      return kind;
  }
  return std::nullopt;
}

}  // namespace centerburst
