#include "kernels/kernel_list.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace centerburst {
namespace {

using WeighKind = op::Weigh::Kind;
using Order = SampleKernel::Order;

/// Removes and returns the last op if it is a T.
template <class T>
std::optional<T> take_last(std::vector<SampleOp>& ops) {
  if (ops.empty() || !std::holds_alternative<T>(ops.back())) return std::nullopt;
  const T last = std::get<T>(ops.back());
  ops.pop_back();
  return last;
}

bool subtracts_mean(const op::SubtractFit* fit) { return fit != nullptr && fit->order == 0; }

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
  KernelGrouper(const Program& program, const TransformAbilities& abilities)
      : program_(program), abilities_(abilities), ops_(crop_early(program.ops)) {
    // They run between kernels, and must not part ops that could share one.
    std::erase_if(ops_, [&, calls = Index{0}](const Op& op) mutable {
      const auto* inherit = get_op<op::InheritFlags>(op);
      if (inherit != nullptr) inheritances_.push_back({*inherit, calls});
      if (get_op<op::Call>(op) != nullptr) ++calls;
      return inherit != nullptr;
    });
  }

  KernelList group() && {
    while (next_ < std::ssize(ops_)) std::visit([&](const auto& op) { add(op); }, ops_[next_++]);
    if (!is_transformed_) flush_samples(HandedOn::float32, Order::pairs);
    // The last kernel flags the NaNs, which a caller's function may have made or mended.
    if (!kernels_.back().calls.empty()) add_row_kernel(op::SelectBins{0, kernels_.back().width});
    for (const Inheritance& inheritance : inheritances_)
      kernel_for(inheritance).inherited_flags.push_back(inheritance.op);
    return std::move(kernels_);
  }

 private:
  struct Inheritance {
    op::InheritFlags op;
    Index earlier_calls;
  };

  /// The last of the table's level, so that the flags are complete, unless a caller's function is
  /// to see them before that.
  Kernel& kernel_for(const Inheritance& inheritance) {
    Kernel* found = nullptr;
    Index calls = 0;
    for (Kernel& kernel : kernels_) {
      if (kernel.level == program_.tables[inheritance.op.flags.slot].level) found = &kernel;
      calls += std::ssize(kernel.calls);
      if (found != nullptr && calls > inheritance.earlier_calls) break;
    }
    return *found;
  }

  void add(const SampleOp& op) {
    if (is_transformed_) throw std::logic_error("a SampleOp must come before the transform");
    const auto* gain = std::get_if<op::Rescale>(&op);
    auto* dark = waiting_.empty() ? nullptr : std::get_if<op::Rescale>(&waiting_.back());
    if (gain != nullptr && dark != nullptr && !gain->offset.exists() && !dark->gain.exists()) {
      *dark = {dark->offset, gain->gain, gain->gain_offset};
    } else {
      waiting_.push_back(op);
    }
    if (const auto* find = std::get_if<op::FindZpd>(&op)) find_zpd_ = *find;
  }

  void add(RowOp op) {
    if (std::holds_alternative<op::BinPixels>(op) ||
        std::visit([]<class T>(const T& /*op*/) { return follows_path<T>; }, op)) {
      flush_samples(HandedOn::precise, Order::rows);
      samples_ = output_width(op, samples_);
      const bool has_nodes = std::holds_alternative<op::StraightenFringes>(op);
      return add_row_kernel(
          op, size_of<Precise> + (has_nodes ? size_of<op::StraightenFringes::Node> : 0));
    }
    if (const auto* co_add = std::get_if<op::CoAdd>(&op)) return add_co_add(*co_add);
    is_transformed_ |= std::holds_alternative<op::LoadSpectra>(op);
    if (!is_transformed_) throw std::logic_error("a RowOp must come after the transform");
    if (auto* bins = std::get_if<op::SelectBins>(&op)) take_crops(*bins);
    if (auto* interpolate = std::get_if<op::Interpolate>(&op)) {
      op::SelectBins bins{0, interpolate->positions.size};
      take_crops(bins);
      interpolate->positions = interpolate->positions.part(bins.first, bins.count);
      interpolate->gains = interpolate->gains.part(bins.first, bins.count);
    }
    if (kernels_.empty() || !join_epilogue(op)) add_row_kernel(op);
  }

