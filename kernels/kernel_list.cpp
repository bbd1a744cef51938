#include "kernels/kernel_list.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace centerburst {
namespace {

using WeighKind = op::Weigh::Kind;

/// Removes and returns the last op if it is a T.
template <class T>
std::optional<T> take_last(std::vector<SampleOp>& ops) {
  if (ops.empty() || !std::holds_alternative<T>(ops.back())) return std::nullopt;
  const T last = std::get<T>(ops.back());
  ops.pop_back();
  return last;
}

/// Moves each crop ahead of the averages just before it, where it can join the transform.
std::vector<Op> crop_early(std::vector<Op> ops) {
  for (std::size_t i = 1; i < ops.size(); ++i) {
    if (get_op<op::SelectBins>(ops[i]) != nullptr && get_op<op::Average>(ops[i - 1]) != nullptr)
      std::swap(ops[i], ops[i - 1]);
  }
  return ops;
}

/// Transforms the phase segment as an interferogram of its own.
TransformKernel segment_of(TransformKernel transform) {
  const auto segment =
      std::ranges::find(transform.weights, WeighKind::phase_segment, &op::Weigh::kind);
  segment->kind = WeighKind::short_window;
  transform.weights.erase(segment + 1, transform.weights.end());
  return transform;
}

bool crosses_pixels(RowOp op) {
  bool gathers = false;
  for_each_view(op, [&]<class View>(const View& /*view*/) {
    gathers |= std::is_same_v<View, GatherView> || std::is_same_v<View, FrameView>;
  });
  return gathers;
}

class KernelGrouper {
 public:
  KernelGrouper(const Program& program, bool transform_reads_float64)
      : program_(program),
        transform_reads_float64_(transform_reads_float64),
        ops_(crop_early(program.ops)) {}

  KernelList group() && {
    while (next_ < std::ssize(ops_)) std::visit([&](const auto& op) { add(op); }, ops_[next_++]);
    if (!is_transformed_) flush_samples(Stored::float32);
    for (const op::InheritFlags& inherit : inherited_flags_) {
      // The last kernel of the table's level, so that the flags are complete.
      std::find_if(kernels_.rbegin(), kernels_.rend(), [&](const Kernel& kernel) {
        return kernel.level == program_.tables[inherit.flags.slot].level;
      })->inherited_flags.push_back(inherit);
    }
    return std::move(kernels_);
  }

 private:
  enum class Stored { float64, float32, float32_planes };

  void add(const SampleOp& op) {
    if (is_transformed_) throw std::logic_error("a SampleOp must come before the transform");
    waiting_.push_back(op);
    if (const auto* find = std::get_if<op::FindZpd>(&op)) find_zpd_ = *find;
  }

  void add(RowOp op) {
    if (const auto* inherit = std::get_if<op::InheritFlags>(&op))
      return inherited_flags_.push_back(*inherit);
    if (std::holds_alternative<op::BinPixels>(op)) {
      flush_samples(Stored::float64);
      handed_on_ = SampleType::float64;
      return add_row_kernel(op, size_of<double>);
    }
    if (!is_transformed_) throw std::logic_error("a RowOp must come after the transform");
    if (auto* bins = std::get_if<op::SelectBins>(&op)) take_crops(*bins);
    if (auto* interpolate = std::get_if<op::Interpolate>(&op)) {
      op::SelectBins bins{0, interpolate->positions.size};
      take_crops(bins);
      interpolate->positions = interpolate->positions.part(bins.first, bins.count);
      interpolate->gains = interpolate->gains.part(bins.first, bins.count);
    }
    const auto* ratio = std::get_if<op::Ratio>(&op);
    auto* transform = std::get_if<TransformKernel>(&kernels_.back().work);
    if (ratio != nullptr && transform != nullptr && kernels_.back().calls.empty()) {
      transform->ratio = *ratio;
    } else {
      add_row_kernel(op);
    }
  }

