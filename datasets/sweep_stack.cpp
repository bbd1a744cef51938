#include "datasets/sweep_stack.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "core/error.hpp"
#include "datasets/formats/samples.hpp"
#include "datasets/formats/text.hpp"
#include "datasets/sweep_comparison.hpp"

namespace centerburst {
namespace {

/// A process may keep far fewer files open than a measurement can have.
constexpr std::size_t most_open_sweep_files = 32;
/// So much of a file is read at once, which repays opening it.
constexpr Index sweep_piece_bytes = mebibyte;

class SweepStack final : public CubeReader {
 public:
  SweepStack(SweepFiles files, const SweepLayout& layout, std::vector<std::string> doubts)
      : files_(std::move(files)),
        layout_(layout),
        file_shape_(with_sweeps(layout.stored, layout.sweeps)),
        info_(files_.first->info()),
        measurement_(files_.first->measurement()) {
    const SweepComparison comparison = visit_files();
    info_.shape = with_sweeps(file_shape_, layout_.sweeps * std::ssize(files_.names));
    formats::check_shape(info_.shape, "the stack of the sweeps", files_.keys.path);
    info_.format = comparison.format();
    info_.saturation = comparison.saturation();
    if (open_.empty()) read_in_whole_pieces();
    piece_ = grow_cell(file_shape_, info_.block, sweep_piece_bytes / info_.format.bytes());

    attributes_ = comparison.attributes();
    std::ranges::copy(comparison.doubts(), std::back_inserter(doubts));
    measurement_.doubts = std::move(doubts);
    if (measurement_.opd_axis) measurement_.opd_axis = layout_.opd_axis;
    measurement_.sweep_axis = layout_.sweep_axis;
    measurement_.frame_axis.reset();
  }

  [[nodiscard]] const CubeInfo& info() const override { return info_; }
  [[nodiscard]] std::vector<Attribute> attributes() const override { return attributes_; }
  [[nodiscard]] Measurement measurement() const override { return measurement_; }
  [[nodiscard]] Index scratch_bytes() const override {
    // Widening a piece takes it in both types.
    return file_scratch_bytes_ + 2 * volume(piece_) * info_.format.bytes();
  }

  [[nodiscard]] Axis describe_axis(Index axis) const override {
    if (axis == layout_.sweep_axis) return {"sweep", {}, names_of_sweeps()};
    // From the end, since an axis that the files gain comes first.
    Shape own = files_.first->info().shape;
    for (Index place = std::ssize(file_shape_) - 1; place >= axis && !own.empty(); --place) {
      if (layout_.stored[place] != own.back()) continue;
      own.pop_back();
      if (place == axis) return files_.first->describe_axis(std::ssize(own));
    }
    return {};
  }

  [[nodiscard]] std::vector<std::string> why_missing() const override {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> reasons;
    reasons.reserve(first_missing_.size());
    for (const auto& [reason, file] : first_missing_)
      reasons.push_back(fmt::format("{}, first in {}", reason, label_of(file)));
    return reasons;
  }

  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override {
    const Grid pieces(file_shape_, piece_);
    const Grid places(info_.shape, file_shape_);
    std::vector<std::byte> samples;
    places.for_each_touched(box, [&](Index file) {
      const std::shared_ptr<const CubeReader> cube = open_.empty() ? reopen(file) : open_[file];
      const std::shared_ptr<const Source> source = as_laid_out(cube);
      Box wanted = box;
      wanted.start[layout_.sweep_axis] -= file * layout_.sweeps;
      const Box own = intersect(wanted, Box::whole(file_shape_));
      pieces.for_each_touched(own, [&](Index number) {
        const Box piece = intersect(pieces[number], own);
        const Index width = info_.format.bytes();
        if (cube->info().format != info_.format)
          return copy_overlap(piece, read_as_doubles(*source, piece).data(), wanted, target, width);
        samples.resize(volume(piece.extent) * width);
        source->read(piece, samples.data(), scratch);
        copy_overlap(piece, samples.data(), wanted, target, width);
      });
      note_missing(*cube, file);
    });
  }

 private:
  [[nodiscard]] Shape with_sweeps(Shape shape, Index sweeps) const {
    shape[layout_.sweep_axis] = sweeps;
    return shape;
  }

  [[nodiscard]] std::shared_ptr<const Source> as_laid_out(
      std::shared_ptr<const CubeReader> cube) const {
    return repeat_source(std::move(cube), layout_.stored, file_shape_);
  }

