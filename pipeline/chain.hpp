#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernels/program.hpp"
#include "pipeline/sink.hpp"
#include "pipeline/source.hpp"
#include "stages/stage.hpp"

namespace centerburst {

/// A list of stages bound to one cube of interferograms, and the ops that they are lowered to.
struct Chain {
  struct Link {
    /// That of the config's stage. Empty for one that only adds a source's flags.
    std::string_view name;
    std::shared_ptr<const Stage> stage;
  };

  Product product = Product::spectra;
  /// What is made, for messages: empty for the spectra, and else such as "the phase".
  std::string subject;
  /// What it reads; null for the run's input.
  std::shared_ptr<const Source> source;
  /// The number of that among ChainSet::arrays.
  Index array = 0;
  /// Whether its results are a table of the plan.
  bool makes_table = false;

  std::vector<Link> stages;
  Program program;
  Signal output;
  /// The most values that a pixel has between two stages.
  Index longest = 0;

  /// The first op that is a T, or null.
  template <class T>
  [[nodiscard]] const T* find_op() const {
    for (const Op& op : program.ops) {
      if (const T* found = get_op<T>(op)) return found;
    }
    return nullptr;
  }
  [[nodiscard]] bool has_stage(std::string_view name) const;
  /// Whether it reads spectra in place of interferograms.
  [[nodiscard]] bool reads_spectra() const { return output.bins && output.bins->given; }
  /// Whether each pixel looks for its own ZPD.
  [[nodiscard]] bool searches_zpd() const;

  /// As which a sink gets its values.
  [[nodiscard]] Part part() const;

  /// The memory that the reference takes for one pixel.
  [[nodiscard]] Index reference_bytes() const;

  /// In cm^-1: one over the largest OPD that reaches the transform.
  [[nodiscard]] double resolution(Index zpd) const;

  /// The stages' advice for pixels whose ZPD lies at that sample.
  [[nodiscard]] std::vector<std::string> warnings(Index zpd) const;

  /// A box of output pixels with all their sweeps. Its tile may find the ZPDs of others too.
  [[nodiscard]] Box own_zpds(Box pixels) const;
};

}  // namespace centerburst