  void add(const op::Assemble& op) {
    if (!op.is_on_frames || !waiting_.empty() || program_.format.is_complex) return load_with(op);
    const Index bytes = program_.format.bytes();
    add_row_kernel(
        op::Unshear{op.is_deskewed ? 0 : std::llround(1 / op.spacing), op.is_reversed,
                    static_cast<int>(program_.samples), static_cast<int>(bytes), op.frames},
        bytes);
  }

  void add(const op::Steady& op) { load_with(op); }

  void add(const op::Transform& op) {
    TransformKernel transform{.sample_type = program_.format.type,
                              .samples = program_.samples,
                              .find_zpd = find_zpd_,
                              .length = op.length,
                              .scale = op.scale,
                              .passes = program_.passes,
                              .bins = {0, op.length / 2 + 1}};
    while (const auto weigh = take_last<op::Weigh>(waiting_))
      transform.weights.insert(transform.weights.begin(), *weigh);
    const auto result = take_next<op::MakeReal>().value_or(op::MakeReal{BinValue::complex});
    op::SelectBins bins{0, op.bins};
    take_crops(bins);
    is_transformed_ = true;
    if (program_.format.is_complex || result.keep_sign) {
      bins.first = ((op.first_bin + bins.first) % op.length + op.length) % op.length;
      return add_separate_transforms(transform, result, bins);
    }

    const bool is_mirrored = op.first_bin % op.length != 0;
    transform.bin_value = result.value;
    transform.bins = {is_mirrored ? op.bins - bins.first - bins.count : bins.first, bins.count};
    const auto segment =
        std::ranges::find(transform.weights, WeighKind::phase_segment, &op::Weigh::kind);
    if (segment != transform.weights.end())
      transform.phase_reach = std::min(segment->window.half_width, (transform.samples - 1) / 2);
    if (!fuse_waiting_ops(transform)) flush_samples_for(transform);
    add_transform(transform, last_kernel());
    if (is_mirrored) add_row_kernel(op::Mirror{result.value == BinValue::complex});
  }

  static void add(const op::MakeReal& /*op*/) {
    throw std::logic_error("MakeReal must directly follow a Transform");
  }

  void add(const op::Correlate& op) {
    flush_samples(Stored::float32);
    kernels_.push_back(
        {op, last_kernel(), level_, program_.output_floats, program_.output_bytes()});
    is_transformed_ = true;
  }

  void add(const op::Call& op) {
    if (!is_transformed_) {
      flush_samples(Stored::float32);
      handed_on_ = SampleType::float32;
      keeps_zpd_ = op.has_zpd;
    }
    kernels_.back().calls.push_back(op);
  }

  template <class T>
  std::optional<T> take_next() {
    const T* op = next_ < std::ssize(ops_) ? get_op<T>(ops_[next_]) : nullptr;
    if (op == nullptr) return std::nullopt;
    ++next_;
    return *op;
  }

  /// Narrows `bins` by the crops that come next.
  void take_crops(op::SelectBins& bins) {
    while (const auto more = take_next<op::SelectBins>()) {
      bins.first += more->first;
      bins.count = more->count;
    }
  }

  /// Has the next SampleKernel follow a moving scene through the frames, which the ops so far have
  /// corrected.
  void load_with(const LoadOp& op) {
    if (!waiting_.empty()) flush_samples(Stored::float64);
    ++level_;
    load_ = op;
  }

  /// Whether the transform can read the samples as they are stored, and do the waiting ops itself.
  bool fuse_waiting_ops(TransformKernel& transform) const {
    using enum SampleType;
    const SampleType type = transform.sample_type;
    if (handed_on_ || !std::holds_alternative<op::Load>(load_) ||
        !(type == uint16 || type == int16 || type == float32 ||
          (type == float64 && transform_reads_float64_)))
      return false;
    std::vector<SampleOp> rest = waiting_;
    const bool ends_with_zpd = take_last<op::FindZpd>(rest).has_value();
    const auto fit = take_last<op::SubtractFit>(rest);
    if (!ends_with_zpd || !rest.empty() || (fit && fit->order > 0)) return false;
    transform.remove_mean = fit.has_value();
    transform.saturation = program_.saturation;
    return true;
  }

