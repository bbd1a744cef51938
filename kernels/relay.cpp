#include "kernels/relay.hpp"

#include "core/overloaded.hpp"
#include "kernels/frame_view.hpp"

namespace centerburst {
namespace {

/// Where in the workspace the output of each leg but the last lies, then the flags of each level
/// but the last, and then its end.
std::vector<Index> lay_out(const Schedule& schedule, const Shape& tile) {
  constexpr Index alignment = 256;
  std::vector<Index> offsets{0};
  const auto add = [&](Index level, Index bytes) {
    offsets.push_back(offsets.back() +
                      round_up(schedule.program.most_pixels(level, tile) * bytes, alignment));
  };
  for (Index i = 0; i + 1 < std::ssize(schedule.legs); ++i)
    add(schedule.legs[i].level, schedule.legs[i].bytes);
  for (Index level = 0; level < std::ssize(schedule.program.gathers); ++level)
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
    view.axes[static_cast<int>(count++)] = {
        static_cast<unsigned>(region.extent[axis]), static_cast<unsigned>(rows),
        static_cast<unsigned>((region.start[axis] - part.box.start[axis]) % rows)};
    // Slower axes along which the table does not change need no division.
    if (rows > 1) view.rank = static_cast<int>(count);
  }
}

GatherView view_of(const Gather& gather, const Box& input, const Box& output) {
  GatherView view;
  for (Index axis = std::ssize(input.start) - 1; axis >= 0; --axis) {
    const auto [step, first, count] = gather.axes[axis];
    view.axes[view.rank++] = {
        static_cast<int>(output.extent[axis]), static_cast<int>(input.extent[axis]),
        static_cast<int>(step),
        static_cast<int>(output.start[axis] * step + first - input.start[axis]),
        static_cast<int>(count)};
  }
  return view;
}

}  // namespace

Index Relay::workspace_bytes(const Schedule& schedule, const Shape& tile) {
  return lay_out(schedule, tile).back();
}

Relay::Relay(const Schedule& schedule, const Shape& tile, std::byte* workspace)
    : program_(schedule.program),
      inherited_flags_(schedule.inherited_flags),
      reference_is_complex_(schedule.correlation && schedule.correlation->reference_is_complex),
      legs_(schedule.legs),
      outputs_(legs_.size()),
      flags_(program_.gathers.size() + 1),
      regions_(flags_.size()) {
  const std::vector<Index> offsets = lay_out(schedule, tile);
  auto offset = offsets.begin();
  for (std::size_t i = 0; i + 1 < outputs_.size(); ++i) outputs_[i] = workspace + *offset++;
  for (std::size_t i = 0; i + 1 < flags_.size(); ++i)
    flags_[i] = reinterpret_cast<std::uint32_t*>(workspace + *offset++);
}

void Relay::run(const Batch& batch, Executor& executor) {
  bind(batch);
  for (Index number = 0; number < std::ssize(legs_); ++number) {
    std::visit(
        Overloaded{[&](const Schedule::HeadLeg&) { run_head(number, batch, executor); },
                   [&](const Schedule::ChainLeg&) { run_chain(number, batch, executor); },
                   [&](const Schedule::CorrelationLeg&) { run_correlation(number, executor); },
                   [&](const ValueStep&) { run_step(number, executor); }},
        legs_[number].work);
    if (!batch.is_rehearsal) run_calls(number, batch, executor.residence());
    const Index level = legs_[number].level;
    if (number + 1 == std::ssize(legs_) || legs_[number + 1].level != level)
      inherit_flags(level, batch, executor);
  }
}

void Relay::bind(const Batch& batch) {
  outputs_.back() = batch.spectra;
  flags_.back() = batch.flags;
  regions_.back() = batch.tile;
  for (Index level = 0; level < std::ssize(program_.gathers); ++level)
    regions_[level] = program_.region(level, batch.tile);

  for (Schedule::Leg& leg : legs_) {
    const auto tables = [&](auto&... views) {
      for (TableView* view : {&views...}) {
        if (view->exists())
          aim(*view, program_.tables[view->slot], batch.tables[view->slot], regions_[leg.level]);
      }
    };
    const auto gather = [&] {
      return view_of(program_.gathers[leg.level - 1], regions_[leg.level - 1], regions_[leg.level]);
    };
    const auto frames = [&] {
      return view_frames(program_, batch, regions_[0], regions_[1],
                         leg.source < 0 ? nullptr : outputs_[leg.source]);
    };
    const Overloaded bind_step{
        [&]<class Path>(step::Follow<Path>& step) { step.frames = frames(); },
        [&](step::Unshear& step) { step.frames = frames(); },
        [&](step::Rescale& step) { tables(step.offset, step.gain, step.gain_offset); },
        [&](step::FindZpd& step) { tables(step.given); },
        [&](step::ProjectOnTable& step) { tables(step.phase); },
        [&](step::Ratio& step) { tables(step.background); },
        [&](step::Calibrate& step) { tables(step.hot, step.cold); },
        [&](step::Interpolate& step) { tables(step.scale); },
        [&](step::BinPixels& step) { step.blocks = gather(); },
        [&](step::Average& step) { step.sweeps = gather(); },
        [&](step::ReplaceFlagged& step) { step.around = gather(); },
        [&](step::JoinTransforms& step) {
          step.segment = static_cast<const float*>(outputs_[leg.source - 1]);
          step.samples = static_cast<const float*>(outputs_[legs_[leg.source].source]);
          step.zpd = batch.zpd;
        },
        [](auto& /*step*/) {}};
    if (auto* head = std::get_if<Schedule::HeadLeg>(&leg.work)) {
      std::visit(bind_step, head->start);
      for (HeadStep& step : head->steps) std::visit(bind_step, step);
    } else if (auto* chain = std::get_if<Schedule::ChainLeg>(&leg.work)) {
      tables(chain->given_zpd);
      if (chain->ratio) bind_step(*chain->ratio);
    } else if (auto* step = std::get_if<ValueStep>(&leg.work)) {
      std::visit(bind_step, *step);
    }
  }
}

