#include "tools/characterize/bad_pixels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "tools/characterize/pixel_health.hpp"

namespace centerburst::characterize {
namespace {

/// The scores of all recordings together.
class Verdicts {
 public:
  explicit Verdicts(PixelHealth scene) : all_(std::move(scene)) {}

  /// A view's light is even, so clusters show in it. A pixel that responds in any recording is
  /// neither dead nor unresponsive.
  void add_view(const PixelHealth& view) {
    for (Index pixel = 0; pixel < std::ssize(all_.is_dead); ++pixel) {
      all_.is_dead[pixel] = all_.is_dead[pixel] && view.is_dead[pixel];
      if (!std::isnan(view.dimness[pixel])) {
        all_.dimness[pixel] = std::fmin(all_.dimness[pixel], view.dimness[pixel]);
        all_.lone_dimness[pixel] = all_.dimness[pixel];
      }
      all_.noisiness[pixel] = std::fmax(all_.noisiness[pixel], view.noisiness[pixel]);
      all_.blinking[pixel] = std::fmax(all_.blinking[pixel], view.blinking[pixel]);
    }
  }

  [[nodiscard]] Index untested_for_response() const {
    Index count = 0;
    for (Index pixel = 0; pixel < std::ssize(all_.is_dead); ++pixel)
      count += !all_.is_dead[pixel] && std::isnan(all_.dimness[pixel]) ? 1 : 0;
    return count;
  }

  [[nodiscard]] BadPixels bad_pixels(const Shape& image) const {
    BadPixels bad{image, {}};
    for (Index pixel = 0; pixel < volume(image); ++pixel) {
      const double dimness = all_.lone_dimness[pixel];
      const double worst =
          std::fmax(dimness, std::fmax(all_.blinking[pixel], all_.noisiness[pixel]));
      bad.mask.push_back(all_.is_dead[pixel]         ? Fault::dead
                         : dimness > 1               ? Fault::unresponsive
                         : all_.blinking[pixel] > 1  ? Fault::blinking
                         : all_.noisiness[pixel] > 1 ? Fault::noisy
                                                     : Fault::none);
      if (!all_.is_dead[pixel] && std::abs(worst - 1) < 0.2) ++bad.borderline;
    }
    return bad;
  }

 private:
  PixelHealth all_;
};

Finding describe_mask(const BadPixels& bad) {
  const std::string doubt = fmt::format("{} near a limit.", bad.borderline);
  if (bad.total() == 0)
    return {Status::not_needed, fmt::format("none of {}, and {}", bad.mask.size(), doubt)};
  std::vector<std::string> counts;
  for (std::size_t fault = 1; fault < fault_names.size(); ++fault)
    counts.push_back(
        fmt::format("{} {}", bad.count(static_cast<Fault>(fault)), fault_names[fault]));
  return {Status::estimated, fmt::format("{} of {} ({}), and {}", bad.total(), bad.mask.size(),
                                         fmt::join(counts, ", "), doubt)};
}

}  // namespace

Result<BadPixels> find_bad_pixels(const Readings& readings) {
  if (readings.config().instrument.find_source("bad_pixels") != nullptr)
    return {{Status::skipped, "the config has instrument.bad_pixels."}};
  if (readings.scene_moves()) {
    return {{Status::refused,
             "the scene moves over the detector, and its texture would look like noise and "
             "blinking. Characterize a recording of a still scene."}};
  }
  const auto pass_over = [&](const Recording& recording) {
    // Unasked, despike might take a sharp burst away, and the pixel would look unresponsive.
    return readings.has_stage("despike")
               ? readings.pass(recording, {"dark", "flat_field", "despike"})
               : readings.pass(recording, {"dark", "flat_field"});
  };
  Shape image;
  std::optional<Verdicts> verdicts;
  for (const Recording& recording : readings.recordings()) {
    Pass pass = pass_over(recording);
    if (verdicts) {
      constexpr Index verdict_bytes = 5 * size_of<double>;
      if (pass.image() == image)
        verdicts->add_view(examine_pixels(pass, volume(image) * verdict_bytes));
      continue;
    }
    constexpr Index least_pixels = 9;
    image = pass.image();
    if (volume(image) < least_pixels) {
      return {{Status::refused,
               fmt::format("pixels are judged against their neighbours, which takes {} or more, "
                           "and the image has {}.",
                           least_pixels, volume(image))}};
    }
    verdicts.emplace(examine_pixels(pass, 0));
  }

  BadPixels bad = verdicts->bad_pixels(image);
  if (2 * bad.total() > volume(image)) {
    return {{Status::refused,
             fmt::format("{} of {} pixels look bad, so the fault is more likely the recording's.",
                         bad.total(), volume(image))}};
  }
  Finding finding = describe_mask(bad);
  if (const Index untested = verdicts->untested_for_response(); untested > 0) {
    finding.warnings.push_back(fmt::format(
        "around {} pixels the fringes are too weak to show whether they respond.", untested));
  }
  return {finding, std::move(bad)};
}

bool is_sound(const Trace& trace, const Shape& image, const std::optional<BadPixels>& bad,
              std::uint32_t tolerated_flags) {
  return (trace.flags & ~tolerated_flags) == 0 &&
         (!bad || bad->image != image || bad->mask[trace.pixel] == Fault::none);
}

}  // namespace centerburst::characterize
