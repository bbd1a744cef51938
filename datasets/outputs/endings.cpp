// Which format the ending of a name asks for.

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "datasets/formats/text.hpp"
#include "datasets/outputs/output.hpp"

namespace centerburst {
namespace {

struct OutputEnding {
  std::string_view ending;
  decltype(&make_output) make;
};

/// Quasar needs a name that ends in .mat. That alone gives HDF5, as it always has.
constexpr std::array endings_beside_hdf5{
    OutputEnding{".hdr", make_envi_output},          OutputEnding{".csv", make_csv_output},
    OutputEnding{".quasar.mat", make_quasar_output}, OutputEnding{".jdx", make_jcamp_output},
    OutputEnding{".dx", make_jcamp_output},          OutputEnding{".jcm", make_jcamp_output},
    OutputEnding{".jcamp", make_jcamp_output}};

/// HDF5's own, those of netCDF and NeXus, and none.
constexpr std::array hdf5_endings{".h5",  ".hdf5", ".hdf", ".hd5", ".he5",   ".nc",
                                  ".nc4", ".nxs",  ".nx",  ".nx5", ".nexus", ""};

/// Null for HDF5.
const OutputEnding* find_output_ending(const std::filesystem::path& target) {
  if (!target.has_extension()) return nullptr;
  const std::string name = formats::lower_case(target.filename().string());
  const auto* found = std::ranges::find_if(
      endings_beside_hdf5, [&](const OutputEnding& known) { return name.ends_with(known.ending); });
  return found != endings_beside_hdf5.end() ? found : nullptr;
}

}  // namespace

std::unique_ptr<Output> make_output(const std::filesystem::path& target, OutputContents contents) {
  const OutputEnding* ending = find_output_ending(target);
  if (ending == nullptr) return make_hdf5_output(target, std::move(contents));
  const char* option = contents.has_noise               ? "write_noise"
                       : contents.has_uncertainty       ? "write_uncertainty"
                       : contents.phase_values          ? "write_phase"
                       : contents.chunks[Part::spectra] ? "output.compression"
                                                        : nullptr;
  if (option != nullptr)
    fail(ErrorKind::config, "{} needs an HDF5 output, and not {}. End output.path in .h5.", option,
         target.string());
  contents.has_slips = false;
  return ending->make(target, std::move(contents));
}

std::optional<std::string> warn_of_ending(const std::filesystem::path& target) {
  const std::string ending = target.extension().string();
  if (find_output_ending(target) != nullptr ||
      std::ranges::count(hdf5_endings, formats::lower_case(ending)) > 0)
    return std::nullopt;
  return fmt::format(
      "the output is HDF5, although its name ends in {}. End output.path in .h5, or for another "
      "format in .hdr (ENVI), .csv, .jdx (JCAMP-DX) or .quasar.mat (a MAT-file for Quasar).",
      formats::printable(ending));
}

}  // namespace centerburst
