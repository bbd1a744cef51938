#pragma once

// The formats other than HDF5. Each is in the file of its name.

#include <string_view>

#include "datasets/cube.hpp"

namespace centerburst::formats {

/// From a .seq or the .bsp beside it, or from a mosaic's .dmt.
std::unique_ptr<CubeReader> open_agilent(const std::filesystem::path& path, const CubeKeys& keys);

std::vector<std::string> list_csv_columns(const std::filesystem::path& path);
std::unique_ptr<CubeReader> open_csv(const std::filesystem::path& path,
                                     const std::optional<std::string>& dataset,
                                     const CubeKeys& keys);

/// How the headers of our own outputs start.
inline constexpr std::string_view own_envi_signature = "ENVI\nprogram = centerburst\n";
/// `head` is the start of a file.
bool is_envi_header(std::string_view head);
std::optional<std::filesystem::path> find_envi_header(const std::filesystem::path& data);
/// From the header or the data file.
std::unique_ptr<CubeReader> open_envi(const std::filesystem::path& path, const CubeKeys& keys);

/// `files` are in natural order, and `named` is the folder or the pattern that stands for them.
std::unique_ptr<CubeReader> open_frame_series(std::vector<std::string> files,
                                              const std::filesystem::path& named,
                                              const CubeKeys& keys);

inline constexpr std::string_view npy_signature = "\x93NUMPY";
std::unique_ptr<CubeReader> open_npy(const std::filesystem::path& path, const CubeKeys& keys);

inline constexpr std::string_view omnic_signature = "Spectral Data File";
std::vector<std::string> list_omnic_datasets(const std::filesystem::path& path);
std::unique_ptr<CubeReader> open_omnic(const std::filesystem::path& path,
                                       const std::optional<std::string>& dataset,
                                       const CubeKeys& keys);

inline constexpr std::string_view opus_signature = "\x0a\x0a\xfe\xfe";
std::vector<std::string> list_opus_datasets(const std::filesystem::path& path);
std::unique_ptr<CubeReader> open_opus(const std::filesystem::path& path,
                                      const std::optional<std::string>& dataset,
                                      const CubeKeys& keys);

bool is_tiff(std::string_view head);
std::unique_ptr<CubeReader> open_tiff(const std::filesystem::path& path, const CubeKeys& keys);

}  // namespace centerburst::formats
