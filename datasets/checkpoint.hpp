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
  /// Of the plan's results, so many are whole, and `done` is of the next.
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

/// The config without the files' names, so that a folder may be moved, and without `run`.
std::string settings_of(Config config);

/// Equal for two runs if their results are.
class Fingerprint {
 public:
  Fingerprint(const OpenedInput& input, const Processor& processor);

  [[nodiscard]] const std::string& text() const { return texts_.front(); }
  /// Such as "the config has changed". Empty if the other run would give the same.
  [[nodiscard]] std::string change_from(const std::string& earlier) const;

 private:
  /// Today's, and then those that release 0.1.0 could have written for this run.
  std::vector<std::string> texts_;
  /// Why that release's work on this run is not to be taken up, if it is not.
  std::string fault_of_0_1_;
};
std::optional<BackendKind> backend_in(const std::string& fingerprint);
bool is_of_release_0_1(const std::string& fingerprint);

}  // namespace centerburst
