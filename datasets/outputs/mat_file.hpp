#pragma once

// The pieces of a MAT-file of level 5, in this machine's byte order. A header is followed by an
// element for each variable. An element is a type, a size, and bytes or further elements.

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "datasets/outputs/records.hpp"

namespace centerburst::mat {

inline constexpr std::string_view signature = "MATLAB 5.0 MAT-file, ";
/// An element counts its bytes in 32 bits, and a matrix has a name and a shape among them.
inline constexpr Index most_matrix_bytes = (Index{1} << 32) - kibibyte;

template <class T>
std::string_view bytes_of(const T& number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

/// The remark follows the signature.
std::string header(std::string_view remark);

/// What comes before the numbers of a matrix, which lie column by column. T is `float` or `double`.
template <class T>
std::string matrix_opening(std::string_view name, Index rows, Index columns);

/// The size of so many bytes with the zeros that must follow them.
Index padded(Index bytes);

/// A variable that is a structure of texts, which it percent-encodes.
std::string structure(std::string_view name, const std::vector<TextRecord>& fields);

/// The last text of a file that ends with such a structure. Empty if the file is truncated.
std::string read_last_text(const std::filesystem::path& path);

}  // namespace centerburst::mat
