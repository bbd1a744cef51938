#include "tools/results/stored_output.hpp"

#include <algorithm>

#include "datasets/array_file.hpp"
#include "datasets/file.hpp"
#include "datasets/formats/formats.hpp"
#include "datasets/outputs/hdf5_layout.hpp"
#include "datasets/outputs/output.hpp"
#include "datasets/outputs/percent_encoding.hpp"

namespace centerburst {
namespace {

namespace fs = std::filesystem;

const CubeKeys output_keys{"the file's name", "the file"};

bool is_envi_output(const fs::path& path) {
  const auto is_own = [](const fs::path& header) {
    return read_opening(header, kibibyte).starts_with(formats::own_envi_signature);
  };
  return is_own(path) ||
         (path.extension() == ".img" && is_own(fs::path(path).replace_extension(".hdr")));
}

std::shared_ptr<const CubeReader> open_spectra(const fs::path& path) {
  if (StoredOutput::is_at(path)) {
    const std::string dataset(part_paths[Part::spectra]);
    return open_cube(path, is_envi_output(path) ? std::nullopt : std::optional(dataset),
                     output_keys);
  }
  if (std::error_code absent; !fs::exists(path, absent))
    fail(ErrorKind::input, "there is no file {}. Check its name.", path.string());
  fail(ErrorKind::input,
       "{} is no HDF5 or ENVI output of restore. For a config, run restore --config with --report.",
       path.string());
}

std::string text_named(const std::vector<Attribute>& attributes, std::string_view name) {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  const auto* text = found != attributes.end() ? std::get_if<std::string>(&found->value) : nullptr;
  return text != nullptr ? *text : "";
}

Shape with_last_axis(const Shape& shape, Index length) {
  return with_axis(shape, std::ssize(shape), length);
}

}  // namespace

bool StoredOutput::is_at(const fs::path& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent) && (is_envi_output(path) || is_hdf5_output(path));
}

StoredOutput::StoredOutput(fs::path path)
    : path_(std::move(path)),
      is_hdf5_(!is_envi_output(path_)),
      spectra_(open_spectra(path_)),
      state_(spectra_->info().files.front()),
      attributes_(spectra_->attributes()) {
  const CubeInfo& cube = spectra_->info();
  if (cube.format.type != SampleType::float32)
    fail(ErrorKind::input, "the spectra in {} are not float32, as restore writes them.",
         path_.string());
  facts_.pixels = without_axis(cube.shape, std::ssize(cube.shape) - 1);
  for (Index axis = 0; axis < std::ssize(facts_.pixels); ++axis)
    facts_.axes.push_back(spectra_->describe_axis(axis));
  facts_.length = cube.shape.back();
  facts_.is_complex = cube.format.is_complex;
  read_value_axis();
  read_quantity();
  parts_[Part::spectra] = spectra_;
  if (is_hdf5_) read_hdf5_parts();
  for (const Part part : all_parts) facts_.has[part] = parts_[part] != nullptr;
}

void StoredOutput::read_value_axis() {
  const Axis axis = spectra_->describe_axis(std::ssize(facts_.pixels));
  facts_.axis_name = axis.name;
  const std::string unit = text_named(axis.attributes, "units");
  facts_.axis_unit = unit == "Micrometers" ? "um" : unit == "Nanometers" ? "nm" : unit;
  if (unit == "Unknown") {
    facts_.axis_name = "position";
    facts_.axis_unit = "";
  }
  facts_.step = 1;
  axis.coordinates.for_each_number([&](Index position, double value) {
    if (position == 0) facts_.start = value;
    if (position > 0) facts_.step = (value - facts_.start) / static_cast<double>(position);
  });
}

