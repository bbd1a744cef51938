#include <gtest/gtest.h>
#include <unistd.h>

#include <map>

#include "datasets/array_file.hpp"
#include "tests/formats/specimens.hpp"

namespace centerburst {
namespace {

using AttributeValues = std::map<std::string, decltype(Attribute::value)>;

AttributeValues attribute_values(const CubeReader& cube) {
  AttributeValues values;
  for (const auto& [name, value] : cube.attributes()) values.emplace(name, value);
  return values;
}

TEST(Attributes, OfHdf5AreTheDatasetsAndTheRootsWithoutTheStructuralOnes) {
  const std::filesystem::path path =
      testing::TempDir() + "centerburst-attributes-" + std::to_string(getpid()) + ".h5";
  const std::vector<Attribute> of_cube{
      {"gain", 2.5}, {"frames", Index{7}}, {"scale_factor", 1.0}, {"_FillValue", Index{9}}};
  ArrayFile(path, {{{"/x", 3}}, {{"/cube", SampleType::uint16, {0}, false, of_cube}}, {}})
      .publish({{"gain", 1.0},
                {"corner", std::vector{0.5, 1.5}},
                {"cooler", "78\xb0K"},
                {"crew", std::vector<std::string>{"a", "b"}},
                {"huge", std::string(100'000, 'x')}});
  const AttributeValues expected{{"gain", 2.5},
                                 {"frames", Index{7}},
                                 {"corner", std::vector{0.5, 1.5}},
                                 {"cooler", "78°K"},
                                 {"crew", std::vector<std::string>{"a", "b"}}};
  EXPECT_EQ(attribute_values(*open_cube(path, std::nullopt)), expected);
  std::filesystem::remove(path);
}

TEST(Attributes, OfOtherFormatsAreTheirDescriptiveFields) {
  const auto values_of = [](std::string_view parser) {
    return attribute_values(*specimens::Bench(parser).open(specimens::specimen(parser)));
  };
  EXPECT_EQ(values_of("envi"), (AttributeValues{{"description", "two\n lines"}}));
  EXPECT_EQ(std::get<std::string>(values_of("agilent").at("Apodization Type")), "Boxcar");
  EXPECT_EQ(std::get<double>(values_of("opus").at("RES")), 2000);
  EXPECT_FALSE(values_of("opus").contains("CSF"));
}

}  // namespace
}  // namespace centerburst
