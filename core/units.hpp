#pragma once

#include <optional>
#include <string_view>

namespace centerburst {

/// The symbol, such as "um", of a unit of length in any usual spelling: "Microns", "µm" or
/// "micrometre". Empty for other text.
std::optional<std::string_view> symbol_of_length_unit(std::string_view spelling);

/// How many there are in such a unit.
std::optional<double> centimetres_in(std::string_view spelling);

}  // namespace centerburst
