#include "pipeline/checks/trial.hpp"

#include <map>

#include "pipeline/checks/blackbodies.hpp"
#include "pipeline/checks/note_taker.hpp"
#include "pipeline/checks/verdicts.hpp"
#include "pipeline/survey/surveyor.hpp"
#include "pipeline/tile_buffer.hpp"
#include "pipeline/validator.hpp"

namespace centerburst::engine {
namespace {

constexpr Index most_tried_pixels = 64;
constexpr Index most_blackbody_pixels = 8;
/// What the pixels should take together, and what one alone may.
constexpr double wanted_trial_bytes = 512 * mebibyte;
constexpr double most_trial_bytes = 2048 * mebibyte;
/// What a read costs at least, and what the reference's work on a sample does, as bytes to read.
constexpr double read_call_bytes = 2 * kibibyte;
constexpr double reference_sample_bytes = 64;

double cost_of_pixel(const Plan& plan, const Chain& chain, const Source& source) {
  const Storage storage = source.storage();
  const Box box = plan.geometry().samples_of(
      chain.program.region(0, Box::at(Shape(chain.output.pixels.size(), 0))));
  double reads = 1;
  for (Index axis = 0; axis < std::ssize(box.extent); ++axis) {
    const bool is_one_run = !storage.blocks_are_packed && axis + 1 == std::ssize(box.extent);
    if (!is_one_run)
      reads *= static_cast<double>(
          ceil_div(box.extent[axis], storage.blocks_are_packed ? storage.block[axis] : 1));
  }
  const auto block_bytes = static_cast<double>(
      storage.blocks_are_packed ? volume(storage.block) * storage.format.bytes() : 0);
  return reads * std::max(block_bytes, read_call_bytes) +
         reference_sample_bytes *
             static_cast<double>(chain.program.inputs_per_pixel() * chain.longest);
}

Index affordable_pixels(const Plan& plan, const Source& input, Index inputs) {
  if (plan.validate() == Validate::none || plan.pending_motion()) return 0;
  double cost = cost_of_pixel(plan, plan.spectra(), input);
  // A source is read once for its values and once for its flags.
  for (const TableOrigin& table : plan.table_origins()) {
    if (table.chain) cost += 2 * cost_of_pixel(plan, *table.chain, *table.chain->source);
  }
  return cost > most_trial_bytes
             ? 0
             : std::clamp<Index>(
                   static_cast<Index>(wanted_trial_bytes / cost / static_cast<double>(inputs)), 1,
                   most_tried_pixels);
}

class Trial {
 public:
  Trial(const Plan& plan, const Source& input) : plan_(plan), input_(input) {}

  CheckList run(Index pixels) && {
    const auto read = [&](Index table, const Box& box, std::byte* rows) {
      read_rows(table, box, rows);
    };
    if (pixels > 0) survey(read);
    const Chain& spectra = plan_.spectra();
    const std::vector<Index> sample = thinned(plan_.setup(spectra).sample, pixels);
    sample_size_ = std::ssize(sample);
    for (; place_ < sample_size_; ++place_)
      restore(spectra, Box::at(unravel(sample[place_], spectra.output.pixels)));

    CheckList checks = judge(spectra);
    if (surveys_) {
      checks += check_verdicts("", plan_.chains().arrays.front().tasks, verdicts_);
      checks += surveys_->checks();
    }
    for (const TableOrigin& table : plan_.table_origins()) {
      if (table.chain) checks += judge(*table.chain);
    }
    check_blackbodies(plan_.config(), spectra, std::min(pixels, most_blackbody_pixels), read,
                      checks);
    return checks;
  }

 private:
  struct Observed {
    explicit Observed(const Chain& chain) : taker(chain) {}

    NoteTaker taker;
    Census census;
    /// A source's pixel can serve several of the input's.
    std::vector<Shape> seen;
  };

  void survey(TableReader read) {
    const Processor cpu(BackendKind::cpu, plan_.processor().run());
    surveys_.emplace(plan_.chains(), cpu, read);
    verdicts_.resize(plan_.surveyed_sweeps());
    if (!verdicts_.empty())
      Surveyor(plan_.chains(), 0, cpu, read, surveys_->views()).survey(input_, verdicts_);
  }

  Observed& observed(const Chain& chain) {
    return observed_.try_emplace(&chain, chain).first->second;
  }

  CheckList judge(const Chain& chain) {
    SampleNotes notes = observed(chain).taker.notes();
    notes.sort();
    return check_chain(chain, observed(chain).census, notes);
  }

  /// The result is the pixel's tile, which lies in the buffer.
  std::pair<TileBuffer, Tile> restore(const Chain& chain, const Box& pixel) {
    const Program& program = chain.program;
    const Box inputs = program.region(0, pixel);
    TileBuffer buffer(program, pixel.extent);
    Tile tile = buffer.make_tile(pixel, plan_.geometry().interleave(inputs.extent));
    (chain.source ? *chain.source : input_)
        .read(plan_.geometry().samples_of(inputs), buffer.samples(), scratch_);
    for (TableSlot slot = 0; slot < std::ssize(program.tables); ++slot) {
      tile.tables.push_back({buffer.table(slot), program.table_part(slot, pixel)});
      read_rows(program.tables[slot].number, tile.tables.back().box, buffer.table(slot));
    }
    tile.verdicts = chain.source ? surveys_.value().verdicts(chain.array) : verdicts_;
    Observed& own = observed(chain);
    const bool is_new = place_ < sample_size_ && std::ranges::count(own.seen, pixel.start) == 0;
    restore_by_reference(chain, tile,
                         is_new ? own.taker.follow(tile, 0, place_, sample_size_) : nullptr);
    if (is_new) {
      own.seen.push_back(pixel.start);
      own.census.count(tile.flags[0],
                       tile.zpd[program.region(program.zpd_level, pixel).offset_of(pixel.start)],
                       Census::stretch_bits(program.even_samples));
    }
    return {std::move(buffer), std::move(tile)};
  }

  /// As Table::read.
  void read_rows(Index table, const Box& pixels, std::byte* rows) {
    const TableOrigin& origin = plan_.table_origins()[table];
    const TableLayout& layout = origin.layout;
    const bool has_flags = origin.holds_flags_of_source();
    const std::optional<Chain>& chain = plan_.table_origins()[has_flags ? table - 1 : table].chain;
    for_each_point(pixels, [&](Shape point) {
      std::ranges::transform(point, layout.pixels, point.begin(), std::modulus<>());
      const auto append = [&](const void* row) {
        rows = std::copy_n(static_cast<const std::byte*>(row), layout.row_bytes(), rows);
      };
      if (!chain)
        return append(map_rows(origin, origin.map.get(), plan_.geometry(), Box::at(point)).data());
      const auto [buffer, tile] = restore(*chain, Box::at(point));
      finish_source(*chain, tile);
      if (has_flags) return append(tile.flags);
      chain->product == Product::zpd ? append(tile.zpd) : append(tile.spectra);
    });
  }

  const Plan& plan_;
  const Source& input_;
  ReadScratch scratch_;
  std::optional<SourceSurveys> surveys_;
  /// On the input's sweeps.
  std::vector<SweepVerdict> verdicts_;
  std::map<const Chain*, Observed> observed_;
  Index place_ = 0;
  Index sample_size_ = 0;
};

}  // namespace

CheckList try_checks(const Plan& plan, const Source& input, Index inputs) {
  return Trial(plan, input).run(affordable_pixels(plan, input, inputs));
}

}  // namespace centerburst::engine
