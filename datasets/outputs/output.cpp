#include "datasets/outputs/output.hpp"

#include <fcntl.h>

#include <fstream>

#include "core/error.hpp"
#include "core/names.hpp"

namespace centerburst {

Output::Output(std::filesystem::path target, OutputContents contents)
    : target_(std::move(target)), contents_(std::move(contents)) {}

std::filesystem::path Output::partial_path() const {
  return PartialFile::path_for(files().front());
}

PartialFile& Output::claim() {
  if (!partial_)
    partial_ = std::make_unique<PartialFile>(files().front(), PartialFile::Contents::as_left);
  return *partial_;
}

Placement Output::lay_out() {
  claim().set_kept(false);
  file().resize(0);
  return place_parts();
}

Placement Output::place_parts() {
  Placement placement{};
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

std::unique_ptr<Output> make_output(const std::filesystem::path& target, OutputContents contents) {
  const std::string ending = canonical_name(target.extension().string());
  if (ending != ".hdr" && ending != ".csv") return make_hdf5_output(target, std::move(contents));
  const char* option = contents.has_noise               ? "write_noise"
                       : contents.phase_values          ? "write_phase"
                       : contents.chunks[Part::spectra] ? "output.compression"
                                                        : nullptr;
  if (option != nullptr)
    fail(ErrorKind::config, "{} needs an HDF5 output, and not {}. End output.path in .h5.", option,
         target.string());
  return (ending == ".hdr" ? make_envi_output : make_csv_output)(target, std::move(contents));
}

std::string read_opening(const std::filesystem::path& path, Index bytes) {
  std::string text(bytes, '\0');
  text.resize(std::ifstream(path, std::ios::binary).read(text.data(), bytes).gcount());
  return text;
}

}  // namespace centerburst
