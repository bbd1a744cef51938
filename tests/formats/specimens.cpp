#include "tests/formats/specimens.hpp"

#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "centerburst/error.hpp"
#include "datasets/formats/formats.hpp"

namespace centerburst::specimens {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

/// The end of Agilent's bytes also serves as the start of a tile's header.
constexpr std::size_t tile_header_part = 32;

template <class T>
std::string packed(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

std::string ints(std::initializer_list<std::int32_t> values) { return packed(values); }
std::int32_t length_of(const std::string& text) { return static_cast<std::int32_t>(text.size()); }

std::string padded(std::string bytes, std::size_t size, char filler = '\0') {
  bytes.resize(size, filler);
  return bytes;
}

std::string counting(int count, int first = 0) {
  std::string bytes;
  for (int i = 0; i < count; ++i) bytes += packed({static_cast<float>(first + i)});
  return bytes;
}

std::string agilent_setting(const std::string& name, const std::string& value) {
  const std::int32_t length = length_of(value);
  return ints({4, length_of(name), length_of(name)}) + name +
         ints({4, 1, 4, 2, 4, 4, 4, length, 4, length, length}) + value;
}

std::string agilent_property(const std::string& name, const std::string& value) {
  return ints({length_of(name)}) + name + ints({0, 4}) + "1.00" + ints({1, 4, 8}) + value;
}

/// Sector 0 is the table, sector 1 the directory, and the next eight are the stream.
std::string agilent_specimen() {
  const std::string stream =
      agilent_property("Data", packed({62.5}) + ints({4, 1, 4, 3})) +
      agilent_setting("Apodization Type", "Boxcar") + agilent_setting("Phase Correction", "Auto") +
      agilent_setting("PixelAggregationSize", "2") + agilent_setting("MosaicExtentY", "2") +
      agilent_setting("Background Filename", "D:\\data\\cube.dat") +
      agilent_property("FPA Pixel Size", packed({5.5})) +
      agilent_property("Interferogram", packed({1e-3}) + ints({4, -2, 4, 6}));
  const std::string header = padded("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 30) +
                             packed<std::int16_t>({9, 6, 0, 0, 0}) +
                             ints({0, 1, 1, 0, 4096, -2, 0, -2, 0, 0});
  const std::string table = ints({-3, -2, 3, 4, 5, 6, 7, 8, 9, -2});
  const std::string entry = padded(padded("", 66) + "\x02", 116) + ints({2, 4096, 0});
  return padded(header, 512, '\xff') + padded(table, 512, '\xff') + padded(entry, 512) +
         padded(stream, 4096) + padded(padded("", 24) + ints({0x20002}), tile_header_part);
}

/// Two members, with a store table after the header.
std::string opus_series() {
  std::string series = ints({0, 2, 32, 96, 152, 1, 0, 1});
  for (int member = 0; member < 2; ++member) {
    series += counting(24, 24 * member) + padded(ints({1, 0, 0, 24, 1, 1}), 104) +
              padded(packed({1.0}), 40) + packed({0.5 * member});
  }
  return series;
}

/// A series is a map of two pixels, from the second detector.
std::string opus_specimen(bool is_series) {
  const auto parameter = [](const char* key, std::int16_t type, const std::string& value) {
    return padded(key, 4) + packed({type, static_cast<std::int16_t>(value.size() / 2)}) + value;
  };
  const auto real = [&](const char* key, double x) { return parameter(key, 1, packed({x})); };
  const auto text = [&](const char* key, const char* x) { return parameter(key, 3, padded(x, 4)); };
  const std::string end = parameter("END", 0, "");
  const std::vector<std::pair<std::int32_t, std::string>> blocks{
      {is_series ? 0x108807 : 0x807, is_series ? opus_series() : counting(24)},
      {is_series ? 0x108817 : 0x817, parameter("NPT", 0, ints({24})) + real("CSF", 1) +
                                         real("NPX", 2) + real("NPY", 1) + real("DDX", 3) + end},
      {0x20, real("HFL", 8000) + real("LFL", 0) + real("NLA", 1) + real("NLB", 0) + end},
      {0x30, text("AQM", "DD") + real("RES", 2000) + end},
      {0x40, text("APF", "B3") + text("PHZ", "ML") + text("ZFF", "2") + real("PHR", 4000) + end}};
  const auto count = static_cast<std::int32_t>(blocks.size());
  std::string directory = "\x0a\x0a\xfe\xfe" + packed({920622.0}) + ints({24, count, count});
  std::string contents;
  for (const auto& [type, bytes] : blocks) {
    directory += ints({type, length_of(bytes) / 4, 24 + 12 * count + length_of(contents)});
    contents += bytes;
  }
  return directory + contents;
}

/// The header, the bench's settings, a history and both interferograms.
std::string omnic_specimen() {
  const std::string header = ints({0, 8, 1, 17}) + packed({4000.0F, 500.0F}) +
                             ints({0, 0, 12, 0, 0, 32, 12, 0}) + packed({2.0F}) +
                             ints({0, 0, 0, 0, 0}) + packed({15798.0F, 2.0F});
  const std::vector<std::pair<std::int16_t, std::string>> blocks{
      {2, header},
      {106, padded("", 44) + packed({1.0F})},
      {27, "Collect Sample"},
      {103, counting(24)},
      {102, counting(24)}};
  std::string table =
      padded(padded("Spectral Data File\r\n", 30) + "A title", 294) + padded(ints({5}), 10);
  std::string contents;
  for (const auto& [key, bytes] : blocks) {
    table +=
        padded(packed({key}) + ints({304 + 16 * 5 + length_of(contents), length_of(bytes)}), 16);
    contents += bytes;
  }
  return table + contents;
}

std::string npy_specimen() {
  const std::string dictionary = "{'descr': '<f4', 'fortran_order': True, 'shape': (2, 3, 4), }";
  return "\x93NUMPY\x01\x00\x76\x00"s + padded(dictionary, 117, ' ') + "\n" + counting(24);
}

std::string envi_specimen() {
  return "ENVI\ndescription = {two\n lines}\nsamples = 3\nlines = 2\nbands = 4\n"
         "header offset = 0\ndata type = 4\ninterleave = bil\nbyte order = 0\n"
         "data ignore value = -1\ndata gain values = {1, 1, 1, 1}\nwavelength units = nm\n"
         "wavelength = {1, 2,\n 3, 4}\n";
}

void use_cube(const CubeReader& cube) {
  const CubeInfo& info = cube.info();
  std::uintmax_t stored = 0;
  for (const fs::path& file : info.files) stored += fs::file_size(file);
  if (std::cmp_greater(volume(info.shape), stored))
    throw std::logic_error("the cube has more samples than its files have bytes");
  std::vector<std::byte> samples(volume(info.shape) * info.format.bytes());
  ReadScratch scratch;
  cube.read(Box::whole(info.shape), samples.data(), scratch);
  for (Index axis = 0; axis < std::ssize(info.shape); ++axis)
    std::ignore = cube.describe_axis(axis);
  std::ignore = cube.attributes();
  std::ignore = cube.measurement();
}

}  // namespace

std::string specimen(std::string_view parser) {
  if (parser == "csv") return "Model;\"A 1\"\r\n\nTime;CH1\ns;s\n0;1,5\n# cut\n1e-3;+2;\n";
  return parser == "envi"             ? envi_specimen()
         : parser == "npy"            ? npy_specimen()
         : parser == "omnic"          ? omnic_specimen()
         : parser.starts_with("opus") ? opus_specimen(parser == "opus_series")
                                      : agilent_specimen();
}

Bench::Bench(std::string_view parser) : parser_(parser) {
  std::string name = fs::temp_directory_path() / "centerburst-parser-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  folder_ = name;
  if (parser_ == "envi") write("cube.img", counting(24));
}

Bench::~Bench() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void Bench::write(const char* name, std::string_view bytes) const {
  // Some file systems send a file to the disk when it is overwritten.
  fs::remove(folder_ / name);
  std::ofstream(folder_ / name, std::ios::binary) << bytes;
}

std::unique_ptr<CubeReader> Bench::open(std::string_view bytes) const {
  const char* name = parser_ == "agilent"  ? "cube.bsp"
                     : parser_ == "mosaic" ? "cube.dmt"
                                           : "cube.hdr";
  write(name, bytes);
  if (parser_ == "csv") return formats::open_csv(folder_ / name, "channel_1", {});
  if (parser_ == "envi") return formats::open_envi(folder_ / name, {});
  if (parser_ == "npy") return formats::open_npy(folder_ / name, {});
  if (parser_ == "omnic") return formats::open_omnic(folder_ / name, std::nullopt, {});
  if (parser_.starts_with("opus")) return formats::open_opus(folder_ / name, std::nullopt, {});

  const std::string header(bytes.substr(bytes.size() - std::min(bytes.size(), tile_header_part)));
  const std::string tile = padded(header, 1020) + counting(24);
  if (parser_ == "agilent") {
    write("cube.seq", tile);
  } else {
    write("Cube_0000_0000.drd", tile);
    write("Cube_0000_0001.drd", tile);
  }
  return formats::open_agilent(folder_ / name, {});
}

bool Bench::exercise(std::string_view bytes) const {
  std::unique_ptr<CubeReader> cube;
  try {
    cube = open(bytes);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::input) throw;
    return false;
  }
  use_cube(*cube);
  return true;
}

}  // namespace centerburst::specimens
