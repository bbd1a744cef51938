#pragma once

// What lets a later run go on where this one stopped. docs/outputs.md has the format.

#include <optional>
#include <string>

#include "centerburst/version.hpp"
#include "datasets/opened_input.hpp"
#include "datasets/outputs/output.hpp"
#include "pipeline/processor.hpp"

namespace centerburst {

struct Checkpoint {
  std::string fingerprint;
  Placement placement;
  /// Of the spectra, the noise and the phase, so many are whole, and `done` is of the next.
  Index whole_results = 0;
  DoneTiles done = {};
  /// Those of the program that have written to the file, since releases may round differently.
  std::vector<std::string> versions = {version};

  [[nodiscard]] std::string to_text() const;
  /// Empty unless the text is one, and whole.
  static std::optional<Checkpoint> from_text(const std::string& text);

  /// It lies after the parts, and goes when the output is published.
  void write(const File& partial) const;
  static std::optional<Checkpoint> read(const std::filesystem::path& partial);
};

/// Equal for two runs if their results are.
std::string fingerprint_of(const OpenedInput& input, const Processor& processor);
/// Such as "the input has changed".
std::string explain_change(const std::string& earlier, const std::string& present);
std::optional<BackendKind> backend_in(const std::string& fingerprint);

}  // namespace centerburst
