#pragma once

// A series, in which OPUS keeps an image or a time-resolved run: a header, and then for each member
// its numbers and a record about them.

#include <memory>

#include "datasets/formats/encoding.hpp"
#include "datasets/formats/opus_file.hpp"
#include "datasets/formats/raw_cube.hpp"

namespace centerburst::formats::opus {

/// Those of the sweeps that a recording holds.
enum class Directions { forward, backward, both };

class Series {
 public:
  /// Each member has `points` numbers.
  Series(const InputFile& file, const Block& block, const Parameters& parameters, Index points);

  /// Of the first member whose record counts any scans.
  [[nodiscard]] std::optional<Directions> directions() const { return directions_; }

  /// The cube of all members. `member` is the layout of one, without an offset, and `curve` decodes
  /// its numbers once they have their scale.
  [[nodiscard]] std::unique_ptr<CubeReader> open(RawLayout member, const Encoding& curve,
                                                 const CubeKeys& keys) &&;

 private:
  void read_records(const InputFile& file, Index count, Index data_bytes, double common_scale);
  void arrange(const Parameters& parameters, Index planned);

  Index first_offset_;
  /// From one member to the next, in bytes.
  Index pitch_;
  std::vector<double> scales_;
  std::vector<double> end_seconds_;
  std::optional<Directions> directions_;
  /// The axes that count the members.
  Shape shape_;
  std::vector<Axis> axes_;
  std::vector<std::string> doubts_;
};

}  // namespace centerburst::formats::opus
