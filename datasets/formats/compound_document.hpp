#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "datasets/formats/input_file.hpp"

namespace centerburst::formats {

/// The first stream with `marker` in it, from a Microsoft compound document. Streams under 4096
/// bytes, which the document keeps in another way, are passed over.
std::optional<std::string> find_stream(const InputFile& document, std::string_view marker);

}  // namespace centerburst::formats
