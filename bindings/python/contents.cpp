#include "bindings/python/contents.hpp"

#include "bindings/cpp/arrays.hpp"
#include "bindings/python/arrays.hpp"
#include "core/overloaded.hpp"
#include "datasets/file_sink.hpp"
#include "datasets/outputs/hdf5_layout.hpp"

namespace centerburst::python {
namespace {

std::vector<Attribute> from_plain(const PlainAttributes& plain) {
  std::vector<Attribute> attributes;
  attributes.reserve(plain.size());
  for (const auto& [name, value] : plain) attributes.push_back({name, value});
  return attributes;
}

Axis from_plain(const PlainAxis& plain) {
  const auto& [name, attributes, values, is_float32] = plain;
  if (is_float32) {
    const auto& numbers = std::get<std::vector<double>>(values);
    return {name, from_plain(attributes), std::vector<float>(numbers.begin(), numbers.end())};
  }
  return {name, from_plain(attributes),
          std::visit([](const auto& list) { return Coordinates(list); }, values)};
}

PlainAxis scale_to_plain(const Scale& scale) {
  return to_plain(Axis{scale.path.substr(1), scale.attributes, coordinates_of(scale)});
}

/// For the last axis of the spectra or the phase.
Scale scale_from_plain(const PlainAxis& plain) {
  const auto& [name, attributes, values, is_float32] = plain;
  const auto& numbers = std::get<std::vector<double>>(values);
  return {.path = "/" + name,
          .length = std::ssize(numbers),
          .attributes = from_plain(attributes),
          .computed = [numbers](Index position) { return numbers[position]; }};
}

/// The members that Python can hold as they are.
template <class Contents>
auto simple_members(Contents& own) {
  return std::tie(own.averaged_axis, own.is_spectral, own.is_complex, own.quantity, own.units,
                  own.has_zpd, own.has_noise, own.has_uncertainty, own.has_slips, own.input_sweeps,
                  own.input_sweep_axis, own.input_name, own.keeps_pixels);
}

template <class... T>
std::tuple<std::remove_const_t<T>...> copy_of(std::tuple<T&...> members) {
  return members;
}

struct Pickled {
  using Simple = decltype(copy_of(simple_members(std::declval<OutputContents&>())));
  using Path = std::tuple<Index, bool, std::vector<std::string>>;
  using All = std::tuple<Simple, std::vector<Index>, std::vector<PlainAxis>, PlainAxis,
                         std::optional<PlainAxis>, std::optional<Path>, PlainAttributes>;
};

Pickled::All pickle(const OutputContents& contents) {
  std::vector<PlainAxis> axes;
  for (const Axis& axis : contents.pixel_axes) axes.push_back(to_plain(axis));
  const auto& path = contents.path;
  return {
      copy_of(simple_members(contents)),
      {contents.pixel_shape.begin(), contents.pixel_shape.end()},
      axes,
      scale_to_plain(contents.values),
      contents.phase_values ? std::optional(scale_to_plain(*contents.phase_values)) : std::nullopt,
      path ? std::optional(Pickled::Path(path->frames, path->has_sweeps, path->directions))
           : std::nullopt,
      to_plain(contents.attributes)};
}

void unpickle(OutputContents* place, const Pickled::All& pickled) {
  const auto& [simple, shape, axes, values, phase_values, path, attributes] = pickled;
  OutputContents& contents = *new (place) OutputContents{};
  simple_members(contents) = simple;
  contents.pixel_shape = Shape(shape);
  for (const PlainAxis& axis : axes) contents.pixel_axes.push_back(from_plain(axis));
  contents.values = scale_from_plain(values);
  if (phase_values) contents.phase_values = scale_from_plain(*phase_values);
  if (path) contents.path = {std::get<0>(*path), std::get<1>(*path), std::get<2>(*path)};
  contents.attributes = from_plain(attributes);
}

/// The coordinates of an HDF5 output, and for each of its arrays the name, the axes and the
/// attributes.
auto variables_of(const OutputContents& contents) {
  const FileLayout layout = hdf5_layout(contents);
  std::vector<PlainAxis> scales;
  for (const Scale& scale : layout.scales) scales.push_back(scale_to_plain(scale));
  std::vector<std::tuple<std::string, std::vector<Index>, PlainAttributes>> arrays;
  for (const ArrayLayout& array : layout.arrays)
    arrays.emplace_back(array.path.substr(1), std::vector(array.axes.begin(), array.axes.end()),
                        to_plain(array.attributes));
  return std::pair(scales, arrays);
}

/// An output that is filled from arrays. If it is not published, nothing of it stays.
class Writer {
 public:
  Writer(const OutputContents& contents, const std::filesystem::path& target,
         const std::vector<std::filesystem::path>& inputs, bool force)
      : output_(make_output(target, contents)) {
    require_replaceable(*output_, {.force = force, .protected_files = inputs});
    std::optional<LayoutTemplate> none;
    output_->claim();
    output_->adopt(output_->lay_out(none));
  }

