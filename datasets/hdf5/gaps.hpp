#pragma once

// The parts of a dataset that hold nothing, where the library would give the fill value, zeros or
// other datasets' bytes without a word. The caller holds the Lock.

#include <span>

#include "datasets/formats/encoding.hpp"
#include "datasets/hdf5/library.hpp"

namespace centerburst::hdf5 {

/// Of a dataset that lies in its own file.
formats::Gaps find_unwritten(hid_t dataset, const std::string& title);

/// The part of a raw file that a dataset takes values from.
struct ExternalPart {
  std::filesystem::path file;
  Index offset;
  Index bytes;
};
formats::Gaps find_external_gaps(hid_t dataset, std::span<const ExternalPart> parts);

/// Finds what no mapping of a virtual dataset fills.
class VirtualGaps {
 public:
  explicit VirtualGaps(hid_t dataset);

  /// Takes off what a source, which has these gaps, gives through one mapping. In a series, each
  /// source fills one `block` of the mapping.
  void cover(hid_t properties, std::size_t mapping, std::optional<Index> block, hid_t source,
             const formats::Gaps& gaps);
  [[nodiscard]] formats::Gaps finish() const;

 private:
  Shape shape_;
  Id unfilled_;
  std::string reason_;
};

}  // namespace centerburst::hdf5