Rows Relay::rows_for(const Schedule::Leg& leg, const Batch& batch) const {
  // A head that follows a moving scene finds its own samples.
  const bool reads_batch = leg.source < 0 && leg.level == 0;
  const bool has_flags = leg.level > 0 || !program_.has_motion();
  return {leg.source < 0 ? batch.samples : outputs_[leg.source],
          leg.input,
          static_cast<int>(program_.samples),
          volume(regions_[leg.level].extent),
          reads_batch ? batch.interleave : 1,
          leg.level == program_.zpd_level ? batch.zpd : nullptr,
          has_flags ? flags_[leg.level] : nullptr};
}

void Relay::run_head(Index number, const Batch& batch, Executor& executor) const {
  const Schedule::Leg& leg = legs_[number];
  const auto& head = std::get<Schedule::HeadLeg>(leg.work);
  const Rows rows = rows_for(leg, batch);
  const step::Store pairs{outputs_[number], head.stores_float64, leg.width, rows.format.parts(), 1};
  const step::Store planes{outputs_[number], head.stores_float64, rows.samples, 1,
                           rows.pixels * rows.samples};
  executor.run_head({head.start, head.steps, head.stores_planes ? planes : pairs}, rows);
}

void Relay::run_chain(Index number, const Batch& batch, Executor& executor) const {
  const Schedule::Leg& leg = legs_[number];
  const auto& chain = std::get<Schedule::ChainLeg>(leg.work);
  ChainJob job{chain.chain,
               rows_for(leg, batch),
               chain.given_zpd,
               static_cast<float*>(outputs_[number]),
               chain.ratio ? &*chain.ratio : nullptr,
               &leg == &legs_.back()};
  executor.run_chain(job);
  if (!program_.format.is_complex) return;
  job.rows.data = static_cast<const float*>(job.rows.data) + job.rows.pixels * job.rows.samples;
  job.spectra += job.rows.pixels * leg.width;
  executor.run_chain(job);
}

void Relay::run_step(Index number, Executor& executor) const {
  const Schedule::Leg& leg = legs_[number];
  step::Values values{nullptr,
                      outputs_[number],
                      0,
                      static_cast<int>(leg.width),
                      volume(regions_[leg.level].extent),
                      nullptr,
                      flags_[leg.level],
                      &leg == &legs_.back()};
  if (leg.source >= 0) {
    values.input = outputs_[leg.source];
    values.input_width = static_cast<int>(legs_[leg.source].width);
    values.input_flags = flags_[legs_[leg.source].level];
  }
  executor.run_step(std::get<ValueStep>(leg.work), values);
}

void Relay::run_correlation(Index number, Executor& executor) const {
  const Schedule::Leg& leg = legs_[number];
  const bool is_complex = program_.format.is_complex;
  for (Index pass = 0; pass < program_.passes; ++pass) {
    executor.run_correlation(
        {static_cast<const float*>(outputs_[leg.source]), is_complex},
        {static_cast<float*>(outputs_[number]), is_complex || reference_is_complex_},
        volume(regions_[leg.level].extent));
  }
}

void Relay::run_calls(Index number, const Batch& batch, Residence residence) const {
  const Schedule::Leg& leg = legs_[number];
  const auto& [start, extent] = regions_[leg.level];
  for (const auto& [op, is_complex] : leg.calls) {
    const SampleFormat format{SampleType::float32, is_complex};
    const Shape shape = with_axis(extent, std::ssize(extent), leg.width / format.parts());
    (*op.callback)({{outputs_[number], format, shape, residence.memory},
                    start,
                    op.has_zpd ? batch.zpd : nullptr,
                    flags_[leg.level],
                    residence.stream});
  }
}

void Relay::inherit_flags(Index level, const Batch& batch, Executor& executor) const {
  for (const TableSlot slot : inherited_flags_) {
    if (program_.tables[slot].level != level) continue;
    step::InheritFlags inherit{{slot}};
    aim(inherit.flags, program_.tables[slot], batch.tables[slot], regions_[level]);
    executor.run_step(inherit, {nullptr, nullptr, 0, 0, volume(regions_[level].extent),
                                flags_[level], flags_[level], false});
  }
}

}  // namespace centerburst
