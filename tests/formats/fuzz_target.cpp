// For libFuzzer, as scripts/fuzz.sh runs it: PARSER names the parser, and the specimen is written
// to the file that SEED names.

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <tuple>

#include "centerburst/error.hpp"
#include "datasets/formats/frame_numbers.hpp"
#include "datasets/formats/text.hpp"
#include "datasets/formats/tiff_description.hpp"
#include "tests/formats/specimens.hpp"

namespace {

namespace formats = centerburst::formats;

/// Of frames we parse only text: a TIFF's description, and the files' names.
constexpr std::string_view frames_parser = "frames";
constexpr std::string_view frames_specimen =
    "ImageJ=1\nimages=6\nchannels=2\nslices=3\nmode=composite\ncf=0|{\"shape\": [6, 2, 3]}|"
    "shape=(6, 2, 3)|<OME><Pixels  SizeT=\"6\" SizeZ=\"1\" SizeC=\"1\">|"
    "a1_08.tif;a1_09.tif;a2_08.tif|0.25.npy;0.50.npy;1.00.npy";

void parse_texts_of_frames(std::string_view bytes) {
  for (const std::string_view text : formats::split(bytes, "|")) {
    std::ignore = formats::parse_stack_description(text, {2, 3});
    const std::vector<std::string_view> names = formats::split(text, ";");
    std::vector<std::string> files(names.begin(), names.end());
    formats::sort_naturally(files);
    try {
      centerburst::Measurement measurement;
      formats::check_numbering(files, "", measurement);
    } catch (const centerburst::Error&) {
      continue;
    }
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const std::string_view parser = std::getenv("PARSER");
  std::ofstream(std::getenv("SEED"), std::ios::binary)
      << (parser == frames_parser ? std::string(frames_specimen)
                                  : centerburst::specimens::specimen(parser));
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(bytes), size);
  if (std::getenv("PARSER") == frames_parser) {
    parse_texts_of_frames(text);
    return 0;
  }
  static const centerburst::specimens::Bench bench(std::getenv("PARSER"));
  std::ignore = bench.exercise(text);
  return 0;
}
