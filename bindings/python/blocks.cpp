#include "pipeline/blocks.hpp"

#include "bindings/cpp/execution.hpp"
#include "bindings/python/plans.hpp"
#include "bindings/python/recipes.hpp"

namespace centerburst::python {
namespace {

using Numbers = std::vector<Index>;

Numbers as_numbers(const Shape& shape) { return {shape.begin(), shape.end()}; }

/// A cube's stages, bound without reading its samples. All shapes here have the cube's own axes.
class WholeCube {
 public:
  WholeCube(const PythonRecipe& recipe, const Readable& kind, const Numbers& shape,
            const Execution& execution, Validate validate)
      : execution_(execution),
        plan_(configured(recipe.config(), execution, validate), describe_like(kind, shape),
              recipe.sources()) {}

  [[nodiscard]] const engine::Plan& plan() const { return plan_; }

  [[nodiscard]] std::optional<Index> sweep_axis() const {
    const std::optional<Index> axis = geometry().sweep_axis;
    return axis ? std::optional(geometry().stored_axis(*axis)) : std::nullopt;
  }

  /// Refuses stages that cannot work in blocks.
  [[nodiscard]] Numbers granule() const {
    require_divisible(plan_.config(), plan_.chains());
    return joined_at(std::ssize(plan_.spectra().program.gathers));
  }

  /// Where the input starts and ends that so many of the output's pixels need along an axis.
  [[nodiscard]] std::pair<Index, Index> needs(Index axis, Index first, Index count) const {
    const Index own = axis < geometry().opd_axis ? axis : axis - 1;
    Box pixels = Box::whole(plan_.spectra().output.pixels);
    pixels.start[own] = first;
    pixels.extent[own] = count;
    const Box needed = plan_.spectra().program.region(0, pixels);
    return {needed.start[own], needed.start[own] + needed.extent[own]};
  }

  /// For the sources that are cut as the input is: their shapes, and the input's pixels in one of
  /// theirs.
  [[nodiscard]] std::map<std::string, std::pair<Numbers, Numbers>> fits() const {
    std::map<std::string, std::pair<Numbers, Numbers>> all;
    for (const auto& [name, fit] : plan_.chains().fits) {
      if (!fit.holds_paths()) all[name] = {as_numbers(fit.shape), joined_at(fit.level)};
    }
    return all;
  }

  /// The start and the extent of each.
  [[nodiscard]] std::vector<std::pair<Numbers, Numbers>> boxes_to_survey() const {
    std::vector<std::pair<Numbers, Numbers>> all;
    for (const Box& pixels : surveyed_boxes(plan_.chains())) {
      const Box box = geometry().samples_of(pixels);
      all.emplace_back(as_numbers(box.start), as_numbers(box.extent));
    }
    return all;
  }

  [[nodiscard]] std::vector<nb::bytes> survey(const PartialArray& input) const {
    const AllVerdicts verdicts = [&] {
      const nb::gil_scoped_release unlocked;
      return survey_whole_cube(plan_.chains(), input,
                               processor_here(execution_.backend, plan_.config().run));
    }();
    std::vector<nb::bytes> all;
    for (const std::vector<SweepVerdict>& own : verdicts)
      all.emplace_back(own.data(), own.size() * sizeof(SweepVerdict));
    return all;
  }

 private:
  [[nodiscard]] const Geometry& geometry() const { return plan_.geometry(); }

  [[nodiscard]] Numbers joined_at(Index level) const {
    return as_numbers(with_axis(pixels_joined(plan_.chains(), level), geometry().opd_axis, 1));
  }

  Execution execution_;
  engine::Plan plan_;
};

}  // namespace

void bind_blocks(nb::module_& module) {
  nb::class_<WholeCube>(module, "WholeCube")
      .def(nb::init<const PythonRecipe&, const Readable&, const Numbers&, const Execution&,
                    Validate>(),
           nb::keep_alive<1, 2>())
      .def_prop_ro("stages", &WholeCube::plan)
      .def("sweep_axis", &WholeCube::sweep_axis)
      .def("granule", &WholeCube::granule)
      .def("needs", &WholeCube::needs)
      .def("fits", &WholeCube::fits)
      .def("boxes_to_survey", &WholeCube::boxes_to_survey)
      .def("survey", &WholeCube::survey);
}

}  // namespace centerburst::python
