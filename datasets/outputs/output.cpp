#include "datasets/outputs/output.hpp"

#include <fcntl.h>

#include <algorithm>

#include "core/error.hpp"

namespace centerburst {
namespace {

constexpr Index most_template_bytes = mebibyte;

bool are_alike(const std::vector<Axis>& some, const std::vector<Axis>& others) {
  const auto same_attribute = [](const Attribute& a, const Attribute& b) {
    return a.name == b.name && a.value == b.value;
  };
  return std::ranges::equal(some, others, [&](const Axis& a, const Axis& b) {
    return a.name == b.name && a.coordinates.is_same_as(b.coordinates) &&
           std::ranges::equal(a.attributes, b.attributes, same_attribute);
  });
}

}  // namespace

Output::Output(std::filesystem::path target, OutputContents contents)
    : target_(std::move(target)), contents_(std::move(contents)) {}

std::filesystem::path Output::partial_path() const {
  return partial_ ? partial_->path() : PartialFile::path_for(files().front());
}

PartialFile& Output::claim() {
  if (!partial_)
    partial_ = std::make_unique<PartialFile>(files().front(), PartialFile::Contents::as_left);
  return *partial_;
}

void Output::empty() {
  claim().set_kept(false);
  file().resize(0);
}

Placement Output::lay_out_afresh() {
  empty();
  return place_parts();
}

Placement Output::lay_out(std::optional<LayoutTemplate>& earlier) {
  if (contents_.chunks[Part::spectra]) return lay_out_afresh();
  if (earlier && are_alike(earlier->pixel_axes, contents_.pixel_axes)) {
    empty();
    require_free_space(claim().path().parent_path(), earlier->placement.end, target_.string());
    for (const auto& [offset, bytes] : earlier->pieces)
      file().write(offset, bytes.data(), std::ssize(bytes));
    return earlier->placement;
  }
  LayoutTemplate own{contents_.pixel_axes, lay_out_afresh(), {}};
  std::map<Index, Index> ends_by_start{{own.placement.end, own.placement.end}};
  for (const Part part : all_parts) {
    if (const auto shape = contents_.shape(part))
      ends_by_start[own.placement.offsets[part]] =
          own.placement.offsets[part] + volume(*shape) * contents_.format(part).bytes();
  }
  Index from = 0;
  for (const auto& [start, end] : ends_by_start) {
    if (start - from > most_template_bytes) return own.placement;
    std::string& bytes = own.pieces[from] = std::string(start - from, '\0');
    file().read(from, bytes.data(), std::ssize(bytes));
    from = end;
  }
  earlier = own;
  return own.placement;
}

Placement Output::place_parts_from(Index start) const {
  Placement placement{{}, start};
  for (const Part part : all_parts) {
    const std::optional<Shape> shape = contents_.shape(part);
    placement.offsets[part] = shape ? placement.end : -1;
    if (shape) placement.end += volume(*shape) * contents_.format(part).bytes();
  }
  require_free_space(partial_path().parent_path(), placement.end, target_.string());
  file().resize(placement.end);
  return placement;
}

void Output::adopt(const Placement& placement) {
  if (!partial_) joined_ = std::make_unique<File>(partial_path(), O_RDWR, ErrorKind::output);
  placement_ = placement;
}

RawArray Output::array(Part part) const {
  return {file(), placement_.offsets[part], contents_.box(part, Box::whole(contents_.pixel_shape)),
          contents_.format(part).bytes()};
}

void Output::write(Part part, const Box& pixels, const void* values) const {
  array(part).write(contents_.box(part, pixels), values);
}

void Output::read(Part part, const Box& pixels, void* values) const {
  array(part).read(contents_.box(part, pixels), values);
}

std::filesystem::path output_name_of(std::filesystem::path file) {
  if (file.extension() == ".img") file.replace_extension(".hdr");
  return file;
}

bool holds_our_spectra(const std::filesystem::path& path) {
  const std::filesystem::path named = output_name_of(path);
  std::error_code unreachable;
  if (!std::filesystem::is_regular_file(named, unreachable)) return false;
  const auto output = make_output(named, {});
  return output->earlier_fingerprint() && output->earlier_has_spectra();
}

}  // namespace centerburst