  /// Opens each once, and keeps them open if they are few.
  SweepComparison visit_files() {
    SweepComparison comparison(files_);
    std::vector<std::string> distinct;
    std::set<std::vector<std::filesystem::path>> seen;
    info_.files.clear();
    for (const std::string& name : files_.names) {
      const bool is_first = seen.empty();
      const std::shared_ptr<const CubeReader> cube = is_first ? files_.first : files_.open(name);
      // A pattern may match both a header and its data, which are one sweep.
      if (!seen.insert(cube->info().files).second) continue;
      if (!is_first) comparison.add(*cube, name);
      distinct.push_back(name);
      std::ranges::copy(cube->info().files, std::back_inserter(info_.files));

      const Storage storage = as_laid_out(cube)->storage();
      file_scratch_bytes_ = std::max(file_scratch_bytes_, storage.scratch_bytes);
      if (is_first || (storage.blocks_are_packed && !info_.blocks_are_packed)) {
        info_.block = storage.block;
        info_.blocks_are_packed = storage.blocks_are_packed;
      }
      open_.push_back(cube);
      if (info_.files.size() > most_open_sweep_files) open_.clear();
    }
    files_.names = std::move(distinct);
    return comparison;
  }

  /// Tiles have the fewer pixels the more sweeps there are, and each would open every file. As
  /// packed blocks, the pieces are read once, whatever the tiles.
  void read_in_whole_pieces() {
    Shape granule = info_.block;
    if (!info_.blocks_are_packed) {
      granule = Shape(granule.size(), 1);
      granule[layout_.opd_axis] = file_shape_[layout_.opd_axis];
    }
    info_.block = grow_cell(file_shape_, granule, sweep_piece_bytes / info_.format.bytes());
    info_.blocks_are_packed = true;
  }

  [[nodiscard]] std::shared_ptr<const CubeReader> reopen(Index file) const {
    auto cube = files_.open(files_.names[file]);
    const CubeInfo& now = cube->info();
    const bool can_widen = info_.format.type == SampleType::float64 &&
                           now.format.is_complex == info_.format.is_complex;
    if (now.shape != files_.first->info().shape || (now.format != info_.format && !can_widen)) {
      fail(ErrorKind::input, "{} has changed during the run. Run again when it is at rest.",
           files_.names[file]);
    }
    return cube;
  }

  void note_missing(const CubeReader& cube, Index file) const {
    for (const std::string& reason : cube.why_missing()) {
      const std::scoped_lock lock(mutex_);
      Index& first = first_missing_.try_emplace(reason, file).first->second;
      first = std::min(first, file);
    }
  }

  [[nodiscard]] std::string label_of(Index file) const { return files_.label(files_.names[file]); }

  [[nodiscard]] std::vector<std::string> names_of_sweeps() const {
    std::vector<std::string> names;
    for (Index file = 0; file < std::ssize(files_.names); ++file)
      names.insert(names.end(), layout_.sweeps, label_of(file));
    return names;
  }

  SweepFiles files_;
  SweepLayout layout_;
  /// Of one file's place in the cube.
  Shape file_shape_;
  CubeInfo info_;
  Measurement measurement_;
  std::vector<Attribute> attributes_;
  /// All files, or none.
  std::vector<std::shared_ptr<const CubeReader>> open_;
  Shape piece_;
  Index file_scratch_bytes_ = 0;
  mutable std::mutex mutex_;
  /// For each reason why samples are missing, the first file with it.
  mutable std::map<std::string, Index> first_missing_;
};

}  // namespace

SweepFiles::SweepFiles(std::vector<std::string> files, std::optional<std::string> wanted,
                       CubeKeys named_by)
    : names(std::move(files)),
      dataset(std::move(wanted)),
      keys(std::move(named_by)),
      first(open(names.front())) {
  std::string_view common = names.front();
  for (const std::string_view name : names)
    common = {common.begin(), std::ranges::mismatch(common, name).in1};
  common_length = common.rfind('/') + 1;
}

std::string SweepFiles::label(const std::string& name) const {
  return formats::to_utf8(name.substr(common_length));
}

std::shared_ptr<const CubeReader> stack_sweeps(SweepFiles files, const SweepLayout& layout,
                                               std::vector<std::string> doubts) {
  return std::make_shared<SweepStack>(std::move(files), layout, std::move(doubts));
}

}  // namespace centerburst
