// For libFuzzer, as scripts/fuzz.sh runs it: PARSER names the parser, and the specimen is written
// to the file that SEED names.

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <tuple>

#include "tests/formats/specimens.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  std::ofstream(std::getenv("SEED"), std::ios::binary)
      << centerburst::specimens::specimen(std::getenv("PARSER"));
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const centerburst::specimens::Bench bench(std::getenv("PARSER"));
  std::ignore = bench.exercise({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