  void flush_samples_for(TransformKernel& transform) {
    flush_samples(Stored::float32_planes);
    transform.sample_type = SampleType::float32;
    transform.has_zpd_and_flags = true;
    transform.find_zpd.given = {};
  }

  /// Makes a SampleKernel of the waiting ops.
  void flush_samples(Stored stored) {
    const op::Load load{program_.saturation, handed_on_.has_value(),
                        keeps_zpd_ ? -1 : static_cast<int>(find_zpd_.first)};
    std::visit(Overloaded{[&](op::Load& own) { own = load; },
                          [&](auto& along_path) { along_path.load = load; }},
               load_);
    for (const SampleOp& op : waiting_) {
      if (const auto* weigh = std::get_if<op::Weigh>(&op); weigh != nullptr && !weigh->is_window())
        throw std::logic_error("only windows may stand between phase_correction and fft");
    }
    const Index width = program_.samples * program_.format.parts();
    kernels_.push_back(
        {SampleKernel{std::exchange(load_, {}), std::exchange(waiting_, {}),
                      stored == Stored::float64, stored == Stored::float32_planes},
         last_kernel(), level_, width,
         width * (stored == Stored::float64 ? size_of<double> : size_of<float>),
         SampleFormat{handed_on_.value_or(program_.format.type), program_.format.is_complex}});
  }

  void add_separate_transforms(TransformKernel transform, op::MakeReal result,
                               op::SelectBins bins) {
    flush_samples_for(transform);
    const Index samples = last_kernel();
    if (result.value == BinValue::projection) add_transform(segment_of(transform), samples);
    const Index segment = last_kernel();
    std::erase_if(transform.weights,
                  [](const op::Weigh& weigh) { return weigh.kind == WeighKind::phase_segment; });
    add_transform(transform, samples);
    add_row_kernel(op::JoinTransforms{result.value,
                                      result.keep_sign,
                                      program_.format.is_complex,
                                      static_cast<int>(transform.length),
                                      static_cast<int>(bins.first),
                                      static_cast<int>(bins.count),
                                      static_cast<int>(program_.samples),
                                      {segment},
                                      {samples}});
  }

  void add_transform(const TransformKernel& transform, Index source) {
    const Index width = transform.output_floats();
    kernels_.push_back({transform,
                        source,
                        level_,
                        width,
                        width * program_.format.parts() * size_of<float>,
                        {transform.sample_type}});
  }

  void add_row_kernel(const RowOp& any_op, Index number_bytes = size_of<float>) {
    const Index input_width = kernels_.empty() ? program_.samples : kernels_.back().width;
    const Index width =
        std::visit([&](const auto& op) { return op.output_width(input_width); }, any_op);
    if (crosses_pixels(any_op)) ++level_;
    kernels_.push_back({any_op, last_kernel(), level_, width, width * number_bytes});
  }

  /// Kernel::input before the first.
  [[nodiscard]] Index last_kernel() const { return std::ssize(kernels_) - 1; }

  const Program& program_;
  bool transform_reads_float64_;
  std::vector<Op> ops_;
  Index next_ = 0;
  KernelList kernels_;
  Index level_ = 0;
  bool is_transformed_ = false;

  /// The ops on samples that no kernel has taken yet, and how their samples are to be loaded.
  std::vector<SampleOp> waiting_;
  LoadOp load_;
  op::FindZpd find_zpd_{};
  std::vector<op::InheritFlags> inherited_flags_;
  /// The type of the samples once an earlier kernel has written them, and set their flags.
  std::optional<SampleType> handed_on_;
  /// Whether such a kernel has found the ZPD too.
  bool keeps_zpd_ = false;
};

}  // namespace

KernelList group_into_kernels(const Program& program, bool transform_reads_float64) {
  return KernelGrouper(program, transform_reads_float64).group();
}

}  // namespace centerburst
