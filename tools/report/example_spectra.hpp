#pragma once

#include <vector>

#include "tools/report/kept_spectra.hpp"

namespace centerburst::report {

/// A few pixels from all over the image, whose spectra keep every bin where the others are thinned.
class ExampleSpectra {
 public:
  /// They are among the pixels of `kept`, and take the room that it leaves.
  ExampleSpectra(const ResultFacts& facts, const KeptSpectra& kept);

  /// Threads may give different pixels at once.
  void observe(const ResultTile& tile);
  [[nodiscard]] Json add_to(Page& page) const;

 private:
  struct Example {
    Shape position;
    std::optional<Curve> spectrum = {};
  };

  const ResultFacts& facts_;
  /// The central one comes first.
  std::vector<Example> examples_;
};

}  // namespace centerburst::report