  /// `start` counts along the axes of the values, which have their last one whole. Threads may
  /// write different boxes at once.
  void write(const std::string& name, const std::vector<Index>& start,
             const Readable& array) const {
    const OutputContents& contents = output_->contents();
    const Part part = hdf5_part(name);
    // Some formats leave the slips out.
    const std::optional<Shape> shape = contents.shape(part);
    if (!shape) return;
    const NamedArray values{name, view(array)};
    values.require_format(contents.format(part));
    const Box box{Shape(start), Shape(values.array.shape())};
    const Box pixels = contents.pixels_of(part, box);
    // A lazy array's blocks need not have the shapes that it promises.
    if (contents.box(part, pixels) != box || intersect(box, Box::whole(*shape)) != box)
      fail(ErrorKind::input, "a block of {} does not lie within {}.", name, to_string(*shape));
    const nb::gil_scoped_release unlocked;
    output_->write(part, pixels, values.array.data());
  }

  void publish(const Provenance& provenance) {
    output_->sync();
    output_->publish(provenance);
  }

  void close() { output_.reset(); }

 private:
  std::unique_ptr<Output> output_;
};

}  // namespace

PlainAttributes to_plain(const std::vector<Attribute>& attributes) {
  PlainAttributes plain;
  for (const auto& [name, value] : attributes) plain.emplace_back(name, value);
  return plain;
}

PlainAxis to_plain(const Axis& axis) {
  PlainAxis plain{axis.name, to_plain(axis.attributes), {}, false};
  if (axis.coordinates.empty()) return plain;
  std::visit(Overloaded{[&](const std::vector<float>& list) {
                          std::get<2>(plain) = std::vector<double>(list.begin(), list.end());
                          std::get<3>(plain) = true;
                        },
                        [&](const auto& list) { std::get<2>(plain) = list; }},
             axis.coordinates.read(0, axis.coordinates.size()));
  return plain;
}

OutputContents describe_array_contents(const engine::Plan& plan, const std::vector<PlainAxis>& axes,
                                       const PlainAttributes& attributes) {
  const auto describe_axis = [&](Index axis) {
    return axes.empty() ? Axis{} : from_plain(axes.at(axis));
  };
  return detached(describe_contents(plan, describe_axis, from_plain(attributes), "an array"));
}

OutputContents detached(OutputContents contents) {
  for (Axis& axis : contents.pixel_axes) axis = from_plain(to_plain(axis));
  contents.values = scale_from_plain(scale_to_plain(contents.values));
  if (auto& values = contents.phase_values) values = scale_from_plain(scale_to_plain(*values));
  return contents;
}

void bind_contents(nb::module_& module) {
  nb::class_<Provenance>(module, "Provenance")
      .def("__init__", [](Provenance* place, std::string config, std::string backend,
                          std::string validation, std::string checks) {
        new (place) Provenance{std::move(config),     std::move(backend), 1, "", "{}",
                               std::move(validation), std::move(checks)};
      });
  nb::class_<OutputContents>(module, "Contents")
      .def("__getstate__", &pickle)
      .def("__setstate__", &unpickle)
      .def("shape",
           [](const OutputContents& contents, const std::string& part) {
             return to_tuple(contents.shape(hdf5_part(part)).value_or(Shape()));
           })
      .def("variables", &variables_of)
      .def("attributes", [](const OutputContents& contents, const Provenance& provenance) {
        return to_plain(hdf5_root_attributes(contents, provenance));
      });
  nb::class_<Writer>(module, "Writer")
      .def(nb::init<const OutputContents&, const std::filesystem::path&,
                    const std::vector<std::filesystem::path>&, bool>(),
           WithoutGil())
      .def("write", &Writer::write)
      .def("publish", &Writer::publish, WithoutGil())
      .def("close", &Writer::close);
}

}  // namespace centerburst::python