  void add_co_add(op::CoAdd op) {
    // Every sweep is handed on, so half the bytes are worth having where they lose nothing.
    const bool is_exact =
        waiting_.empty() && transform_reads_as_stored() && type_ != SampleType::float64 && !path_;
    const bool is_levelled = !waiting_.empty() &&
                             std::holds_alternative<op::SubtractFit>(waiting_.back()) &&
                             least_numbers() != HandedOn::precise;
    op.reads_precise = !is_exact && !is_levelled;
    flush_samples(op.reads_precise ? HandedOn::precise : HandedOn::float32, Order::rows);
    add_row_kernel(op, size_of<Precise>);
    reads_precise_ = true;
    type_ = SampleType::float64;
  }

  void add(const op::Assemble& op) {
    if (program_.format.is_complex || op.waits.size == 0) return load_with(op);
    if (op.is_on_frames && waiting_.empty()) {
      const Index bytes = program_.format.bytes();
      return add_row_kernel(
          op::Unshear{op.is_deskewed ? 0 : std::llround(1 / op.spacing), op.is_reversed,
                      static_cast<int>(program_.samples), static_cast<int>(bytes), op.frames},
          bytes);
    }
    auto corrections = as_reading_ops(op.frames.roles.along);
    if (!corrections) return load_with(op);
    const HandedOn numbers =
        least_numbers() == HandedOn::levelled ? HandedOn::levelled : HandedOn::precise;
    LineKernel lines{std::move(*corrections), op, numbers};
    lines.assemble.load = next_load();
    waiting_.clear();
    ++level_;
    add_sample_kernel(std::move(lines), numbers);
    flag_rule_ = FlagRule::assembled;
  }

  void add(const op::Steady& op) { load_with(op); }

  void add(const op::MapSamples& op) {
    const HandedOn numbers = least_numbers();
    flush_samples(numbers, Order::rows);
    add_sample_kernel(MapKernel{op, numbers == HandedOn::precise}, numbers);
  }

  void add(const op::Transform& op) {
    TransformKernel transform{.samples = samples_,
                              .find_zpd = find_zpd_,
                              .length = op.length,
                              .scale = op.scale,
                              .passes = program_.passes,
                              .bins = {0, op.length / 2 + 1}};
    while (const auto weigh = take_last<op::Weigh>(waiting_))
      transform.weights.insert(transform.weights.begin(), *weigh);
    if (!transform.weights.empty()) transform.slips = transform.weights.back().slips;
    const auto [value, phase_stride] =
        take_next<op::MakeReal>().value_or(op::MakeReal{BinValue::complex});
    op::SelectBins bins{0, op.bins};
    take_crops(bins);
    is_transformed_ = true;
    if (program_.format.is_complex) {
      bins.first = ((op.first_bin + bins.first) % op.length + op.length) % op.length;
      return add_separate_transforms(transform, value, bins);
    }

    const bool is_mirrored = op.first_bin % op.length != 0;
    transform.bin_value = value;
    transform.phase_stride = phase_stride;
    transform.bins = {is_mirrored ? op.bins - bins.first - bins.count : bins.first, bins.count};
    const auto segment =
        std::ranges::find(transform.weights, WeighKind::phase_segment, &op::Weigh::kind);
    if (segment != transform.weights.end())
      transform.phase_reach = std::min(segment->window.half_width, (transform.samples - 1) / 2);
    take_waiting_ops(transform);
    add_transform(transform, last_kernel());
    if (is_mirrored) add(RowOp(op::Mirror{value == BinValue::complex}));
  }

  static void add(const op::MakeReal& /*op*/) {
    throw std::logic_error("MakeReal must directly follow a Transform");
  }

  void add(const op::Correlate& op) {
    flush_samples(HandedOn::float32, Order::pairs);
    kernels_.push_back(
        {op, last_kernel(), level_, program_.output_floats, program_.output_bytes()});
    is_transformed_ = true;
  }

  void add(const op::Call& op) {
    if (!is_transformed_) flush_samples(HandedOn::float32, Order::pairs);
    kernels_.back().calls.push_back(op);
  }

  template <class T>
  [[nodiscard]] const T* op_at(Index position) const {
    return position < std::ssize(ops_) ? get_op<T>(ops_[position]) : nullptr;
  }

