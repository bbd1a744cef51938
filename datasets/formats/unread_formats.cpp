#include "datasets/formats/unread_formats.hpp"

#include <algorithm>
#include <array>

#include "datasets/formats/text.hpp"

namespace centerburst::formats {
namespace {

struct UnreadFormat {
  /// Several of either have | between them.
  std::string_view signatures;
  std::string_view extensions;
  /// Goes on from "is".
  std::string_view advice;
};

constexpr UnreadFormat omnic_group{
    "", ".spg",
    "a Thermo OMNIC group (.spg), which restore does not read. Open it in OMNIC and save each "
    "member as a .spa file; a pattern such as *.spa then takes them all"};

constexpr UnreadFormat jcamp_dx{
    "", ".jdx|.dx|.jcm|.jcamp",
    "a JCAMP-DX file, which restore does not read. If it holds an interferogram, read "
    "it with Python's jcamp and save the y values with numpy.save"};

constexpr std::array unread_formats{
    UnreadFormat{"MATLAB 5.0", "",
                 "a MATLAB file older than 7.3. Save it with save(name, '-v7.3')"},
    UnreadFormat{"CDF\x01|CDF\x02|CDF\x05", "",
                 "a classic netCDF file. Convert it with nccopy -k nc4"},
    UnreadFormat{"PK\x03\x04", "",
                 "a ZIP archive, as a .npz is. Unzip it, and name a file from it"},
    omnic_group,
    UnreadFormat{"Spectral Exte File", ".srs",
                 "a Thermo OMNIC series (.srs) or map (.map), which restore does not read. Split "
                 "it into .spa files in OMNIC, or read a series with Python's "
                 "spectrochempy.read_srs and save its interferograms with numpy.save"},
    UnreadFormat{"", ".spc",
                 "an SPC file, which restore does not read. If it holds interferograms, export "
                 "them as CSV from the software that wrote it, or read it with Python's "
                 "spectrochempy.read_spc and save them with numpy.save"},
    UnreadFormat{"# www.neaspec.com|Row\tColumn\tRun\tChannel|Gwyddion Simple Field", ".nea|.gsf",
                 "a neaspec (nano-FTIR) or Gwyddion export, which restore does not read. Read it "
                 "with Python's pySNOM, and save one harmonic's interferograms with numpy.save as "
                 "complex numbers, amplitude * exp(i phase), with the mirror's steps on the last "
                 "axis"},
    UnreadFormat{"PEPE2D|PEPEDataSet", "",
                 "a PerkinElmer file, which restore does not read. If it holds an interferogram, "
                 "export that as CSV from Spectrum"},
    jcamp_dx};

}  // namespace

void reject_unread_signature(const InputFile& file, std::string_view head) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (head.starts_with(byte_order_mark)) head.remove_prefix(byte_order_mark.size());
  // Its first record alone could be the comment of a CSV file.
  if (head.starts_with("##TITLE") && head.find("##JCAMP") != std::string_view::npos)
    file.reject("is {}.", jcamp_dx.advice);
  for (const UnreadFormat& format : unread_formats) {
    for (const std::string_view signature : split(format.signatures, "|")) {
      if (head.starts_with(signature)) file.reject("is {}.", format.advice);
    }
  }
}

void reject_unread_extension(const InputFile& file) {
  const std::string extension = lower_case(file.path().extension().string());
  for (const UnreadFormat& format : unread_formats) {
    if (std::ranges::count(split(format.extensions, "|"), extension) > 0)
      file.reject("is {}.", format.advice);
  }
}

void reject_omnic_group(const InputFile& file) { file.reject("is {}.", omnic_group.advice); }

}  // namespace centerburst::formats