void StoredOutput::read_quantity() {
  if (is_hdf5_) {
    facts_.quantity = attribute("long_name");
    facts_.units = attribute("units");
  } else {
    const std::string description = attribute("description");
    constexpr std::string_view between = " in ";
    const std::size_t end = description.find(between);
    facts_.quantity = description.substr(0, end);
    if (end != std::string::npos) facts_.units = description.substr(end + between.size());
  }
  if (facts_.units == "1") facts_.units.clear();
}

void StoredOutput::read_hdf5_parts() {
  const Shape pixels = facts_.pixels;
  ByPart<Shape> shapes;
  for (const Part part : {Part::flags, Part::zpd, Part::noise, Part::uncertainty}) {
    const std::string dataset(part_paths[part]);
    const std::optional<Index> rank = rank_of_dataset(path_, dataset);
    if (!rank) continue;
    const bool is_map = part == Part::flags || part == Part::zpd;
    if (*rank == 0) {
      auto single =
          std::make_shared<HeldArray>(Shape{1}, SampleFormat{SampleType::int32}, Memory::host);
      const std::int32_t value = read_single_number(path_, dataset);
      single->write(Box::whole({1}), &value);
      parts_[part] = std::move(single);
    } else {
      const std::shared_ptr<const CubeReader> cube = open_cube(path_, dataset, output_keys);
      parts_[part] = cube;
      shapes[part] = cube->info().shape;
      // Only the ZPDs still have the axis of sweeps that are averaged.
      if (part == Part::zpd && *rank > std::ssize(pixels)) {
        Index axis = 0;
        while (axis < std::ssize(pixels) &&
               cube->describe_axis(axis).name == facts_.axes[axis].name)
          ++axis;
        facts_.sweep_axis = axis;
      }
    }
    const SampleFormat format = parts_[part]->storage().format;
    const Shape own = part == Part::zpd && facts_.sweep_axis
                          ? without_axis(shapes[part], *facts_.sweep_axis)
                          : shapes[part];
    if (own != (is_map ? pixels : with_last_axis(pixels, facts_.length)) ||
        format.bytes() != size_of<float> || is_map == (format.type == SampleType::float32))
      fail(ErrorKind::input, "{} in {} does not fit its spectra. Was the file edited?", dataset,
           path_.string());
  }

  if (const auto axis = facts_.sweep_axis) {
    facts_.is_averaged = true;
    facts_.pixels = with_axis(pixels, *axis, 1);
    facts_.axes.insert(facts_.axes.begin() + *axis, Axis{"sweep", {}, {}});
  }
  for (const Part part : all_parts) {
    if (!parts_[part]) continue;
    const Shape shape =
        part == Part::zpd ? with_last_axis(shapes[part], 1)
                          : with_last_axis(facts_.pixels, part == Part::flags ? 1 : facts_.length);
    parts_[part] = repeat_source(parts_[part], shape, shape);
  }
}

std::string StoredOutput::attribute(std::string_view name) const {
  return text_named(attributes_, name);
}

std::string StoredOutput::record(const char* name) const {
  return is_hdf5_ ? read_root_attribute(path_, name).value_or("")
                  : percent_decoded(attribute(name));
}

bool StoredOutput::is_scan() const {
  return std::ranges::count(facts_.axes, "line", &Axis::name) > 0;
}

std::shared_ptr<const Motion> StoredOutput::motion() const {
  const std::string dataset(part_paths[Part::offsets]);
  if (!is_hdf5_ || !rank_of_dataset(path_, dataset)) return nullptr;
  const auto table = open_cube(path_, dataset, output_keys);
  const Shape& shape = table->info().shape;
  if (shape.back() < 2) return nullptr;
  const std::vector<double> values = read_as_doubles(*table, Box::whole(shape));
  Motion motion;
  for (auto row = values.begin(); row != values.end(); row += shape.back()) {
    motion.offsets.insert(motion.offsets.end(), row, row + 2);
    if (shape.back() > 2) motion.rotations.push_back(row[2]);
  }
  return std::make_shared<const Motion>(std::move(motion));
}

}  // namespace centerburst
