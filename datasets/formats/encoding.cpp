#include "datasets/formats/encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace centerburst::formats {
namespace {

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

double from_float16(unsigned bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const unsigned fraction = bits & 1023;
  const double magnitude = exponent == 0   ? std::ldexp(fraction, -24)
                           : exponent < 31 ? std::ldexp(fraction + 1024, exponent - 25)
                           : fraction == 0 ? std::numeric_limits<double>::infinity()
                                           : no_value;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

class DecodedCube final : public CubeReader {
 public:
  DecodedCube(std::unique_ptr<CubeReader> stored, Encoding encoding)
      : stored_(std::move(stored)), encoding_(std::move(encoding)), info_(stored_->info()) {
    const SampleType type = info_.format.type;
    const bool fits_float32 = bytes_of(type) <= 2 || type == SampleType::float32;
    // An offset is a pedestal, under which float32 would round the fringes away.
    info_.format.type =
        fits_float32 && !encoding_.changes_values() ? SampleType::float32 : SampleType::float64;
    if (type != SampleType::float32) return;
    // A header may give as a double what the samples hold rounded.
    for (double& missing : encoding_.missing) missing = static_cast<float>(missing);
  }

  [[nodiscard]] const CubeInfo& info() const override { return info_; }
  [[nodiscard]] Axis describe_axis(Index axis) const override {
    return stored_->describe_axis(axis);
  }
  [[nodiscard]] std::vector<Attribute> attributes() const override { return stored_->attributes(); }
  [[nodiscard]] Index scratch_bytes() const override { return stored_->scratch_bytes(); }
  [[nodiscard]] const MappedFile* mapping() const override { return stored_->mapping(); }

  [[nodiscard]] Measurement measurement() const override {
    Measurement measurement = stored_->measurement();
    if (encoding_.changes_values()) {
      measurement.notes.push_back(fmt::format(
          "A stored number x is read as {:g} x{}{}, as the file prescribes.", encoding_.scale,
          encoding_.curvature != 0 ? fmt::format(" {:+g} x^2", encoding_.curvature) : "",
          encoding_.offset != 0 ? fmt::format(" {:+g}", encoding_.offset) : ""));
    } else if (const double level = saturation_level(stored_->info().format.type);
               std::isfinite(level) && encoding_.bits == Encoding::Bits::as_typed) {
      measurement.saturation_level = level;
    }
    if (!encoding_.missing.empty()) {
      measurement.notes.push_back(fmt::format("A stored {:g} marks a missing sample, and is NaN.",
                                              fmt::join(encoding_.missing, " or ")));
    }
    return measurement;
  }

  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override {
    stored_->read(box, target, scratch);
    const Index count = volume(box.extent) * info_.format.parts();
    visit_type(stored_->info().format.type, [&]<class Stored>(Stored) {
      if (info_.format.type == SampleType::float32) return widen<Stored, float>(target, count);
      widen<Stored, double>(target, count);
    });
  }

 private:
  template <class Stored>
  [[nodiscard]] double number(Stored stored) const {
    if constexpr (std::is_integral_v<Stored>) {
      const auto bits = static_cast<std::make_unsigned_t<Stored>>(stored);
      if (encoding_.bits == Encoding::Bits::unsigned_integer) return static_cast<double>(bits);
      if (encoding_.bits == Encoding::Bits::float16)
        return from_float16(static_cast<unsigned>(bits));
    }
    return static_cast<double>(stored);
  }

  /// From the end, so that the wider results overwrite only what has been decoded.
  template <class Stored, class Sample>
  void widen(std::byte* values, Index count) const {
    for (Index i = count - 1; i >= 0; --i) {
      Stored stored{};
      std::memcpy(&stored, values + i * size_of<Stored>, sizeof stored);
      const double x = number(stored);
      const bool is_imaginary = info_.format.is_complex && i % 2 == 1;
      const bool is_missing =
          std::ranges::count(encoding_.missing, static_cast<double>(stored)) > 0;
      const double value =
          (is_imaginary ? 0 : encoding_.offset) + x * (encoding_.scale + x * encoding_.curvature);
      const auto sample = static_cast<Sample>(is_missing ? no_value : value);
      std::memcpy(values + i * size_of<Sample>, &sample, sizeof sample);
    }
  }

  std::unique_ptr<CubeReader> stored_;
  Encoding encoding_;
  CubeInfo info_;
};

}  // namespace

std::unique_ptr<CubeReader> decode_cube(std::unique_ptr<CubeReader> stored, Encoding encoding) {
  std::erase_if(encoding.missing, [](double missing) { return std::isnan(missing); });
  if (!encoding.changes_values() && encoding.missing.empty() &&
      encoding.bits == Encoding::Bits::as_typed) {
    return stored;
  }
  return std::make_unique<DecodedCube>(std::move(stored), std::move(encoding));
}

}  // namespace centerburst::formats
