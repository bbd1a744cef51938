#pragma once

// The container of Bruker's OPUS: a directory of blocks, which hold either numbers or parameters
// with three-letter keys.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "datasets/cube.hpp"
#include "datasets/formats/input_file.hpp"

namespace centerburst::formats::opus {

// A block's type is the sum of such fields.
inline constexpr std::uint32_t of_sample = 0x4;
inline constexpr std::uint32_t of_background = 0x8;
inline constexpr std::uint32_t of_second_detector = 0x8000;
inline constexpr std::uint32_t of_series = 0x100000;

struct Block {
  std::uint32_t type;
  Index bytes;
  Index offset;
};

/// Whose interferograms a block holds, and how.
struct Recording {
  /// `of_sample` or `of_background`.
  std::uint32_t owner;
  /// 0 or `of_second_detector`.
  std::uint32_t detector;
  /// 0 or `of_series`.
  std::uint32_t series;
};

class Parameters {
 public:
  /// Earlier keys stay.
  void add(const InputFile& file, const Block& block);
  void remove(const std::string& key) { values_.erase(key); }

  [[nodiscard]] std::string text(const std::string& key) const;
  /// Some numbers, such as ZFF, are stored as text.
  [[nodiscard]] std::optional<double> number(const std::string& key) const;
  /// Without those that only describe the stored numbers.
  [[nodiscard]] std::vector<Attribute> attributes() const;

 private:
  template <class T>
  [[nodiscard]] const T* find(const std::string& key) const;

  std::map<std::string, Attribute> values_;
};

class Directory {
 public:
  explicit Directory(const std::filesystem::path& path);

  [[nodiscard]] const InputFile& file() const { return file_; }
  /// Null if the file has no such interferograms.
  [[nodiscard]] const Block* find(const Recording& recording) const;
  [[nodiscard]] Parameters parameters(const Recording& recording) const;

 private:
  /// The last block of that type, which is its latest version.
  [[nodiscard]] const Block* find(std::uint32_t type) const;

  InputFile file_;
  std::vector<Block> blocks_;
};

}  // namespace centerburst::formats::opus
