// Tells the formats apart, by their contents where they have a signature.

#include <algorithm>
#include <cctype>

#include "datasets/formats/channel.hpp"
#include "datasets/formats/formats.hpp"
#include "datasets/formats/input_file.hpp"
#include "datasets/formats/mean_frame.hpp"
#include "datasets/formats/text.hpp"
#include "datasets/formats/unread_formats.hpp"
#include "datasets/frame_files.hpp"
#include "datasets/hdf5/reader.hpp"

namespace centerburst {
namespace {

namespace fs = std::filesystem;

enum class FileFormat { agilent, csv, envi, frames, hdf5, npy, omnic, opus, tiff };

struct IdentifiedFile {
  fs::path path;
  FileFormat format;
};

FileFormat format_of_file(const formats::InputFile& file, const CubeKeys& keys) {
  const std::string head = file.head(512);
  if (head.empty()) file.reject("is empty. Copy it again, or check {}.", keys.path);
  if (head.starts_with(formats::npy_signature)) return FileFormat::npy;
  if (head.starts_with(formats::opus_signature)) return FileFormat::opus;
  const std::string extension = formats::lower_case(file.path().extension().string());
  if (head.starts_with(formats::omnic_signature) && extension != ".spg") return FileFormat::omnic;
  if (formats::is_tiff(head)) return FileFormat::tiff;
  if (formats::is_envi_header(head)) return FileFormat::envi;
  if (hdf5::is_hdf5(file.path())) return FileFormat::hdf5;

  // Before ENVI, since Agilent's software leaves an ENVI header of its spectra beside these.
  if (extension == ".seq" || extension == ".bsp" || extension == ".dmt") return FileFormat::agilent;
  if (extension == ".drd" || extension == ".dmd" || extension == ".dms")
    file.reject("is a part of an Agilent mosaic. Set {} to the .dmt beside it.", keys.path);
  formats::reject_unread_signature(file, head);

  const bool is_table = extension == ".csv" || extension == ".tsv" || extension == ".txt";
  // Text is no ENVI cube, whatever header has its name.
  const auto is_text = [](unsigned char byte) { return byte >= ' ' || std::isspace(byte) != 0; };
  if (is_table && std::ranges::all_of(head, is_text)) return FileFormat::csv;
  if (extension != ".hdr" && formats::find_envi_header(file.path())) return FileFormat::envi;
  if (is_table) return FileFormat::csv;
  formats::reject_unread_extension(file);
  file.reject(
      "is not an HDF5 file, nor an Agilent, OPUS, OMNIC, ENVI, TIFF, NumPy or CSV file, and no "
      "ENVI header describes it. Check {}.",
      keys.path);
}

IdentifiedFile identify(fs::path path, const CubeKeys& keys) {
  if (names_frames(path)) return {path, FileFormat::frames};
  std::error_code unreachable;
  if (!fs::exists(path, unreachable)) {
    path = formats::Siblings(path).find(path.filename()).value_or(path);
  } else if (!fs::is_regular_file(path)) {
    fail(ErrorKind::input, "{} is a pipe or a device. Set {} to a file.", path.string(), keys.path);
  }
  return {path, format_of_file(formats::InputFile(path), keys)};
}

std::unique_ptr<CubeReader> open_frames(const fs::path& named, const CubeKeys& keys) {
  std::vector<std::string> files = list_frame_files(named, keys.path);
  if (!files.empty()) return formats::open_frame_series(std::move(files), named, keys);
  if (std::error_code absent; fs::is_directory(named, absent)) {
    fail(ErrorKind::input, "{} is a folder without TIFF or .npy frames. Set {} to a file.",
         named.string(), keys.path);
  }
  fail(ErrorKind::input, "no file matches {}. Check {}.", named.string(), keys.path);
}

std::unique_ptr<CubeReader> open_only_cube(const IdentifiedFile& file, const CubeKeys& keys) {
  if (file.format == FileFormat::frames) return open_frames(file.path, keys);
  if (file.format == FileFormat::tiff) return formats::open_tiff(file.path, keys);
  return file.format == FileFormat::agilent ? formats::open_agilent(file.path, keys)
         : file.format == FileFormat::envi  ? formats::open_envi(file.path, keys)
                                            : formats::open_npy(file.path, keys);
}

}  // namespace

std::unique_ptr<CubeReader> open_cube(const fs::path& path,
                                      const std::optional<std::string>& dataset,
                                      const CubeKeys& keys) {
  const IdentifiedFile file = identify(path, keys);
  if (file.format == FileFormat::hdf5) return hdf5::open_dataset(file.path, dataset, keys);
  if (file.format == FileFormat::omnic) return formats::open_omnic(file.path, dataset, keys);
  if (file.format == FileFormat::opus) return formats::open_opus(file.path, dataset, keys);
  if (file.format == FileFormat::csv) return formats::open_csv(file.path, dataset, keys);
  auto cube = open_only_cube(file, keys);
  const fs::path wanted = fs::path("/") / dataset.value_or(cube->info().dataset);
  if (wanted == cube->info().dataset) return cube;
  if (file.format == FileFormat::npy) {
    if (auto channel = formats::find_channel(*cube, wanted)) return channel;
  }
  const bool has_mean = cube->info().shape.size() > 1 &&
                        (cube->measurement().frame_axis || file.format == FileFormat::npy);
  if (has_mean && wanted == formats::mean_dataset) return formats::mean_of_frames(std::move(cube));
  fail(ErrorKind::input, "{} has no dataset {}: it holds one cube, {}. Remove {}{}.", path.string(),
       dataset.value_or(""), cube->info().dataset, keys.dataset,
       has_mean ? ", or set it to mean for the mean along axis 0" : "");
}

std::vector<std::string> list_datasets(const fs::path& path, const CubeKeys& keys) {
  const IdentifiedFile file = identify(path, keys);
  if (file.format == FileFormat::hdf5) return hdf5::list_candidates(file.path);
  if (file.format == FileFormat::omnic) return formats::list_omnic_datasets(file.path);
  if (file.format == FileFormat::opus) return formats::list_opus_datasets(file.path);
  if (file.format == FileFormat::csv) return formats::list_csv_columns(file.path);
  return {open_only_cube(file, keys)->info().dataset};
}

}  // namespace centerburst
