#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/index.hpp"

namespace centerburst {

/// What the vendor's software did to the interferograms, in the terms of our stages. What the file
/// does not say is empty.
struct Processing {
  struct Choice {
    /// In the vendor's words. Empty where that is not recorded, and was found by fitting.
    std::string recorded = {};
    /// Empty if we have no such thing.
    std::string ours = {};
  };
  struct Band {
    double min;
    double max;
  };
  struct Background {
    /// Empty for the same file.
    std::filesystem::path path;
    std::string dataset;
    /// As the stage `ratio` names it.
    std::string result = "absorbance";
  };
  /// The options of the stage `phase_correction`.
  struct Phase {
    Choice method = {};
    Choice window = {};
    std::optional<Index> half_width = {};
    double edge_taper = 0;
    std::optional<Index> length = {};
    std::string ramp = {};
    std::optional<Index> ramp_half_width = {};
  };

  Index backward_offset = 0;
  Choice window;
  std::optional<Index> half_width;
  double edge_taper = 0;
  Phase phase;
  std::optional<Index> transform_length;
  std::optional<Band> kept_band;
  std::optional<Background> background;
};

/// What a file says of how its cube was measured.
struct Measurement {
  std::string format;
  /// Sentences on how the cube is read, where that could surprise.
  std::vector<std::string> notes;
  /// The same for what could make the spectra wrong. A run warns of these.
  std::vector<std::string> doubts;
  /// Set if this cube was opened by default only because the file lacks the usual one, of this
  /// name.
  std::string stands_in_for;
  std::optional<Index> opd_axis;
  std::optional<Index> sweep_axis;
  /// Whether the sweeps are known to run forward and backward in turn.
  bool sweeps_alternate = false;
  /// Set if the cube is a stack of camera frames, which follow each other along this axis.
  std::optional<Index> frame_axis;
  std::optional<double> opd_step_cm;
  Index folding_order = 0;
  std::optional<Index> zpd;
  /// Counted from 1, where the format knows of several.
  std::optional<Index> detector;
  std::optional<Processing> processing;

  /// All that a look at the file should tell.
  [[nodiscard]] std::vector<std::string> remarks() const {
    std::vector<std::string> all = notes;
    all.insert(all.end(), doubts.begin(), doubts.end());
    if (!stands_in_for.empty()) all.push_back("The file has no " + stands_in_for + ".");
    return all;
  }
};

}  // namespace centerburst
