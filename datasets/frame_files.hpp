#pragma once

// The files that a folder or a pattern names as frames. They can be so many that a list of a run's
// files has the folder or the pattern in their place.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace centerburst {

/// Whether it is a folder or a pattern.
bool names_frames(const std::filesystem::path& path);

/// In natural order. If any end in .tif, .tiff or .npy, then only those; a folder gives no others.
/// `key` is the option, for messages.
std::vector<std::string> list_frame_files(const std::filesystem::path& frames,
                                          std::string_view key = "the pattern");

/// Whether `frames` is a folder or a pattern, and `file` one of its frames, under any name.
bool is_among_frames(const std::filesystem::path& file, const std::filesystem::path& frames);

}  // namespace centerburst
