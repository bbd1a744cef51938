#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "tools/characterize/finding.hpp"
#include "tools/characterize/readings.hpp"

namespace centerburst::characterize {

/// The values of the mask. A pixel with several faults has the first.
enum class Fault : std::uint8_t { none, dead, unresponsive, blinking, noisy };
inline constexpr std::array<std::string_view, 5> fault_names{"sound", "dead", "unresponsive",
                                                             "blinking", "noisy"};

struct BadPixels {
  Shape image;
  std::vector<Fault> mask;
  /// The pixels within a fifth of a limit, on either side, which other data may judge otherwise.
  Index borderline = 0;

  [[nodiscard]] Index count(Fault fault) const { return std::ranges::count(mask, fault); }
  [[nodiscard]] Index total() const { return std::ssize(mask) - count(Fault::none); }
};

Result<BadPixels> find_bad_pixels(const Readings& readings);

/// Whether the trace is fit to be measured. `bad` may be of another image, and then does not count.
bool is_sound(const Trace& trace, const Shape& image, const std::optional<BadPixels>& bad,
              std::uint32_t tolerated_flags);

}  // namespace centerburst::characterize
