#pragma once

#include <atomic>
#include <vector>

#include "datasets/opened_input.hpp"
#include "tools/view/granted_cube.hpp"

namespace centerburst::view {

/// All arrays that the page may use: those of the config that the viewer was started with, and the
/// other datasets in their files. They are opened here, and the page knows them only by number.
class GrantedFiles {
 public:
  struct Array {
    /// As a config names it.
    std::string location;
    std::string dataset;
    std::shared_ptr<GrantedCube> cube;
  };

  /// `start` must outlive this.
  explicit GrantedFiles(const OpenedInput& start);

  /// Makes room for copies of the config's arrays, each on the processor's GPU if it fits there,
  /// and else in up to `host_bytes` for all. Returns how much of that they take.
  Index make_room(const Processor& processor, Index host_bytes);
  /// Fills those copies.
  void fill(Index threads, Index memory_bytes, const Monitor& monitor);
  /// Refuses to go on if the files have changed, unless that config reads only filled copies.
  void require_unchanged_for(const Config& config) const;

  /// The input comes first.
  [[nodiscard]] const std::vector<Array>& arrays() const { return arrays_; }
  /// Of the one that a source names. Refuses any other.
  [[nodiscard]] Index number_of(const Options& source) const;
  /// Opens no file.
  [[nodiscard]] Embedder embedder() const;
  /// What copies of all the config's arrays take.
  [[nodiscard]] Index bytes() const;
  /// Whether all arrays that a config reads have copies, filled or not.
  [[nodiscard]] bool has_room_for(const Config& config) const;

 private:
  void add(const std::string& location, const std::shared_ptr<const CubeReader>& cube);
  void add_other_datasets(const std::string& location);

  const OpenedInput& start_;
  std::vector<Array> arrays_;
  Index used_arrays_;
  std::atomic<bool> has_filled_ = false;
};

/// Runs a check of the files, with words for its failure that suit the viewer.
void require_as_started(FunctionRef<void()> require_unchanged);

}  // namespace centerburst::view
