#pragma once

#include <filesystem>
#include <map>

#include "kernels/motion.hpp"
#include "tools/results/result_arrays.hpp"
#include "tools/results/result_facts.hpp"

namespace centerburst {

/// An output of ours in HDF5 or ENVI, for reading.
class StoredOutput {
 public:
  /// Whether the file is one.
  static bool is_at(const std::filesystem::path& path);

  explicit StoredOutput(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const ResultFacts& facts() const { return facts_; }
  /// All that it is read from.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const {
    return spectra_->info().files;
  }
  /// Throws if the file has changed since it was opened.
  void require_unchanged() const { state_.require_unchanged(); }

  /// With the spectra, the noise or the uncertainty as their values.
  [[nodiscard]] ResultArrays::Arrays arrays(Part part) const {
    return {parts_[part], parts_[Part::flags], parts_[Part::zpd]};
  }

  /// What it says of its making under that name, such as `config` or `checks`, or nothing.
  [[nodiscard]] std::string record(const char* name) const;
  /// Null unless the scene was followed along an uneven path.
  [[nodiscard]] std::shared_ptr<const Motion> motion() const;
  /// Whether that was a push-broom's.
  [[nodiscard]] bool is_scan() const;

 private:
  void read_hdf5_parts();
  void read_value_axis();
  void read_quantity();
  [[nodiscard]] std::string attribute(std::string_view name) const;

  std::filesystem::path path_;
  bool is_hdf5_;
  std::shared_ptr<const CubeReader> spectra_;
  FileState state_;
  std::vector<Attribute> attributes_;
  ResultFacts facts_{};
  ByPart<std::shared_ptr<const Source>> parts_;
};

}  // namespace centerburst
