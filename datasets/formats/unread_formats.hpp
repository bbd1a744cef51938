#pragma once

// Formats that we know and do not read. Their files are refused by name, with a way round.

#include <string_view>

#include "datasets/formats/input_file.hpp"

namespace centerburst::formats {

/// `head` is the start of the file.
void reject_unread_signature(const InputFile& file, std::string_view head);
/// For a file that nothing else has claimed.
void reject_unread_extension(const InputFile& file);

[[noreturn]] void reject_omnic_group(const InputFile& file);

}  // namespace centerburst::formats
