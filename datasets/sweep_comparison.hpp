#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "datasets/sweep_stack.hpp"

namespace centerburst {

/// Holds the files of one measurement to the first, and gathers what they say together.
class SweepComparison {
 public:
  /// `files` must outlive this.
  explicit SweepComparison(const SweepFiles& files);

  /// Refuses a file that cannot be averaged with the first.
  void add(const CubeReader& cube, const std::string& file);

  /// One that holds the samples of all.
  [[nodiscard]] SampleFormat format() const { return format_; }
  /// The narrowest, since each file may be scaled by its own factor.
  [[nodiscard]] Saturation saturation() const { return saturation_; }
  /// Those that all files have. Of numbers that differ it gives the mean, and it leaves out
  /// anything else that does.
  [[nodiscard]] std::vector<Attribute> attributes() const;
  /// Each once, with the first file that gives cause.
  [[nodiscard]] std::vector<std::string> doubts() const;

 private:
  struct Witnesses {
    std::string first_file;
    Index count = 0;
  };
  struct SharedAttribute {
    Attribute first;
    /// Of the files' numbers less the first's, which keeps the digits of a time.
    double deviations = 0;
    double least_deviation = 0;
    double most_deviation = 0;
  };
  struct RecordedStep {
    double cm;
    Index folding_order;
    std::string file;
  };

  void require_same_array(const CubeInfo& info, const std::string& file) const;
  void require_same_step(const CubeReader& cube, const Measurement& measurement,
                         const std::string& file);
  void compare_positions(const CubeReader& cube, const std::string& file);
  [[nodiscard]] const std::string& first_file() const { return all_.names.front(); }
  [[nodiscard]] std::string label(const std::string& file) const;
  void merge_attributes(const std::vector<Attribute>& own);
  void note_doubt(const std::string& doubt, const std::string& file);

  const SweepFiles& all_;
  const CubeInfo& first_;
  Measurement measurement_;
  /// The first two positions along each axis of the map.
  std::map<Index, std::vector<double>> positions_;
  SampleFormat format_;
  Saturation saturation_;
  std::optional<RecordedStep> step_;
  std::vector<SharedAttribute> attributes_;
  std::map<std::string, Witnesses> doubts_;
  Index files_ = 0;
};

}  // namespace centerburst
