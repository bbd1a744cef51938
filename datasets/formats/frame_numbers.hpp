#pragma once

// The numbers in the names of a camera's files.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/formats/measurement.hpp"

namespace centerburst::formats {

/// So that frame_2 comes before frame_10, and stack before stack_1.
void sort_naturally(std::vector<std::string>& files);

/// Refuses files, sorted so, among which a number is missing or repeated, or one is a stranger.
/// What cannot be settled goes into `measurement`. `key` is the option, for messages.
void check_numbering(std::span<const std::string> files, std::string_view key,
                     Measurement& measurement);

/// Without the last dot and what follows, unless that is a number.
std::string_view without_ending(std::string_view file);

}  // namespace centerburst::formats
