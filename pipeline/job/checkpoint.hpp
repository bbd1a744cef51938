#pragma once

// What lets a later run go on where this one stopped. docs/files.md has the format.

#include <optional>
#include <string>

#include "datasets/outputs/output.hpp"
#include "pipeline/backends.hpp"
#include "pipeline/job/opened_input.hpp"

namespace centerburst {

/// The first tiles of a grid.
struct DoneTiles {
  Shape cell = {};
  Index count = 0;

  /// Whether a box of an array of those pixels lies within them.
  [[nodiscard]] bool cover(const Shape& pixels, const Box& box) const;
};

struct Checkpoint {
  std::string fingerprint;
  Placement placement;
  /// Of the spectra, the noise and the phase, so many are whole, and `done` is of the next.
  Index tasks = 0;
  DoneTiles done = {};

  [[nodiscard]] std::string to_text() const;
  /// Empty unless the text is one, and whole.
  static std::optional<Checkpoint> from_text(const std::string& text);

  /// It lies after the parts, and goes when the output is published.
  void write(const File& partial) const;
  static std::optional<Checkpoint> read(const std::filesystem::path& partial);
};

/// Equal for two runs if their results are.
std::string fingerprint_of(const OpenedInput& input, BackendKind backend);
/// Such as "the input has changed".
std::string explain_change(const std::string& earlier, const std::string& present);
std::optional<BackendKind> backend_in(const std::string& fingerprint);

}  // namespace centerburst
