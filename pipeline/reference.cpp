#include "pipeline/reference.hpp"

#include <fmt/core.h>

#include <limits>
#include <numbers>
#include <utility>

#include "core/stopwatch.hpp"
#include "stages/reference_arrays.hpp"
#include "stages/reference_pixel.hpp"

namespace centerburst {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Every `stride`-th sample from `first`.
Values widen(const void* samples, SampleFormat format, Index first, Index stride, Index count) {
  auto values = fresh_array<Values>(count, format.parts());
  visit_type(format.type, [&]<class T>(T) {
    for (Index part = 0; part < values.cols(); ++part) {
      for (Index i = 0; i < count; ++i)
        values(i, part) = static_cast<double>(
            static_cast<const T*>(samples)[(first + i * stride) * values.cols() + part]);
    }
  });
  return values;
}

/// With the flag for a NaN that the pixel's samples do not explain.
std::uint32_t final_flags(const ReferencePixel& pixel, bool has_nan) {
  return pixel.flags | (has_nan && !pixel.is_lost() ? flag::undefined : 0);
}

/// A pixel's output as one column for each bin, with a second row if the bins are complex.
Eigen::Map<Eigen::ArrayXXf> output_of(const Chain& chain, const Tile& tile, Index pixel) {
  return {tile.spectra + pixel * chain.program.output_floats, chain.output.is_complex ? 2 : 1,
          chain.output.length};
}

}  // namespace

/// Evaluates the pixels of tiles.
class Reference final : public ReferenceContext {
 public:
  /// A comparison takes the tile's ZPDs where they tie with its own, and a backend writes them.
  enum class Role { backend, comparison };

  Reference(const Chain& chain, Role role) : chain_(chain), program_(chain.program), role_(role) {
    if (role == Role::backend) passes = program_.passes;
  }

  ReferencePixel evaluate(const Tile& tile, Index pixel) {
    tile_ = &tile;
    inputs_ = program_.region(0, tile.box);
    zpds_ = program_.region(program_.zpd_level, tile.box);
    zpd_mismatch.clear();
    ReferencePixel result = after(std::ssize(chain_.stages), tile.box.point_at(pixel), {});
    result.show_loss();
    return result;
  }

  void restore(const Tile& tile) {
    // For those that no stage looks for.
    std::fill_n(tile.zpd, volume(program_.region(program_.zpd_level, tile.box).extent), 0);
    for (Index number = 0; number < tile.pixels(); ++number) {
      const ReferencePixel pixel = evaluate(tile, number);
      output_of(chain_, tile, number) = pixel.x.transpose().cast<float>();
      tile.flags[number] = final_flags(pixel, pixel.x.isNaN().any());
    }
  }

  /// Of the last pixel; empty if there was none.
  std::string zpd_mismatch;
  /// May be empty.
  StageVisitor visit;

 private:
  ReferencePixel after(Index stages, const Shape& position, std::optional<IndexRange> samples) {
    const auto earlier = [&](const Shape& other, std::optional<IndexRange> wanted) {
      return after(stages - 1, other, wanted ? wanted : samples);
    };
    ReferencePixel pixel =
        stages == 0 ? load(position, samples)
                    : chain_.stages[stages - 1].stage->evaluate(position, {this, earlier});
    if (visit) visit(stages, pixel);
    return pixel;
  }

  ReferencePixel load(const Shape& position, std::optional<IndexRange> samples) {
    const auto [start, last] = samples.value_or(IndexRange{0, program_.samples - 1});
    const Index number = inputs_.offset_of(position);
    const Index interleave = tile_->interleave;
    const Index column = number % interleave;
    const Index first = (number - column) * program_.samples + column + start * interleave;
    ReferencePixel pixel{
        .context = this,
        .position = position,
        .x = widen(tile_->samples, program_.format, first, interleave, last - start + 1),
        .only_samples = samples};
    if (chain_.reads_spectra()) return pixel;
    if (!(pixel.x.abs() <= std::numeric_limits<float>::max()).all()) {
      pixel.flags = flag::not_finite;
    } else {
      if (!samples && is_constant(pixel.x)) pixel.flags |= flag::constant;
      if (pixel.x.maxCoeff() >= program_.saturation.high ||
          pixel.x.minCoeff() <= program_.saturation.low)
        pixel.flags |= flag::saturated;
    }
    if (!pixel.is_usable()) pixel.x.setZero();
    return pixel;
  }

  [[nodiscard]] Values table_row(TableSlot slot, const Shape& position,
                                 std::optional<IndexRange> samples) const override {
    const auto& [rows, box, memory] = tile_->tables[slot];
    Index row = 0;
    for (std::size_t axis = 0; axis < position.size(); ++axis)
      row = row * box.extent[axis] + (position[axis] - box.start[axis]) % box.extent[axis];
    const TableLayout& layout = program_.tables[slot];
    const auto [first, last] =
        samples && layout.length > 1 ? *samples : IndexRange{0, layout.length - 1};
    return widen(rows, layout.format, row * layout.length + first, 1, last - first + 1);
  }

  [[nodiscard]] const SweepVerdict& verdict(Index sweep) const override {
    static constexpr SweepVerdict without_findings;
    return tile_->verdicts.empty() ? without_findings
                                   : tile_->verdicts[sweep % tile_->verdicts.size()];
  }

  [[nodiscard]] const SweepVerdict& verdict_at(const Shape& position) const override {
    return verdict(program_.sweep_axis ? position[*program_.sweep_axis] : 0);
  }