  template <class T>
  std::optional<T> take_next() {
    const T* op = op_at<T>(next_);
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

  /// The smallest numbers in which the ops still to come can be given the samples. float32 will do
  /// if they are the transform's own, which cancel no more than the mean.
  [[nodiscard]] HandedOn least_numbers() const {
    Index position = next_;
    const bool removes_mean = subtracts_mean(op_at<op::SubtractFit>(position));
    if (removes_mean) ++position;
    if (op_at<op::FindZpd>(position) != nullptr) ++position;
    while (op_at<op::Weigh>(position) != nullptr) ++position;
    if (op_at<op::Transform>(position) == nullptr || program_.format.is_complex)
      return HandedOn::precise;
    return removes_mean ? HandedOn::levelled : HandedOn::float32;
  }

  /// The waiting ops, if a LineKernel can do them: their tables must be the same in every frame.
  [[nodiscard]] std::optional<std::vector<ReadingOp>> as_reading_ops(Index frame_axis) const {
    std::vector<ReadingOp> ops;
    bool fits = std::ssize(waiting_) <= most_reading_ops;
    for (SampleOp op : waiting_) {
      for_each_view(op, [&]<class View>(const View& view) {
        if constexpr (std::is_same_v<View, TableView>)
          fits &= !view.exists() || program_.tables[view.slot].pixels[frame_axis] == 1;
      });
      std::visit(
          [&]<class T>(const T& own) {
            if constexpr (std::is_constructible_v<ReadingOp, T>) ops.emplace_back(own);
          },
          op);
    }
    return fits && ops.size() == waiting_.size() ? std::optional(ops) : std::nullopt;
  }

  /// Has the next SampleKernel follow a moving scene through the frames, which the ops so far have
  /// corrected.
  template <class Path>
  void load_with(Path op) {
    if (!waiting_.empty()) flush_samples(HandedOn::precise, Order::rows);
    if (op.gains_by_shifting_first()) {
      op.frames.task = FrameView::Task::across_only;
      path_ = op;
      flush_samples(HandedOn::precise, Order::rows);

      op.frames.task = FrameView::Task::along_only;
    }
    ++level_;
    path_ = op;
  }

  /// For the samples as the last kernel has left them.
  [[nodiscard]] op::Load next_load() const {
    const bool reads_stored = flag_rule_ == FlagRule::fresh || path_;
    return {reads_stored ? program_.saturation : Saturation{},
            path_ ? FlagRule::assembled : flag_rule_, reads_precise_,
            has_zpd_ ? -1 : static_cast<int>(find_zpd_.first)};
  }

  [[nodiscard]] bool transform_reads_as_stored() const {
    using enum SampleType;
    return !reads_precise_ && (type_ == uint16 || type_ == int16 || type_ == float32 ||
                               (type_ == float64 && abilities_.reads_float64));
  }

  /// Gives the waiting ops to the transform, or those for which it has no room to a SampleKernel.
  void take_waiting_ops(TransformKernel& transform) {
    transform.finds_zpd = take_last<op::FindZpd>(waiting_).has_value();
    transform.remove_mean =
        !waiting_.empty() && subtracts_mean(std::get_if<op::SubtractFit>(&waiting_.back()));
    if (transform.remove_mean) waiting_.pop_back();
    if (!transform.finds_zpd) transform.find_zpd.given = {};
    require_only_windows();
    TransformKernel whole = transform;
    whole.has_prologue = !waiting_.empty() || !transform_reads_as_stored();
    whole.prologue = waiting_;
    if (path_ || (whole.has_prologue && !abilities_.has_room(whole))) {
      flush_samples(transform.remove_mean ? HandedOn::levelled : HandedOn::float32, Order::rows);
    } else {
      transform = std::move(whole);
    }
    transform.load = next_load();
  }

  bool join_epilogue(const RowOp& op) {
    Kernel& kernel = kernels_.back();
    auto* transform = std::get_if<TransformKernel>(&kernel.work);
    if (transform == nullptr || !kernel.calls.empty() || !is_epilogue_op(op)) return false;
    TransformKernel longer = *transform;
    longer.epilogue.push_back(op);
    if (!abilities_.has_room(longer)) return false;
    kernel.width = longer.widths().back();
    kernel.bytes = kernel.width * size_of<float>;
    *transform = std::move(longer);
    return true;
  }

  void require_only_windows() const {
    for (const SampleOp& op : waiting_) {
      if (const auto* weigh = std::get_if<op::Weigh>(&op); weigh != nullptr && !weigh->is_window())
        throw std::logic_error("only windows may stand between phase_correction and fft");
    }
  }

  /// Makes SampleKernels of the waiting ops: one, unless there are very many.
  void flush_samples(HandedOn numbers, Order order) {
    require_only_windows();
    if (path_ && !waiting_.empty()) flush_first(0, HandedOn::precise, Order::rows);
    while (std::ssize(waiting_) > most_sample_ops)
      flush_first(most_sample_ops, HandedOn::precise, Order::rows);
    flush_first(std::ssize(waiting_), numbers, order);
  }

  void flush_first(Index count, HandedOn numbers, Order order) {
    SampleKernel kernel{path_.value_or(op::Load{}),
                        {waiting_.begin(), waiting_.begin() + count},
                        numbers,
                        order,
                        samples_};
    std::visit(Overloaded{[&](op::Load& own) { own = next_load(); },
                          [&](auto& along_path) { along_path.load = next_load(); }},
               kernel.load);
    has_zpd_ |= std::ranges::any_of(
        kernel.ops, [](const SampleOp& op) { return std::holds_alternative<op::FindZpd>(op); });
    waiting_.erase(waiting_.begin(), waiting_.begin() + count);
    path_.reset();
    add_sample_kernel(std::move(kernel), numbers);
  }

  template <class Work>
  void add_sample_kernel(Work work, HandedOn numbers) {
    const Index width = samples_ * program_.format.parts();
    const SampleFormat reads{type_, program_.format.is_complex};
    reads_precise_ = numbers == HandedOn::precise;
    type_ = reads_precise_ ? SampleType::float64 : SampleType::float32;
    flag_rule_ = FlagRule::kept;
    kernels_.push_back(
        {std::move(work), last_kernel(), level_, width, width * bytes_of(type_), reads});
  }

  void add_separate_transforms(TransformKernel transform, BinValue value, op::SelectBins bins) {
    flush_samples(HandedOn::float32, Order::planes);
    transform.load = next_load();
    transform.find_zpd.given = {};
    const Index samples = last_kernel();
    if (needs_phase(value)) add_transform(segment_of(transform), samples);
    const Index segment = last_kernel();
    std::erase_if(transform.weights,
                  [](const op::Weigh& weigh) { return weigh.kind == WeighKind::phase_segment; });
    add_transform(transform, samples);
    add_row_kernel(op::JoinTransforms{value,
                                      static_cast<int>(transform.length),
                                      static_cast<int>(bins.first),
                                      static_cast<int>(bins.count),
                                      static_cast<int>(samples_),
                                      {segment},
                                      {samples}});
  }

  void add_transform(const TransformKernel& transform, Index source) {
    const Index width = transform.widths().back();
    kernels_.push_back({transform,
                        source,
                        level_,
                        width,
                        width * program_.format.parts() * size_of<float>,
                        {type_}});
  }

  void add_row_kernel(const RowOp& op, Index number_bytes = size_of<float>) {
    const Index width =
        output_width(op, kernels_.empty() ? program_.samples : kernels_.back().width);
    if (crosses_pixels(op)) ++level_;
    kernels_.push_back({op, last_kernel(), level_, width, width * number_bytes});
  }

  /// Kernel::input before the first.
  [[nodiscard]] Index last_kernel() const { return std::ssize(kernels_) - 1; }

  const Program& program_;
  const TransformAbilities& abilities_;
  std::vector<Op> ops_;
  Index next_ = 0;
  KernelList kernels_;
  Index level_ = 0;
  bool is_transformed_ = false;

  /// The ops on samples that no kernel has taken yet, and the moving scene that they follow.
  std::vector<SampleOp> waiting_;
  std::optional<LoadOp> path_;
  op::FindZpd find_zpd_{};
  std::vector<Inheritance> inheritances_;

  // What the kernels so far have made of the samples.
  Index samples_ = program_.samples;
  SampleType type_ = program_.format.type;
  bool reads_precise_ = false;
  FlagRule flag_rule_ = FlagRule::fresh;
  bool has_zpd_ = false;
};

}  // namespace

PixelOrder SampleKernel::pixel_order(const SampleRows& rows) const {
  PixelOrder found;
  visit_path(load, [&]<PathWork Work>(const auto& path) {
    const FrameView::Axis& axis = path.frames.along;
    const Index cycle = Index{axis.divisor.value()} * axis.outputs.value();
    // In stored frames, it is the pixels of a row that share lines of the cache.
    const bool gains = Work == PathWork::from_shifted ||
                       (Work != PathWork::shift && path.frames.sample_stride <= 2);
    if (gains && rows.first % cycle == 0 && rows.pixels % cycle == 0)
      found = {axis.divisor, axis.outputs};
  });
  return found;
}

KernelList group_into_kernels(const Program& program, const TransformAbilities& abilities) {
  return KernelGrouper(program, abilities).group();
}

}  // namespace centerburst
