#include "datasets/hdf5/gaps.hpp"

#include <algorithm>

namespace centerburst::hdf5 {
namespace {

/// Each is looked up if some are missing.
constexpr Index most_searched_chunks = Index{1} << 24;

/// Adds the boxes that the elements from `first` to before `end` fill in a row-major array.
void add_run(const Shape& shape, Index first, Index end, std::vector<Box>& boxes) {
  while (first < end) {
    Box box = Box::at(unravel(first, shape));
    for (Index axis = std::ssize(shape) - 1; axis >= 0; --axis) {
      box.extent[axis] =
          std::min(shape[axis] - box.start[axis], (end - first) / volume(box.extent));
      if (box.extent[axis] < shape[axis]) break;
    }
    first += volume(boxes.emplace_back(box).extent);
  }
}

std::vector<Box> unwritten_chunks(hid_t dataset, const Shape& shape, const Shape& chunk) {
  const Grid chunks(shape, chunk);
  const auto is_written = [&](Index number) {
    hsize_t bytes = 0;
    return H5Dget_chunk_storage_size(dataset, to_sizes(chunks[number].start).data(), &bytes) >= 0 &&
           bytes > 0;
  };
  Shape counts = shape;
  std::ranges::transform(shape, chunk, counts.begin(), ceil_div);
  std::vector<Box> boxes;
  for (Index first = 0, end = 0; first < chunks.size(); first = end + 1) {
    for (end = first; end < chunks.size() && !is_written(end);) ++end;
    add_run(counts, first, end, boxes);
  }
  for (Box& box : boxes) {
    for (Shape* numbers : {&box.start, &box.extent})
      std::ranges::transform(*numbers, chunk, numbers->begin(), std::multiplies<>());
    box = intersect(box, Box::whole(shape));
  }
  return boxes;
}

Id space_with(const Shape& shape, const Box& selected) {
  Id space = make_space(shape);
  select_box(space, H5S_SELECT_SET, selected);
  return space;
}

Box bounds_of(hid_t selection) {
  std::vector<hsize_t> first(H5Sget_simple_extent_ndims(selection));
  std::vector<hsize_t> last(first.size());
  H5Sget_select_bounds(selection, first.data(), last.data());
  Box box = Box::at({first.begin(), first.end()});
  for (std::size_t axis = 0; axis < first.size(); ++axis)
    box.extent[axis] += static_cast<Index>(last[axis] - first[axis]);
  return box;
}

/// A selection that goes on for ever along one axis, in equal blocks or as a single one.
class EndlessSelection {
 public:
  explicit EndlessSelection(hid_t space) : space_(space) {
    const auto rank = static_cast<std::size_t>(H5Sget_simple_extent_ndims(space));
    if (H5Sget_select_type(space) != H5S_SEL_HYPERSLABS || H5Sis_regular_hyperslab(space) <= 0)
      return;
    for (auto* numbers : {&start_, &stride_, &count_, &block_}) numbers->resize(rank);
    H5Sget_regular_hyperslab(space, start_.data(), stride_.data(), count_.data(), block_.data());
    for (std::size_t axis = 0; axis < rank; ++axis) {
      if (count_[axis] == H5S_UNLIMITED || block_[axis] == H5S_UNLIMITED) axis_ = axis;
    }
  }

  /// False for a selection that ends.
  explicit operator bool() const { return axis_.has_value(); }

  /// How many positions along the axis it takes of an array.
  [[nodiscard]] hsize_t positions_within(const Shape& shape) const {
    const std::size_t axis = axis_.value();
    const hsize_t room = std::max<hsize_t>(shape[axis], start_[axis]) - start_[axis];
    return block_[axis] == H5S_UNLIMITED
               ? room
               : room / stride_[axis] * block_[axis] + std::min(room % stride_[axis], block_[axis]);
  }

  /// Makes the space's selection end after so many.
  void keep_positions(hsize_t count) const {
    const hsize_t length = std::min(block_[axis_.value()], count);
    select(H5S_SELECT_SET, 0, count / length, length);
    if (count % length > 0) select(H5S_SELECT_OR, count / length, 1, count % length);
  }

  void keep_block(Index number) const { select(H5S_SELECT_SET, number, 1, block_[axis_.value()]); }

 private:
  void select(H5S_seloper_t operation, hsize_t first_block, hsize_t blocks, hsize_t length) const {
    const std::size_t axis = axis_.value();
    auto [start, count, block] = std::tuple(start_, count_, block_);
    start[axis] += first_block * stride_[axis];
    count[axis] = blocks;
    block[axis] = length;
    H5Sselect_hyperslab(space_, operation, start.data(), stride_.data(), count.data(),
                        block.data());
  }

