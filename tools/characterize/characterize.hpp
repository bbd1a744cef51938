#pragma once

#include "tools/characterize/characterization.hpp"

namespace centerburst::characterize {

struct Request {
  /// Where the maps will go. Scratch files go beside it.
  std::filesystem::path output;
  /// The true wavenumber of a line in the input, in cm-1. In a scan it is a laser's.
  std::optional<double> line;
};

/// Estimates what the config lacks, from its input and its views. It writes nothing.
Characterization characterize_instrument(const Config& config, const OpenedFiles& files,
                                         const Request& request, const Monitor& monitor);

}  // namespace centerburst::characterize
