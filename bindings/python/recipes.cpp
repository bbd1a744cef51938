#include "bindings/python/recipes.hpp"

#include "bindings/cpp/arrays.hpp"
#include "core/error.hpp"

namespace centerburst::python {
namespace {

struct ValuesNeeded : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The function gets NumPy's copies of the view, so one serves every backend, and may keep them.
Callback as_callback(nb::handle function) {
  return [function](const StageView& seen) {
    const std::span shape = seen.values.shape();
    const std::span pixels = shape.first(shape.size() - 1);
    const Memory memory = seen.values.memory();
    const Array flags(seen.writable_flags, pixels, memory);
    const HostCopy own_values(seen.values, seen.stream);
    const HostCopy own_flags(flags, seen.stream);
    const HostCopy axis(ConstArray(seen.axis.data(), {std::ssize(seen.axis)}));
    std::optional<HostCopy> zpd;
    if (seen.zpd != nullptr) zpd.emplace(ConstArray(seen.zpd, pixels, memory), seen.stream);
    {
      const nb::gil_scoped_acquire locked;
      function(own_values.to_numpy(), own_flags.to_numpy(), zpd ? zpd->to_numpy() : nb::none(),
               to_tuple(seen.origin), axis.to_numpy(), seen.axis_name, seen.axis_unit);
    }
    own_values.copy_to(seen.values, seen.stream);
    own_flags.copy_to(flags, seen.stream);
  };
}

/// Such as "input.opd_axis". A key counts even if its value is empty.
std::vector<std::string> keys_in(const std::string& config) {
  std::vector<std::string> keys;
  for (const ConfigNode& section : parse_tree(config, {"config", {}}).children) {
    for (const ConfigNode& key : section.children) keys.push_back(section.key + "." + key.key);
  }
  return keys;
}

/// For the name of each source, the option that it is given to, such as "ratio.background".
std::map<std::string, std::string> roles_in(const std::string& text,
                                            const std::vector<std::string>& overrides) {
  Config config = read_recipe({text, overrides});
  std::map<std::string, std::string> roles;
  for (const Options* source : config.sources()) roles.emplace(name_of(*source), source->name());
  return roles;
}

}  // namespace

PartialArray::PartialArray(std::string name, const std::vector<Index>& shape, const Readable& kind,
                           std::vector<Piece> pieces)
    : name_(std::move(name)), layout_{view(kind).format(), shape}, pieces_(std::move(pieces)) {
  check_layout(name_, layout_.format, shape);
  if (layout_.count() == 0) fail(ErrorKind::input, "{} is empty.", name_);
  for (const auto& [start, values] : pieces_)
    NamedArray{name_, view(values)}.require_format(layout_.format);
}

Storage PartialArray::storage() const {
  return ArraySource(ConstArray(nullptr, layout_.format, layout_.shape)).storage();
}

void PartialArray::read(const Box& box, std::byte* target, ReadScratch& /*scratch*/) const {
  for (const auto& [start, values] : pieces_) {
    const Box held{Shape(start), Shape(view(values).shape())};
    if (intersect(held, box) == box)
      return copy_overlap(held, values.data(), box, target, layout_.format.bytes());
  }
  throw ValuesNeeded(name_);
}

PythonRecipe::PythonRecipe(std::string config, std::vector<std::string> overrides,
                           const std::map<std::string, Source>& arrays,
                           const std::map<std::string, nb::handle>& functions)
    : recipe{std::move(config), std::move(overrides)} {
  for (const auto& [name, array] : arrays) {
    if (const auto* pieces = std::get_if<PartialArray>(&array)) {
      partial.emplace(name, std::make_shared<PartialArray>(*pieces));
    } else {
      recipe.sources.emplace(name, view(kept.emplace_back(std::get<Readable>(array))));
    }
  }
  for (const auto& [name, function] : functions)
    recipe.callbacks.emplace(name, as_callback(function));
}

void bind_recipes(nb::module_& module) {
  const nb::exception<ValuesNeeded> values_needed(module, "ValuesNeeded");
  nb::class_<PartialArray>(module, "PartialArray")
      .def(nb::init<std::string, const std::vector<Index>&, const Readable&,
                    std::vector<PartialArray::Piece>>());
  nb::class_<PythonRecipe>(module, "Recipe")
      .def(nb::init<std::string, std::vector<std::string>,
                    std::map<std::string, PythonRecipe::Source>,
                    const std::map<std::string, nb::handle>&>());
  module.def("keys_in", &keys_in);
  module.def("roles_in", &roles_in);
}

}  // namespace centerburst::python