  hid_t space_;
  std::vector<hsize_t> start_;
  std::vector<hsize_t> stride_;
  std::vector<hsize_t> count_;
  std::vector<hsize_t> block_;
  std::optional<std::size_t> axis_;
};

/// What a mapping that takes "all" of a source expects that to be. It can only be longer.
Shape expected_shape(hid_t source, hid_t target) {
  Shape shape = shape_of(source);
  const Index wanted = H5Sget_select_npoints(target);
  if (volume(shape) >= wanted || shape.empty()) return shape;
  const Shape row = squeezed(without_axis(shape, 0));
  const Box bounds = bounds_of(target);
  const Shape room = squeezed(bounds.extent);
  // The library would pour the values into the place in their order, and so shear them.
  if (volume(row) == 0 || wanted % volume(row) != 0 || row.size() > room.size() ||
      !std::equal(row.begin(), row.end(), room.end() - std::ssize(row))) {
    fail(ErrorKind::input,
         "{} in {} is {}, and a virtual dataset takes it for {}. Write one of them again.",
         path_of(source), file_of(source).string(), to_string(shape), to_string(bounds.extent));
  }
  shape.front() = wanted / volume(row);
  return shape;
}

}  // namespace

formats::Gaps find_unwritten(hid_t dataset, const std::string& title) {
  const Shape shape = shape_of(dataset);
  const Id properties(H5Dget_create_plist(dataset));
  formats::Gaps all{{Box::whole(shape)}, fmt::format("nothing was ever written to {}", title)};
  if (H5Pget_layout(properties) != H5D_CHUNKED)
    return H5Dget_storage_size(dataset) == 0 ? all : formats::Gaps{};
  const Shape chunk = chunk_shape(properties);
  const Index chunks = Grid(shape, chunk).size();
  hsize_t stored = 0;
  if (H5Dget_num_chunks(dataset, Id(H5Dget_space(dataset)), &stored) < 0 ||
      std::cmp_greater_equal(stored, chunks))
    return {};
  if (stored == 0) return all;
  const std::string reason =
      fmt::format("{} of the {} chunks of {} were never written", chunks - stored, chunks, title);
  if (chunks > most_searched_chunks)
    fail(ErrorKind::input, "{}. Copy the part that was into a dataset of its own.", reason);
  return {unwritten_chunks(dataset, shape, chunk), reason};
}

formats::Gaps find_external_gaps(hid_t dataset, std::span<const ExternalPart> parts) {
  const Shape shape = shape_of(dataset);
  const auto width = static_cast<Index>(H5Tget_size(Id(H5Dget_type(dataset))));
  formats::Gaps gaps;
  Index start = 0;
  for (const auto& [file, offset, bytes] : parts) {
    const Index wanted = std::min(bytes, volume(shape) * width - start);
    const auto size = static_cast<Index>(std::filesystem::file_size(file));
    if (wanted > 0 && size - offset < wanted) {
      add_run(shape, (start + std::max<Index>(size - offset, 0)) / width,
              ceil_div(start + wanted, width), gaps.boxes);
      gaps.reason =
          fmt::format("{} ends after {} of {} bytes", file.string(), size, offset + wanted);
    }
    start += wanted;
  }
  return gaps;
}

VirtualGaps::VirtualGaps(hid_t dataset)
    : shape_(shape_of(dataset)),
      unfilled_(space_with(shape_, Box::whole(shape_))),
      reason_("no source of the virtual dataset fills their place") {}

void VirtualGaps::cover(hid_t properties, std::size_t mapping, std::optional<Index> block,
                        hid_t source, const formats::Gaps& gaps) {
  const Shape stored = shape_of(source);
  Id target(H5Pget_virtual_vspace(properties, mapping));
  Id taken(H5Pget_virtual_srcspace(properties, mapping));
  if (H5Sget_select_type(target) == H5S_SEL_ALL)
    select_box(target, H5S_SELECT_SET, Box::whole(shape_));
  if (const EndlessSelection endless(target); endless && block) {
    endless.keep_block(*block);
  } else if (const EndlessSelection feed(taken); endless && feed) {
    const hsize_t positions = feed.positions_within(stored);
    if (positions == 0) return;
    endless.keep_positions(positions);
    feed.keep_positions(positions);
  }
  if (H5Sget_select_type(taken) == H5S_SEL_ALL) {
    const Shape expected = expected_shape(source, target);
    taken = expected.empty() ? Id() : space_with(expected, Box::whole(expected));
  }
  if (const Box needed = taken.is_valid() ? bounds_of(taken) : Box();
      !gaps.boxes.empty() || intersect(needed, Box::whole(stored)) != needed) {
    reason_ = !gaps.boxes.empty() ? gaps.reason
                                  : fmt::format("{} in {} is only {}", path_of(source),
                                                file_of(source).string(), to_string(stored));
    const Id present(H5Scopy(taken));
    select_box(present, H5S_SELECT_SET, Box::whole(stored));
    for (const Box& gap : gaps.boxes) select_box(present, H5S_SELECT_NOTB, gap);
    target = Id(H5Sselect_project_intersection(taken, target, present));
  }
  if (H5Sget_select_npoints(target) > 0 && H5Sget_select_npoints(unfilled_) > 0)
    H5Smodify_select(unfilled_, H5S_SELECT_NOTB, target);
}

formats::Gaps VirtualGaps::finish() const {
  if (H5Sget_select_npoints(unfilled_) <= 0) return {};
  const auto count = static_cast<hsize_t>(H5Sget_select_hyper_nblocks(unfilled_));
  const Index rank = std::ssize(shape_);
  std::vector<hsize_t> corners(2 * count * rank);
  H5Sget_select_hyper_blocklist(unfilled_, 0, count, corners.data());
  formats::Gaps gaps{{}, reason_};
  for (auto first = corners.begin(); first != corners.end(); first += 2 * rank) {
    Box& box = gaps.boxes.emplace_back(Box::at({first, first + rank}));
    for (Index axis = 0; axis < rank; ++axis)
      box.extent[axis] += static_cast<Index>(first[rank + axis] - first[axis]);
  }
  return gaps;
}

}  // namespace centerburst::hdf5
