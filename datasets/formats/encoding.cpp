#include "datasets/formats/encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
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

/// The type of which the stored bits are a number.
SampleType type_of_bits(SampleType stored, Encoding::Bits bits) {
  using enum SampleType;
  if (bits == Encoding::Bits::as_typed) return stored;
  return stored == int8    ? uint8
         : stored == int16 ? uint16
         : stored == int32 ? uint32
         : stored == int64 ? uint64
                           : stored;
}

/// Makes the marks and limits numbers of that type, and drops those that none can meet.
void fit_marks(SampleType stored, Encoding& encoding) {
  const SampleType type = type_of_bits(stored, encoding.bits);
  const auto fit = [&](double& mark) {
    // A header may give as a double what the samples hold rounded, and attributes are signed.
    if (type == SampleType::float32 && std::abs(mark) <= std::numeric_limits<float>::max())
      mark = static_cast<float>(mark);
    if (type != stored && mark < 0 && mark >= saturation_of(stored).low)
      mark += saturation_of(type).high + 1;
  };
  std::ranges::for_each(encoding.missing, fit);
  fit(encoding.least_valid);
  fit(encoding.most_valid);
  std::erase_if(encoding.missing, [](double missing) { return std::isnan(missing); });
}

bool limits_range(SampleType type, const Encoding& encoding) {
  const auto [low, high] = saturation_of(type);
  const bool is_unsigned = std::isinf(low) && std::isfinite(high);
  return encoding.least_valid > (is_unsigned ? 0 : low) || encoding.most_valid < high;
}

class DecodedCube final : public CubeReader {
 public:
  DecodedCube(std::unique_ptr<CubeReader> stored, Encoding encoding)
      : stored_(std::move(stored)),
        encoding_(std::move(encoding)),
        info_(stored_->info()),
        type_(type_of_bits(info_.format.type, encoding_.bits)) {
    const bool fits_float32 = bytes_of(type_) <= 2 || type_ == SampleType::float32;
    // An offset is a pedestal, under which float32 would round the fringes away.
    info_.format.type =
        fits_float32 && !encoding_.changes_values() ? SampleType::float32 : SampleType::float64;
    info_.was_misread =
        encoding_.was_misread || !encoding_.gaps.boxes.empty() || limits_range(type_, encoding_);
    if (encoding_.bits != Encoding::Bits::float16)
      info_.saturation = decoded(info_.saturation.within(saturation_of(type_)));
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
    std::vector<std::string>& notes = measurement.notes;
    if (encoding_.changes_values()) {
      notes.push_back(fmt::format(
          "A stored number x is read as {:g} x{}{}, as the file prescribes.", encoding_.scale,
          encoding_.curvature != 0 ? fmt::format(" {:+g} x^2", encoding_.curvature) : "",
          encoding_.offset != 0 ? fmt::format(" {:+g}", encoding_.offset) : ""));
    }
    if (!encoding_.missing.empty())
      notes.push_back(fmt::format("A stored {} marks a missing sample, and is NaN.", marks()));
    if (limits_range(type_, encoding_))
      notes.push_back(fmt::format("A stored number outside {} is NaN.", valid_range()));
    if (!encoding_.gaps.boxes.empty())
      notes.push_back(fmt::format("Some samples are NaN, since {}.", encoding_.gaps.reason));
    return measurement;
  }

  [[nodiscard]] std::vector<std::string> why_missing() const override {
    std::vector<std::string> reasons;
    if (!encoding_.gaps.boxes.empty()) reasons.push_back(encoding_.gaps.reason);
    if (has_met_mark_) reasons.push_back(fmt::format("they have the fill value {}", marks()));
    if (has_met_invalid_) reasons.push_back(fmt::format("they lie outside {}", valid_range()));
    return reasons;
  }

  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override {
    stored_->read(box, target, scratch);
    visit_type(type_, [&]<class Stored>(Stored) {
      if (info_.format.type == SampleType::float32) return decode<Stored, float>(box, target);
      decode<Stored, double>(box, target);
    });
  }

 private:
  /// Numbers that are decoded at once.
  static constexpr Index block = 512;

  [[nodiscard]] std::string marks() const {
    return fmt::format("{:.10g}", fmt::join(encoding_.missing, " or "));
  }
  [[nodiscard]] std::string valid_range() const {
    return fmt::format("the valid range from {:.10g} to {:.10g}", encoding_.least_valid,
                       encoding_.most_valid);
  }

