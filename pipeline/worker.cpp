#include "pipeline/worker.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>

namespace centerburst::engine {
namespace {

/// The GPU moves runs of this length in pinned memory faster than the host can gather them.
constexpr Index least_run_bytes = kibibyte;

bool gpu_can_reach(const ResidentArray& array, const Box& box, Index element_bytes) {
  Index run = element_bytes;
  for (Index axis = std::ssize(box.extent) - 1; axis >= 0; --axis) {
    run *= box.extent[axis];
    if (box.extent[axis] < array.box.extent[axis]) break;
  }
  const auto* first = static_cast<const std::byte*>(array.data);
  return run >= least_run_bytes && cuda::is_pinned(first) &&
         cuda::is_pinned(first + volume(array.box.extent) * element_bytes - 1);
}

}  // namespace

Worker::Worker(const Plan& plan, const Chain& chain, const Shape& extent, Memory memory)
    : plan_(plan),
      chain_(chain),
      program_(chain.program),
      setup_(plan.setup(chain)),
      extent_(extent),
      memory_(memory),
      executor_(plan.backend(chain).make_executor(extent, memory)),
      buffer_(program_, extent, &plan.backend(chain)),
      rows_(plan),
      validator_(chain, plan.processor().run().get<double>("tolerance")),
      note_taker_(chain) {
  scratch_.mapped_bytes = setup_.tiling.mapped_bytes;
  const bool is_gpu = plan.processor().kind() == BackendKind::cuda;
  for (TableSlot slot = 0; slot < std::ssize(program_.tables); ++slot) {
    const Table& table = plan.table(program_.tables[slot].number);
    const auto whole = table.whole(is_gpu ? Memory::device : Memory::host);
    tile_.tables.push_back(whole ? *whole : TablePart{buffer_.table(slot)});
  }
  if (memory == Memory::device) {
    prepare_for_device();
  } else {
    tile_.zpd = buffer_.zpd();
    tile_.flags = buffer_.flags();
    if (!program_.gathers.empty())
      own_zpds_.resize(program_.most_pixels(program_.zpd_level, extent));
  }
  tally_.seconds.setup = watch_.lap();
}

void Worker::reserve(bool copies_samples, bool copies_spectra) {
  if (copies_samples) buffer_.samples();
  if (copies_spectra) buffer_.spectra();
  tally_.seconds.setup += watch_.lap();
}

void Worker::prepare_for_device() {
  tile_.box = Box::whole(extent_);
  std::vector<Index> positions;
  for (const Index pixel : setup_.sample)
    positions.insert(positions.end(), {pixel, zpd_position(pixel)});
  device_sample_ =
      cuda::allocate_on_device(std::ssize(positions) * size_of<Index>, positions.data());
  device_zpd_ = cuda::allocate_on_device(program_.most_pixels(program_.zpd_level, extent_) *
                                         size_of<std::int32_t>);
  device_flags_ = cuda::allocate_on_device(volume(extent_) * size_of<std::uint32_t>);

  // A kernel's first launch loads it, which may synchronise. Two pixels along each axis need them
  // all.
  Shape few = extent_;
  for (Index& length : few) length = std::min<Index>(length, 2);
  const auto samples =
      cuda::allocate_on_device(program_.most_pixels(0, few) * program_.input_bytes());
  const auto spectra = cuda::allocate_on_device(volume(few) * program_.output_bytes());
  executor_->run(
      {.box = Box::whole(few),
       .samples = samples.get(),
       .interleave = plan_.geometry().interleave(program_.region(0, Box::whole(few)).extent),
       .spectra = reinterpret_cast<float*>(spectra.get()),
       .zpd = reinterpret_cast<std::int32_t*>(device_zpd_.get()),
       .flags = reinterpret_cast<std::uint32_t*>(device_flags_.get()),
       .tables = tile_.tables,
       .is_warm_up = true});
  cuda::wait_for(nullptr);
}

void Worker::restore(const Box& pixels, const TileRoute& route) {
  watch_.lap();
  tile_.box = pixels;
  tile_.stream = route.stream;
  tile_.verdicts = route.verdicts;
  host_verdicts_ = route.host_verdicts;
  aim_tables(pixels);
  load_samples(route.source);
  aim_results(route.sink);
  tally_.seconds.read += watch_.lap();

  tally_.seconds.tiles += executor_->run(tile_);
  watch_.lap();

  if (route.validates) validate_tile();
  inspect(route.digest);
  if (route.observer != nullptr) (*route.observer)(tile_);
  tally_.seconds.validate += watch_.lap();

  if (memory_ == Memory::host) store(route.sink);
  tally_.seconds.write += watch_.lap();
}

void Worker::aim_tables(const Box& pixels) {
  for (TableSlot slot = 0; slot < std::ssize(program_.tables); ++slot) {
    const TableLayout& layout = program_.tables[slot];
    TablePart& held = tile_.tables[slot];
    // All rows are there, or those that the last tile needed too.
    if (held.box == Box::whole(layout.pixels)) continue;
    const Box part = program_.table_part(slot, pixels);
    if (held.box == part) continue;
    rows_.read(layout.number, part, buffer_.table(slot));
    held.box = part;
  }
}

void Worker::load_samples(const Source& source) {
  const Box inputs = program_.region(0, tile_.box);
  const Box box = plan_.geometry().samples_of(inputs);
  const Index sample_bytes = program_.format.bytes();
  tile_.interleave = plan_.geometry().interleave(inputs.extent);
  tile_.samples_part.reset();
  if (const auto array = source.resident(); array && intersect(box, array->box) == box) {
    const auto* first = static_cast<const std::byte*>(array->data);
    if (is_contiguous(box, array->box.extent)) {
      tile_.samples = first + array->box.offset_of(box.start) * sample_bytes;
      return;
    }
    if (plan_.processor().kind() == BackendKind::cuda && gpu_can_reach(*array, box, sample_bytes)) {
      tile_.samples = first;
      tile_.samples_part = {array->box, box};
      return;
    }
  }
  tile_.samples = buffer_.samples();
  source.read(box, buffer_.samples(), scratch_);
}

void Worker::aim_results(Sink& sink) {
  tile_.spectra = static_cast<float*>(sink.place(chain_.part(), tile_.box));
  tile_.spectra_array.reset();
  if (memory_ == Memory::host) {
    if (tile_.spectra == nullptr) aim_scattered_spectra(sink);
    return;
  }
  const auto place_or = [&](Part part, const Box& pixels, const cuda::DeviceBuffer& own) {
    void* place = chain_.part() == Part::spectra ? sink.place(part, pixels) : nullptr;
    return place != nullptr ? place : own.get();
  };
  tile_.zpd =
      static_cast<std::int32_t*>(place_or(Part::zpd, chain_.own_zpds(tile_.box), device_zpd_));
  tile_.flags = static_cast<std::uint32_t*>(place_or(Part::flags, tile_.box, device_flags_));
}

void Worker::aim_scattered_spectra(Sink& sink) {
  const Box all = Box::whole(setup_.pixels);
  // A table's rows are still to be changed on the host.
  const bool may_scatter = plan_.processor().kind() == BackendKind::cuda && !chain_.makes_table;
  void* array = may_scatter ? sink.place(chain_.part(), all) : nullptr;
  if (array != nullptr && gpu_can_reach({array, all}, tile_.box, program_.output_bytes())) {
    tile_.spectra = static_cast<float*>(array);
    tile_.spectra_array = all;
  } else {
    tile_.spectra = buffer_.spectra();
  }
}

void Worker::validate_tile() {
  // The noise and the phase come from samples that the spectra have had checked.
  const bool takes_notes = chain_.part() == Part::spectra;
  Index next = 0;
  const auto validate_all_before = [&](Index end) {
    for (; plan_.validate() == Validate::all && next < end; ++next) validate(next, {});
  };
  for_each_sampled([&](Index place, Index pixel) {
    validate_all_before(pixel);
    validate(pixel, takes_notes ? std::optional(place) : std::nullopt);
    ++next;
  });
  validate_all_before(tile_.pixels());
}

void Worker::inspect(std::int32_t* digest) {
  if (memory_ == Memory::device) {
    if (digest == nullptr) return;
    return cuda::enqueue_digest({tile_.spectra, program_.output_floats, tile_.pixels(), tile_.flags,
                                 tile_.zpd, reinterpret_cast<const Index*>(device_sample_.get()),
                                 static_cast<int>(setup_.sample.size()), digest,
                                 tile_.verdicts.data(), rejectable_sweeps(), zpd_sweep_stride()},
                                tile_.stream);
  }
  const std::int32_t* zpds =
      tile_.zpd + first_kept(tile_.verdicts.data(), rejectable_sweeps()) * zpd_sweep_stride();
  count_pixels(zpds);
  if (digest == nullptr) return;
  for_each_run(tile_.spectra_box(), tile_.box, [&](const ContiguousRun& run) {
    const Index floats = program_.output_floats;
    const float* first = tile_.spectra + run.source * floats;
    has_value_ = has_value_ || std::any_of(first, first + run.length * floats,
                                           [](float value) { return !std::isnan(value); });
  });
  for_each_sampled([&](Index number, Index pixel) {
    if ((tile_.flags[pixel] & flag::unusable) == 0)
      digest[1 + 2 * number] = zpds[zpd_position(pixel)];
    digest[2 + 2 * number] = static_cast<std::int32_t>(tile_.flags[pixel]);
  });
}

void Worker::count_pixels(const std::int32_t* zpds) {
  tally_.flagged.count(std::span(tile_.flags, tile_.pixels()));
  if (!chain_.output.zpd_level) return;
  const int bits = Census::stretch_bits(program_.even_samples);
  for_each_run(program_.region(program_.zpd_level, tile_.box), tile_.box,
               [&](const ContiguousRun& run) {
                 for (Index i = 0; i < run.length; ++i)
                   tally_.census.count(tile_.flags[run.target + i], zpds[run.source + i], bits);
               });
}

void Worker::validate(Index pixel, std::optional<Index> place) {
  Shape position = tile_.box.point_at(pixel);
  if (chain_.output.is_averaged) position = without_axis(position, *chain_.output.sweep_axis);
  const std::string name = fmt::format("pixel [{}]{}{}", fmt::join(position, ", "),
                                       chain_.subject.empty() ? "" : " of ", chain_.subject);
  const auto check = [&](const Tile& tile, Index number) {
    validator_.check(
        tile, number, name,
        place ? note_taker_.follow(tile, number, *place, std::ssize(setup_.sample)) : nullptr);
  };
  if (memory_ == Memory::host && !tile_.samples_part && !tile_.spectra_array)
    return check(with_host_tables(tile_), pixel);
  TileBuffer copy(program_, Shape(extent_.size(), 1));
  Tile alone = with_host_tables(copy.copy_pixel(tile_, pixel, plan_.geometry(), memory_));
  alone.verdicts = host_verdicts_;
  check(alone, 0);
}

ValidationTally Worker::check_noise(Index job, std::span<const SweepVerdict> verdicts) {
  if (memory_ == Memory::device) {
    constexpr Index few_pixels = 8;
    return Worker(plan_, chain_, grow_cell(extent_, Shape(extent_.size(), 1), few_pixels),
                  Memory::host)
        .check_noise(job, verdicts);
  }
  watch_.lap();
  Validator validator(chain_, plan_.processor().run().get<double>("tolerance"));
  validator.check_noise(
      job, plan_.setup(chain_).pixels, extent_, [&](const Box& pixels, Index first_pixel) {
        aim_tables(pixels);
        Tile tile = buffer_.make_tile(
            pixels, plan_.geometry().interleave(program_.region(0, pixels).extent));
        tile.tables = tile_.tables;
        tile.verdicts = verdicts;
        fill_with_noise(program_, tile, first_pixel, buffer_.samples());
        executor_->run(tile);
        return with_host_tables(tile);
      });
  tally_.seconds.validate += watch_.lap();
  return validator.tally();
}

Tile Worker::with_host_tables(Tile tile) const {
  for (TableSlot slot = 0; slot < std::ssize(tile.tables); ++slot) {
    if (tile.tables[slot].memory == Memory::device)
      tile.tables[slot] = *plan_.table(program_.tables[slot].number).whole(Memory::host);
  }
  return tile;
}

void Worker::store(Sink& sink) {
  const Part part = chain_.part();
  if (chain_.makes_table) finish_source(chain_, tile_);
  if (sink.wants(part) && !tile_.spectra_array && tile_.spectra != sink.place(part, tile_.box))
    sink.write(part, tile_.box, tile_.spectra);
  if (part != Part::spectra) return;
  if (sink.wants(Part::flags)) sink.write(Part::flags, tile_.box, tile_.flags);
  if (!sink.wants(Part::zpd)) return;
  // The ZPDs of other tiles' pixels are other threads' to write.
  const Box found = program_.region(program_.zpd_level, tile_.box);
  const Box own = chain_.own_zpds(tile_.box);
  if (own != found) copy_overlap(found, tile_.zpd, own, own_zpds_.data(), size_of<std::int32_t>);
  sink.write(Part::zpd, own, own != found ? own_zpds_.data() : tile_.zpd);
}

void Worker::recall(const Box& pixels, const TileRoute& route) {
  tally_.earlier_pixels += volume(pixels.extent);
  has_value_ = true;
  if (chain_.part() != Part::spectra) return;
  route.sink.read_flags(pixels, buffer_.flags());
  const std::span flags(buffer_.flags(), volume(pixels.extent));
  tally_.flagged.count(flags);
  for (const std::uint32_t own : flags) tally_.census.count(own, -1, 0);
}

void Worker::forget_run() {
  tally_ = {};
  has_value_ = false;
  validator_.forget();
  note_taker_.forget();
}

Tally Worker::tally() const {
  Tally tally = tally_;
  tally.validation = validator_.tally();
  tally.workers = 1;
  return tally;
}

void Worker::for_each_sampled(FunctionRef<void(Index, Index)> visit) const {
  const std::vector<Index>& sample = setup_.sample;
  for_each_run(Box::whole(setup_.pixels), tile_.box, [&](const ContiguousRun& run) {
    for (auto number = std::ranges::lower_bound(sample, run.source);
         number != sample.end() && *number < run.source + run.length; ++number)
      visit(number - sample.begin(), run.target + *number - run.source);
  });
}

int Worker::rejectable_sweeps() const {
  const Signal& output = chain_.output;
  return output.is_averaged && !output.is_co_added ? static_cast<int>(tile_.verdicts.size()) : 0;
}

Index Worker::zpd_sweep_stride() const {
  if (rejectable_sweeps() == 0) return 0;
  const Shape extent = program_.region(program_.zpd_level, tile_.box).extent;
  return volume({extent.begin() + program_.sweep_axis.value() + 1, extent.end()});
}

Index Worker::zpd_position(Index pixel) const {
  return program_.region(program_.zpd_level, tile_.box).offset_of(tile_.box.point_at(pixel));
}

}  // namespace centerburst::engine
