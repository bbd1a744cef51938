#pragma once

// A small file of each format, and a way to put any bytes in its place.

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "datasets/cube.hpp"

namespace centerburst::specimens {

inline constexpr std::array<std::string_view, 7> parsers{"agilent", "mosaic", "envi",       "npy",
                                                         "omnic",   "opus",   "opus_series"};

/// The bytes that the parser reads. The samples are float32 that count up from 0 as they are
/// stored.
std::string specimen(std::string_view parser);

/// A temporary folder with the files that a parser needs beside those bytes.
class Bench {
 public:
  explicit Bench(std::string_view parser);
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench();

  [[nodiscard]] std::unique_ptr<CubeReader> open(std::string_view bytes) const;
  /// Asks everything of the cube. False if the bytes are refused as bad input. Any other failure
  /// throws, as does a cube that is larger than its files.
  [[nodiscard]] bool exercise(std::string_view bytes) const;

 private:
  void write(const char* name, std::string_view bytes) const;

  std::string parser_;
  std::filesystem::path folder_;
};

}  // namespace centerburst::specimens
