#include "kernels/kernel_executor.hpp"

#include "core/overloaded.hpp"

namespace centerburst {
namespace {

/// Null unless the kernel only shifts frames across, for which it writes a layout of its own.
const FrameView* shifting_view(const Kernel& kernel) {
  const FrameView* view = nullptr;
  if (const auto* work = std::get_if<SampleKernel>(&kernel.work)) {
    visit_path(work->load, [&]<PathWork Work>(const auto& path) {
      if (Work == PathWork::shift) view = &path.frames;
    });
  }
  return view;
}

Index band_width(const FrameView& view, const Program& program, const Shape& outputs) {
  return view.band.width(outputs[view.roles.along], program.samples);
}

Index bytes_for_a_pixel(const Kernel& kernel, const Program& program, const Shape& extent) {
  const FrameView* view = shifting_view(kernel);
  if (view == nullptr) return kernel.bytes;
  const Index width = band_width(*view, program, program.largest_extent(1, extent));
  return FrameView::padded(width * program.format.parts()) * size_of<Precise>;
}

/// Where in the workspace the output of each kernel but the last lies, then the flags of each level
/// but the last, and then its end.
std::vector<Index> lay_out(const Program& program, const KernelList& kernels, const Shape& extent) {
  constexpr Index alignment = 256;
  std::vector<Index> offsets{0};
  const auto add = [&](Index level, Index bytes) {
    offsets.push_back(offsets.back() +
                      round_up(program.most_pixels(level, extent) * bytes, alignment));
  };
  for (Index i = 0; i + 1 < std::ssize(kernels); ++i)
    add(kernels[i].level, bytes_for_a_pixel(kernels[i], program, extent));
  for (Index level = 0; level < std::ssize(program.gathers); ++level)
    add(level, size_of<std::uint32_t>);
  return offsets;
}

void aim(TableView& view, const TableLayout& layout, const TablePart& part, const Box& region) {
  view.data = part.rows;
  view.width = static_cast<int>(layout.length * layout.format.parts());
  view.rank = 0;
  for (Index axis = std::ssize(region.start) - 1, count = 0; axis >= 0; --axis) {
    const Index rows = part.box.extent[axis];
    if (region.extent[axis] == 1 && rows == 1) continue;
    const Index offset = (region.start[axis] - part.box.start[axis]) % rows;
    // An axis joins the one before it if the table has a row for each of that one's pixels.
    Index inner = 1;
    if (count > 0 && rows > 1) {
      const TableView::Axis& last = view.axes[static_cast<int>(count - 1)];
      if (last.offset == 0 && last.rows.value() == last.pixels.value()) {
        inner = last.rows.value();
        --count;
      }
    }
    view.axes[static_cast<int>(count++)] = {Divisor(region.extent[axis] * inner),
                                            Divisor(rows * inner),
                                            static_cast<unsigned>(offset * inner)};
    // Slower axes along which the table does not change need no division.
    if (rows > 1) view.rank = static_cast<int>(count);
  }
}

void aim(SweepView& view, std::span<const SweepVerdict> verdicts, std::optional<Index> axis,
         const Box& region) {
  view.data = verdicts.empty() ? nullptr : verdicts.data();
  view.count = Divisor(std::max<Index>(std::ssize(verdicts), 1));
  if (!axis) return;
  view.stride = Divisor(volume({region.extent.begin() + *axis + 1, region.extent.end()}));
  view.sweeps = Divisor(region.extent[*axis]);
  view.first = static_cast<unsigned>(region.start[*axis]);
}

GatherView view_of(const Gather& gather, const Box& input, const Box& output) {
  GatherView view;
  for (Index axis = std::ssize(input.start) - 1; axis >= 0; --axis) {
    const Gather::Reach& reach = gather.axes[axis];
    // Outputs that take turns all have the same members.
    const Index step = reach.turns > 0 ? 0 : reach.step;
    view.axes[view.rank++] = {
        Divisor(output.extent[axis]), static_cast<int>(input.extent[axis]), static_cast<int>(step),
        static_cast<int>(output.start[axis] * step + reach.first - input.start[axis]),
        static_cast<int>(reach.count)};
  }
  return view;
}

FrameView view_of(const FrameView& before, const Program& program, const Tile& tile,
                  const Box& inputs, const Box& outputs) {
  const Index parts = program.format.parts();
  const FrameView::Roles& roles = before.roles;
  FrameView view{.roles = roles,
                 .band = before.band,
                 .task = before.task,
                 .stored = tile.samples,
                 .type = program.format.type,
                 .sample_stride = tile.interleave * parts};
  Index input_step = 1;
  Index output_step = 1;
  for (Index axis = std::ssize(inputs.start) - 1; axis >= 0; --axis) {
    const Index as_rows = input_step * program.samples * parts;
    const FrameView::Axis described{
        .divisor = Divisor(output_step),
        .outputs = Divisor(outputs.extent[axis]),
        .first_output = outputs.start[axis],
        .first_input = inputs.start[axis],
        .inputs = inputs.extent[axis],

        .length = program.gathers.front().input[axis],
        .stride = {input_step < tile.interleave ? input_step * parts : as_rows, input_step}};
    (axis == roles.along    ? view.along
     : axis == roles.across ? view.across
                            : view.others[view.other_count++]) = described;
    if (axis == roles.sweeps) view.sweeps = described;
    input_step *= inputs.extent[axis];
    output_step *= outputs.extent[axis];
  }
  return view;
}

}  // namespace

Index KernelExecutor::workspace_bytes(const Program& program, const KernelList& kernels,
                                      const Shape& extent) {
  return lay_out(program, kernels, extent).back();
}

KernelExecutor::KernelExecutor(const Program& program, KernelList kernels, const Shape& extent,
                               Workspace workspace, Memory memory)
    : program_(program),
      kernels_(std::move(kernels)),
      workspace_(std::move(workspace)),
      memory_(memory),
      outputs_(kernels_.size()),
      flags_(program.gathers.size() + 1),
      regions_(flags_.size()) {
  const std::vector<Index> offsets = lay_out(program, kernels_, extent);
  auto offset = offsets.begin();
  for (std::size_t i = 0; i + 1 < outputs_.size(); ++i) outputs_[i] = workspace_.get() + *offset++;
  for (std::size_t i = 0; i + 1 < flags_.size(); ++i)
    flags_[i] = reinterpret_cast<std::uint32_t*>(workspace_.get() + *offset++);
}

void KernelExecutor::run_kernels(const Tile& tile) {
  outputs_.back() = tile.spectra;
  flags_.back() = tile.flags;
  for (Index level = 0; level < std::ssize(regions_); ++level)
    regions_[level] = program_.region(level, tile.box);

  for (Index number = 0; number < std::ssize(kernels_); ++number) {
    Kernel& kernel = kernels_[number];
    aim_views(kernel, tile);
    run_kernel(number, tile);
    std::uint32_t* flags = flags_[kernel.level];
    for (const op::InheritFlags& inherit : kernel.inherited_flags)
      run_rows(inherit, {nullptr, nullptr, 0, 0, volume(regions_[kernel.level].extent), flags,
                         flags, false});
    if (!tile.is_warm_up) run_calls(number, tile);
  }
}

void KernelExecutor::aim_views(Kernel& kernel, const Tile& tile) const {
  const Index level = kernel.level;
  for_each_view(
      kernel,
      Overloaded{
          [&](TableView& view) {
            if (!view.exists()) return;
            const TableLayout& layout = program_.tables[view.slot];
            aim(view, layout, tile.tables[view.slot], regions_[layout.level]);
          },
          [&](GatherView& view) {
            view = view_of(program_.gathers[level - 1], regions_[level - 1], regions_[level]);
          },
          [&](FrameView& view) {
            view = view_of(view, program_, tile, regions_[0], regions_[level]);
            const auto& [start, extent] = regions_[1];
            view.band_width = Divisor(band_width(view, program_, extent));
            view.shifted_pitch =
                FrameView::padded(Index{view.band_width.value()} * program_.format.parts());
            if (view.task == FrameView::Task::across_only) {
              view.shifted = outputs_[&kernel - kernels_.data()];
              view.wanted_along = {start[view.roles.along], extent[view.roles.along]};
              view.wanted_across = {start[view.roles.across], extent[view.roles.across]};
            }
            Index source = kernel.source;
            if (view.task == FrameView::Task::along_only) {
              view.shifted = outputs_[source];
              source = kernels_[source].source;
            }
            if (source != Kernel::input) view.corrected = outputs_[source];
          },
          [&](SweepView& view) {
            if (view.is_used) aim(view, tile.verdicts, program_.sweep_axis, regions_[level]);
          },
          [&](EarlierRows& view) { view.data = static_cast<const float*>(outputs_[view.kernel]); },
          [&](ZpdView& view) { view.data = tile.zpd; },
          [&](StoredView& view) {
            view = {tile.samples, tile.interleave, tile.zpd};
          },
          []<class T>(ConstantView<T>& /*same_for_all_tiles*/) {},
          [](PreciseView& /*the_same*/) {}});
}

void KernelExecutor::run_kernel(Index number, const Tile& tile) {
  const Kernel& kernel = kernels_[number];
  void* output = outputs_[number];
  const bool is_complex = program_.format.is_complex;
  const auto samples = [&](const SampleKernel& work) {
    SampleRows rows = sample_rows(kernel, work.samples, tile);
    // An op that follows a moving scene finds its own samples.
    if (!std::holds_alternative<op::Load>(work.load)) rows.interleave = 1;
    op::Store store{shifting_view(kernel) != nullptr ? nullptr : output, work.numbers, kernel.width,
                    1, rows.samples};
    if (work.order == SampleKernel::Order::pairs) {
      store.sample_stride = rows.format.parts();
      store.part_stride = 1;
    } else if (work.order == SampleKernel::Order::planes) {
      store.pixel_stride = rows.samples;
      store.part_stride = rows.pixels * rows.samples;
    }
    run_samples(work, rows, store);
  };
  const auto lines = [&](const LineKernel& work) {
    run_lines(work, sample_rows(kernel, program_.samples, tile), output);
  };
  const auto map = [&](const MapKernel& work) {
    run_map(work, outputs_[kernel.source], output, static_cast<int>(program_.samples),
            volume(regions_[kernel.level].extent) * program_.format.parts());
  };
  const auto transform = [&](const TransformKernel& work) {
    TransformCall call{number, work, sample_rows(kernel, work.samples, tile),
                       static_cast<float*>(output), &kernel == &kernels_.back()};
    run_transform(call);
    if (!is_complex) return;
    // The plane of imaginary parts.
    SampleRows& rows = call.rows;
    rows.data = static_cast<const float*>(rows.data) + rows.pixels * rows.samples;
    call.spectra += rows.pixels * kernel.width;
    run_transform(call);
  };
  const auto correlate = [&](const op::Correlate& work) {
    for (Index pass = 0; pass < program_.passes; ++pass) {
      run_correlation({static_cast<const float*>(outputs_[kernel.source]), is_complex},
                      {static_cast<float*>(output), is_complex || work.reference_is_complex},
                      volume(regions_[kernel.level].extent));
    }
  };
  const auto rows = [&](const RowOp& work) { run_rows(work, row_buffers(number)); };
  std::visit(Overloaded{samples, lines, map, transform, correlate, rows}, kernel.work);
}

void KernelExecutor::run_calls(Index number, const Tile& tile) const {
  const Kernel& kernel = kernels_[number];
  const auto& [start, extent] = regions_[kernel.level];
  for (const op::Call& call : kernel.calls) {
    const SampleFormat format{SampleType::float32, call.is_complex};
    const Shape shape = with_axis(extent, std::ssize(extent), kernel.width / format.parts());
    (*call.callback)({{outputs_[number], format, shape, memory_},
                      start,
                      call.has_zpd ? tile.zpd : nullptr,
                      flags_[kernel.level],
                      tile.stream,
                      flags_[kernel.level]});
  }
}

SampleRows KernelExecutor::sample_rows(const Kernel& kernel, Index samples,
                                       const Tile& tile) const {
  const bool reads_input = kernel.source == Kernel::input;
  const bool has_flags = kernel.level > 0 || !program_.has_motion();
  return {reads_input ? tile.samples : outputs_[kernel.source], kernel.format,
          static_cast<int>(samples), volume(regions_[kernel.level].extent),
          // A LineKernel, whose level is 1, finds its own samples.
          reads_input && kernel.level == 0 ? tile.interleave : 1,
          kernel.level == program_.zpd_level ? tile.zpd : nullptr,
          has_flags ? flags_[kernel.level] : nullptr};
}

RowBuffers KernelExecutor::row_buffers(Index number) const {
  const Kernel& kernel = kernels_[number];
  RowBuffers rows{.input = nullptr,
                  .output = outputs_[number],
                  .input_width = 0,
                  .output_width = static_cast<int>(kernel.width),
                  .pixels = volume(regions_[kernel.level].extent),
                  .input_flags = nullptr,
                  .flags = flags_[kernel.level],
                  .is_last = &kernel == &kernels_.back()};
  if (kernel.source == Kernel::input) return rows;
  rows.input = outputs_[kernel.source];
  rows.input_width = static_cast<int>(kernels_[kernel.source].width);
  rows.input_flags = flags_[kernels_[kernel.source].level];
  return rows;
}

}  // namespace centerburst
