#pragma once

#include <map>

#include "datasets/outputs/contents.hpp"

namespace centerburst {

/// Where the parts lie in a partial file.
struct Placement {
  /// -1 for one that is absent or compressed.
  ByPart<Index> offsets;
  Index end;
};

/// The bytes around the parts of an output that is laid out. Copying them for the next output is
/// many times as fast as the HDF5 library, which serves one thread at a time.
struct LayoutTemplate {
  /// All else that the bytes depend on is the same for inputs of one kind.
  std::vector<Axis> pixel_axes;
  Placement placement;
  /// By their offsets.
  std::map<Index, std::string> pieces;
};

/// The output of a run, in one of the formats that docs/outputs.md describes. While it is filled it
/// is a partial file with each part at an offset, so that threads and processes can write at once.
class Output {
 public:
  /// Touches no file.
  Output(std::filesystem::path target, OutputContents contents);
  virtual ~Output() = default;

  /// All that `publish` replaces. The first is the one whose partial file is filled.
  [[nodiscard]] virtual std::vector<std::filesystem::path> files() const { return {target_}; }
  /// Empty unless those are an earlier output, which a run may replace without being forced to. The
  /// text is empty if that is truncated, or its format has no place for it.
  [[nodiscard]] virtual std::optional<std::string> earlier_fingerprint() const = 0;
  /// Of such an earlier output: whether what it records of its making shows that it holds spectra.
  [[nodiscard]] virtual bool earlier_has_spectra() const = 0;
  [[nodiscard]] const OutputContents& contents() const { return contents_; }
  [[nodiscard]] std::filesystem::path partial_path() const;

  /// Locks the partial file, and leaves in it what an earlier run did.
  PartialFile& claim();
  /// Empties that, and makes room for the parts. It copies what an output of this kind has left in
  /// `earlier`, or else leaves its own layout there.
  Placement lay_out(std::optional<LayoutTemplate>& earlier);
  /// Before the first write. A process that has not claimed the file opens it here.
  void adopt(const Placement& placement);

  /// Threads may write different pixels at once. The box has all pixel axes.
  virtual void write(Part part, const Box& pixels, const void* values) const;
  void read(Part part, const Box& pixels, void* values) const;
  void sync() const { file().sync(); }
  /// Needs the claim.
  virtual void publish(const Provenance& provenance) = 0;

 protected:
  /// By default the parts follow each other, from the start.
  virtual Placement place_parts() { return place_parts_from(0); }
  [[nodiscard]] Placement place_parts_from(Index start) const;

  [[nodiscard]] const std::filesystem::path& target() const { return target_; }
  [[nodiscard]] const Placement& placement() const { return placement_; }
  [[nodiscard]] const File& file() const { return partial_ ? partial_->file() : *joined_; }

 private:
  void empty();
  Placement lay_out_afresh();
  [[nodiscard]] RawArray array(Part part) const;

  std::filesystem::path target_;
  OutputContents contents_;
  std::unique_ptr<PartialFile> partial_;
  std::unique_ptr<File> joined_;
  Placement placement_{};
};

/// In the format that the name's ending asks for. Refuses contents that it cannot hold.
std::unique_ptr<Output> make_output(const std::filesystem::path& target, OutputContents contents);
/// Nothing unless the name gets HDF5 and does not look it.
std::optional<std::string> warn_of_ending(const std::filesystem::path& target);

std::unique_ptr<Output> make_hdf5_output(const std::filesystem::path& target,
                                         OutputContents contents);
std::unique_ptr<Output> make_envi_output(const std::filesystem::path& target,
                                         OutputContents contents);
std::unique_ptr<Output> make_csv_output(const std::filesystem::path& target,
                                        OutputContents contents);
std::unique_ptr<Output> make_quasar_output(const std::filesystem::path& target,
                                           OutputContents contents);
std::unique_ptr<Output> make_jcamp_output(const std::filesystem::path& target,
                                          OutputContents contents);

bool is_hdf5_output(const std::filesystem::path& path);
/// Whether it is an output, in any format, that holds spectra. For ENVI it may be either file.
bool holds_our_spectra(const std::filesystem::path& path);

/// The `output.path` of which a file would be a part. An ENVI image goes by its header.
std::filesystem::path output_name_of(std::filesystem::path file);

}  // namespace centerburst