  [[nodiscard]] std::optional<Index> proposed_zpd(const Shape& position) const override {
    if (role_ == Role::backend) return std::nullopt;
    return tile_->zpd[zpds_.offset_of(position)];
  }

  void report_zpd(const Shape& position, Index zpd) override {
    std::int32_t& written = tile_->zpd[zpds_.offset_of(position)];
    if (role_ == Role::backend) written = static_cast<std::int32_t>(zpd);
    if (written != zpd)
      zpd_mismatch = fmt::format("has its ZPD at {} and the reference at {}", written, zpd);
  }

  const Chain& chain_;
  const Program& program_;
  Role role_;
  const Tile* tile_ = nullptr;
  Box inputs_;
  Box zpds_;
};

namespace {

class ReferenceExecutor final : public Executor {
 public:
  explicit ReferenceExecutor(const Chain& chain) : reference_(chain, Reference::Role::backend) {}

  TileSeconds run(const Tile& tile) override {
    const Stopwatch watch;
    reference_.restore(tile);
    return {.compute = watch.seconds()};
  }

 private:
  Reference reference_;
};

class ReferenceBackend final : public Backend {
 public:
  explicit ReferenceBackend(const Chain& chain) : chain_(chain) {}

  [[nodiscard]] std::string description() const override { return "Eigen, float64"; }

  [[nodiscard]] std::unique_ptr<Executor> make_executor(const Shape& /*extent*/,
                                                        Memory /*memory*/) const override {
    return std::make_unique<ReferenceExecutor>(chain_);
  }

 private:
  const Chain& chain_;
};

Deviation compare(const Eigen::Map<Eigen::ArrayXXf>& output, const ReferencePixel& truth,
                  bool is_angle) {
  Deviation deviation;
  double squares = 0;
  for (Index bin = 0; bin < output.cols(); ++bin) {
    bool is_defined = true;
    bool is_written = true;
    double squared_difference = 0;
    for (Index part = 0; part < output.rows(); ++part) {
      is_defined = is_defined && !std::isnan(truth.x(bin, part));
      is_written = is_written && !std::isnan(output(part, bin));
      double difference = output(part, bin) - truth.x(bin, part);
      if (is_angle) difference = std::remainder(difference, 2 * std::numbers::pi);
      if (difference != 0) squared_difference += std::pow(difference / truth.sensitivity[bin], 2);
    }
    if (is_defined && std::isinf(truth.sensitivity[bin])) ++deviation.undetermined_bins;
    if (is_written != is_defined) {
      // Within rounding of 0, either answer is right for a logarithm.
      if (std::isinf(truth.nan_distance[bin]))
        return {infinity, "and the reference differ in where they are NaN"};
      squares += truth.nan_distance[bin] * truth.nan_distance[bin];
    } else if (is_defined) {
      squares += squared_difference;
    }
  }
  deviation.error = std::isnan(squares) ? infinity : std::sqrt(squares);
  return deviation;
}

}  // namespace

std::unique_ptr<Backend> make_reference_backend(const Chain& chain) {
  return std::make_unique<ReferenceBackend>(chain);
}

void trace_reference(const Chain& chain, const Tile& tile, Index pixel, const StageVisitor& visit) {
  Reference reference(chain, Reference::Role::comparison);
  reference.visit = [&](Index stages, const ReferencePixel& state) {
    if (!state.only_samples) visit(stages, state);
  };
  reference.evaluate(tile, pixel);
}

void restore_by_reference(const Chain& chain, const Tile& tile, StageVisitor visit) {
  Reference reference(chain, Reference::Role::backend);
  reference.passes = 1;
  reference.visit = std::move(visit);
  reference.restore(tile);
}

Comparison::Comparison(const Chain& chain)
    : chain_(chain), reference_(std::make_unique<Reference>(chain, Reference::Role::comparison)) {}
Comparison::~Comparison() = default;

Deviation Comparison::measure(const Tile& tile, Index pixel, StageVisitor visit) {
  reference_->visit = std::move(visit);
  reference_->close_calls.reset();
  reference_->had_close_call = false;
  Deviation least = measure_once(tile, pixel);
  reference_->visit = {};
  // A flag whose test is a close call may go either way.
  for (const bool outcome : {true, false}) {
    constexpr double usual_error = 1e-5;
    if (!reference_->had_close_call || least.error <= usual_error) break;
    reference_->close_calls = outcome;
    if (Deviation other = measure_once(tile, pixel); other.error < least.error)
      least = std::move(other);
  }
  return least;
}

Deviation Comparison::measure_once(const Tile& tile, Index pixel) {
  ReferencePixel truth = reference_->evaluate(tile, pixel);
  if (!reference_->zpd_mismatch.empty()) return {infinity, reference_->zpd_mismatch};

  const auto output = output_of(chain_, tile, pixel);
  if (output.isInf().any()) return {infinity, "has values that are not finite in float32"};
  // Whether a bin at the brink is NaN is for `compare` to judge, but the flag must say so.
  const std::uint32_t flags = final_flags(truth, output.isNaN().any());
  if (flags != tile.flags[pixel])
    return {infinity,
            fmt::format("has the flags {} and the reference {}", tile.flags[pixel], flags)};

  if (truth.sensitivity.size() == 0)
    truth.set_sensitivity(std::max(truth.x.matrix().norm(), 1e5 * truth.rounding));
  return compare(output, truth, chain_.product == Product::phase);
}

}  // namespace centerburst