  [[nodiscard]] Saturation decoded(const Saturation& ends) const {
    if (!encoding_.changes_values()) return ends;
    if (encoding_.scale == 0) return {};
    // Half a step inside, so that rounding cannot take a saturated sample off its level.
    const auto at = [&](double end, double inwards) {
      const double x = end + inwards * std::max(0.5, 1e-12 * std::abs(end));
      return std::isinf(end) ? end * encoding_.scale
                             : encoding_.offset + x * (encoding_.scale + x * encoding_.curvature);
    };
    const auto [low, high] = std::minmax({at(ends.low, 1), at(ends.high, -1)});
    // A curve that turns within the range has no levels.
    const bool turns = encoding_.curvature != 0 &&
                       std::abs(2 * encoding_.curvature * ends.high) > std::abs(encoding_.scale);
    return turns ? Saturation{} : Saturation{low, high};
  }

  template <class Stored, class Sample>
  void decode(const Box& box, std::byte* values) const {
    const Index parts = info_.format.parts();
    // From the end, so that the wider results overwrite only what has been decoded.
    for (Index end = volume(box.extent) * parts; end > 0;) {
      const Index count = std::min(block, end);
      end -= count;
      std::array<Stored, block> stored;
      std::array<Sample, block> samples;
      std::memcpy(stored.data(), values + end * size_of<Stored>, count * size_of<Stored>);
      std::fill(stored.begin() + count, stored.end(), stored[0]);
      convert(stored, samples);
      void_missing(stored, samples);
      std::memcpy(values + end * size_of<Sample>, samples.data(), count * size_of<Sample>);
    }
    for (const Box& gap : encoding_.gaps.boxes) {
      for_each_run(gap, box, [&](const ContiguousRun& run) {
        std::fill_n(reinterpret_cast<Sample*>(values) + run.target * parts, run.length * parts,
                    static_cast<Sample>(no_value));
      });
    }
  }

  template <class Stored, class Sample>
  void convert(const std::array<Stored, block>& stored, std::array<Sample, block>& samples) const {
    if (encoding_.bits == Encoding::Bits::float16) {
      for (Index i = 0; i < block; ++i)
        samples[i] = static_cast<Sample>(from_float16(static_cast<unsigned>(stored[i])));
    } else {
      for (Index i = 0; i < block; ++i) samples[i] = static_cast<Sample>(stored[i]);
    }
    if (!encoding_.changes_values()) return;
    // An imaginary part has no offset.
    const std::array offsets{encoding_.offset, info_.format.is_complex ? 0 : encoding_.offset};
    for (Index i = 0; i < block; ++i) {
      const double x = samples[i];
      samples[i] =
          static_cast<Sample>(offsets[i % 2] + x * (encoding_.scale + x * encoding_.curvature));
    }
  }

  template <class Stored, class Sample>
  void void_missing(const std::array<Stored, block>& stored,
                    std::array<Sample, block>& samples) const {
    const std::vector<double>& marks = encoding_.missing;
    if (marks.empty() && !limits_range(type_, encoding_)) return;
    Stored low = std::numeric_limits<Stored>::max();
    Stored high = std::numeric_limits<Stored>::lowest();
    for (const Stored value : stored)
      low = value < low ? value : low, high = value > high ? value : high;
    const auto is_invalid = [&](Stored x) {
      return static_cast<double>(x) < encoding_.least_valid ||
             static_cast<double>(x) > encoding_.most_valid;
    };
    const auto is_among = [&](double mark) {
      return mark >= static_cast<double>(low) && mark <= static_cast<double>(high);
    };
    if (!is_invalid(low) && !is_invalid(high) && std::ranges::none_of(marks, is_among)) return;
    for (Index i = 0; i < block; ++i) {
      const bool is_marked = std::ranges::count(marks, static_cast<double>(stored[i])) > 0;
      if (!is_marked && !is_invalid(stored[i])) continue;
      samples[i] = static_cast<Sample>(no_value);
      if (std::atomic<bool>& has_met = is_marked ? has_met_mark_ : has_met_invalid_; !has_met)
        has_met = true;
    }
  }

  std::unique_ptr<CubeReader> stored_;
  Encoding encoding_;
  CubeInfo info_;
  SampleType type_;
  mutable std::atomic<bool> has_met_mark_ = false;
  mutable std::atomic<bool> has_met_invalid_ = false;
};

}  // namespace

std::unique_ptr<CubeReader> decode_cube(std::unique_ptr<CubeReader> stored, Encoding encoding) {
  const SampleType type = stored->info().format.type;
  fit_marks(type, encoding);
  if (!encoding.changes_values() && encoding.missing.empty() && !limits_range(type, encoding) &&
      encoding.gaps.boxes.empty() && encoding.bits == Encoding::Bits::as_typed) {
    return stored;
  }
  return std::make_unique<DecodedCube>(std::move(stored), std::move(encoding));
}

}  // namespace centerburst::formats
