#include "centerburst/fourier.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bindings/cpp/arrays.hpp"
#include "bindings/cpp/execution.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/thread_pool.hpp"
#include "pipeline/config/sections.hpp"
#include "pipeline/fourier.hpp"
#include "stages/matched_filter.hpp"
#include "stages/registry.hpp"

namespace centerburst {
namespace {

constexpr SampleFormat complex_float{SampleType::float32, true};

Processor processor_for(const Execution& execution) {
  Options run(run_section().name, run_section().options, {});
  apply_execution(execution, run);
  return processor_here(execution.backend, run);
}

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

MatchedFilterDesign design(const ConstArray& reference, Index samples,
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
  return {options, read_as_doubles(ArraySource(reference), Box::whole(Shape(reference.shape()))),
          reference.format().parts(), samples, "the reference"};
}

}  // namespace

/// One Transformer or Correlator for each thread, and the sharing of a batch among them.
template <class Fft>
class PerThread {
 public:
  /// `points` is what each holds of one array.
  template <class Make>
  PerThread(const Execution& execution, Index points, const Make& make)
      : processor_(processor_for(execution)),
        share_(ceil_div(points_in_a_share, points)),
        pool_(std::clamp<Index>(points_for_all / points, 1,
                                processor_.run().find<Index>("threads").value_or(1))) {
    while (std::ssize(ffts_) < pool_.workers()) ffts_.push_back(make());
  }

  [[nodiscard]] BackendKind backend() const { return processor_.kind(); }

  void run(Index count, FunctionRef<void(Fft&, Index first, Index count)> work) {
    require_current(processor_);
    if (ffts_.size() == 1) return work(*ffts_.front(), 0, count);
    pool_.for_each(ceil_div(count, share_), [&](Index worker, Index item) {
      work(*ffts_[worker], item * share_, std::min(share_, count - item * share_));
    });
  }

 private:
  static constexpr Index points_in_a_share = 32 * kibibyte;
  /// Large arrays get fewer threads, so that the workspaces stay small beside them.
  static constexpr Index points_for_all = 32 * mebibyte;

  Processor processor_;
  Index share_;
  ThreadPool pool_;
  std::vector<std::unique_ptr<Fft>> ffts_;
};

struct Transform::State {
  State(const std::vector<Index>& given, const Execution& execution)
      : lengths(checked_lengths(given)), threads(execution, volume(lengths), [&] {
          return make_transformer(execution.backend, lengths);
        }) {}

  void run(const NamedArray& input, const Array& result, Direction direction, CudaStream stream) {
    const NamedArray output{"the output", result};
    for (const NamedArray* named : {&input, &output}) {
      named->check_memory(threads.backend());
      named->require_format(complex_float);
    }
    output.require_shape(input.require_last_axes(lengths), lengths);
    if (result.data() != input.array.data() || result.memory() != input.array.memory())
      output.require_apart_from(input);
    const Index points = volume(lengths);
    threads.run(input.count() / points, [&](Transformer& fft, Index first, Index count) {
      fft.run(static_cast<const float*>(input.array.data()) + 2 * first * points,
              static_cast<float*>(result.data()) + 2 * first * points, count, direction,
              {result.memory(), stream});
    });
  }

  Shape lengths;
  PerThread<Transformer> threads;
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
        threads(execution, sizes.period.area(), [&] {
          auto fft = make_correlator(execution.backend, sizes);
          fft->set_reference(filter.reference_image());
          return fft;
        }) {}

  Correlation sizes;
  bool is_complex;
  PerThread<Correlator> threads;
};

MatchedFilter::MatchedFilter(const ConstArray& reference, std::int64_t samples,
                             const MatchedFilterOptions& options, const Execution& execution)
    : state_(std::make_unique<State>(design(reference, samples, options).lower(), execution)) {}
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
  input.check_memory(state_->threads.backend());
  result.check_memory(state_->threads.backend());
  input.require_format({SampleType::float32, from.is_complex});
  result.require_format({SampleType::float32, to.is_complex});
  result.require_shape(input.require_last_axes({&sizes.input.columns, 1}),
                       {&sizes.lags.columns, 1});
  result.require_apart_from(input);
  state_->threads.run(input.count() / sizes.input.columns,
                      [&](Correlator& fft, Index first, Index count) {
                        fft.run(from.skip(first, sizes.input), to.skip(first, sizes.lags), count,
                                {output.memory(), stream});
                      });
}

}  // namespace centerburst
