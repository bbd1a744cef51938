#include "centerburst/fourier.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/thread_pool.hpp"
#include "library/arrays.hpp"
#include "library/execution.hpp"
#include "pipeline/correlation/engine.hpp"
#include "stages/matched_filter.hpp"
#include "stages/registry.hpp"

namespace centerburst {
namespace {

constexpr SampleFormat complex_float{SampleType::float32, true};

/// One engine for each thread, and the sharing of a batch among them.
template <class Engine>
class Crew {
 public:
  /// `points` is what an engine holds of one array.
  template <class Make>
  Crew(const Execution& execution, Index points, const Make& make)
      : processor_(execution),
        share_(ceil_div(points_in_a_share, points)),
        pool_(std::clamp<Index>(points_for_all / points, 1, processor_.threads())) {
    while (std::ssize(engines_) < pool_.workers()) engines_.push_back(make());
  }

  [[nodiscard]] BackendKind backend() const { return processor_.kind(); }

  void run(Index count, FunctionRef<void(Engine&, Index first, Index count)> work) {
    processor_.require_current();
    if (engines_.size() == 1) return work(*engines_.front(), 0, count);
    pool_.run(ceil_div(count, share_), [&](Index worker, Index item) {
      work(*engines_[worker], item * share_, std::min(share_, count - item * share_));
    });
  }

 private:
  static constexpr Index points_in_a_share = 32 * kibibyte;
  /// Large arrays get fewer threads, so that the workspaces stay small beside them.
  static constexpr Index points_for_all = 32 * mebibyte;

  Processor processor_;
  Index share_;
  ThreadPool pool_;
  std::vector<std::unique_ptr<Engine>> engines_;
};

Shape checked_lengths(const std::vector<Index>& lengths) {
  double points = 1;
  for (const Index length : lengths) points *= static_cast<double>(std::max<Index>(length, 0));
  if (lengths.empty() || lengths.size() > 3 || points < 1 || points > limits::array_points ||
      std::ranges::max(lengths) > limits::transform_length) {
    fail(ErrorKind::config,
         "a transform has one to three lengths from 1 to {}, and at most {} points, and not [{}].",
         limits::transform_length, limits::array_points, fmt::join(lengths, ", "));
  }
  return Shape(lengths);
}

op::Correlate design(const ConstArray& reference, Index samples,
                     const MatchedFilterOptions& given) {
  if (samples < 1 || samples > limits::samples)
    fail(ErrorKind::config, "samples is {}, and must be 1 to {}.", samples, limits::samples);
  if (reference.shape().size() != 1 || reference.shape()[0] < 1 ||
      reference.shape()[0] > limits::samples)
    fail(ErrorKind::input, "the reference must have one axis of 1 to {} samples.", limits::samples);
  NamedArray{"the reference", reference}.require_host_memory();
  const Origin origin{"the options", {}};
  const auto entry = [&](const char* key, const std::string& text) {
    return ConfigNode{ConfigNode::Kind::scalar, key, text, {}, origin};
  };
  const StageType& type = *find_stage_type("matched_filter");
  const Options options(type.name, type.options,
                        {.kind = ConfigNode::Kind::map,
                         .children = {entry("mode", given.circular ? "circular" : "linear"),
                                      entry("window", given.window)},
                         .origin = origin});
  return design_matched_filter(
      options, to_doubles(reference.data(), reference.format(), reference.shape()[0]),
      reference.format().parts(), samples, "the reference");
}

}  // namespace

struct Transform::State {
  State(const std::vector<Index>& given, const Execution& execution)
      : lengths(checked_lengths(given)), crew(execution, volume(lengths), [&] {
          return make_transformer(execution.backend, lengths);
        }) {}

  void run(const NamedArray& input, const Array& result, Direction direction, CudaStream stream) {
    const NamedArray output{"the output", result};
    for (const NamedArray* named : {&input, &output}) {
      named->check_memory(crew.backend());
      named->require_format(complex_float);
    }
    output.require_shape(input.require_last_axes(lengths), lengths);
    if (result.data() != input.array.data() || result.memory() != input.array.memory())
      output.require_apart_from(input);
    const Index points = volume(lengths);
    crew.run(input.count() / points, [&](Transformer& engine, Index first, Index count) {
      engine.run(static_cast<const float*>(input.array.data()) + 2 * first * points,
                 static_cast<float*>(result.data()) + 2 * first * points, count, direction,
                 {result.memory(), stream});
    });
  }

  Shape lengths;
  Crew<Transformer> crew;
};

Transform::Transform(const std::vector<std::int64_t>& lengths, const Execution& execution)
    : state_(std::make_unique<State>(lengths, execution)) {}
Transform::Transform(Transform&&) noexcept = default;
Transform& Transform::operator=(Transform&&) noexcept = default;
Transform::~Transform() = default;

void Transform::forward(const ConstArray& input, const Array& output, CudaStream stream) {
  state_->run({"the input", input}, output, Direction::forward, stream);
}

void Transform::inverse(const ConstArray& input, const Array& output, CudaStream stream) {
  state_->run({"the input", input}, output, Direction::inverse, stream);
}

struct MatchedFilter::State {
  State(const op::Correlate& filter, const Execution& execution)
      : sizes(filter.sizes),
        is_complex(filter.reference_is_complex),
        crew(execution, sizes.period.area(), [&] {
          auto engine = make_correlator(execution.backend, sizes);
          engine->set_reference(filter.reference_image());
          return engine;
        }) {}

  Correlation sizes;
  bool is_complex;
  Crew<Correlator> crew;
};

MatchedFilter::MatchedFilter(const ConstArray& reference, std::int64_t samples,
                             const MatchedFilterOptions& options, const Execution& execution)
    : state_(std::make_unique<State>(design(reference, samples, options), execution)) {}
MatchedFilter::MatchedFilter(MatchedFilter&&) noexcept = default;
MatchedFilter& MatchedFilter::operator=(MatchedFilter&&) noexcept = default;
MatchedFilter::~MatchedFilter() = default;

std::int64_t MatchedFilter::first_lag() const { return state_->sizes.first_lag.columns; }
std::int64_t MatchedFilter::lags() const { return state_->sizes.lags.columns; }

void MatchedFilter::run(const ConstArray& signals, const Array& output, CudaStream stream) {
  const Correlation& sizes = state_->sizes;
  const Images<const float> from{static_cast<const float*>(signals.data()),
                                 signals.format().is_complex};
  const Images<float> to{static_cast<float*>(output.data()), from.is_complex || state_->is_complex};
  const NamedArray input{"the input", signals};
  const NamedArray result{"the output", output};
  input.check_memory(state_->crew.backend());
  result.check_memory(state_->crew.backend());
  input.require_format({SampleType::float32, from.is_complex});
  result.require_format({SampleType::float32, to.is_complex});
  result.require_shape(input.require_last_axes({&sizes.input.columns, 1}),
                       {&sizes.lags.columns, 1});
  result.require_apart_from(input);
  state_->crew.run(input.count() / sizes.input.columns,
                   [&](Correlator& engine, Index first, Index count) {
                     engine.run(from.skip(first, sizes.input), to.skip(first, sizes.lags), count,
                                {output.memory(), stream});
                   });
}

}  // namespace centerburst
