#pragma once

#include "bindings/cpp/recipe_sources.hpp"
#include "bindings/python/arrays.hpp"

namespace centerburst::python {

/// An array of which only some boxes are at hand, or none. Reading any other part raises
/// ValuesNeeded with its name.
class PartialArray final : public Source {
 public:
  /// Where a box starts, and its values.
  using Piece = std::pair<std::vector<Index>, Readable>;

  PartialArray(std::string name, const std::vector<Index>& shape, const Readable& kind,
               std::vector<Piece> pieces);

  [[nodiscard]] Storage storage() const override;
  void read(const Box& box, std::byte* target, ReadScratch& scratch) const override;

 private:
  std::string name_;
  Layout layout_;
  std::vector<Piece> pieces_;
};

/// A Recipe that keeps its arrays alive. The caller keeps its functions so, for as long as a plan
/// may run them, which lets Python's collector see any cycle.
struct PythonRecipe {
  using Source = std::variant<PartialArray, Readable>;

  PythonRecipe(std::string config, std::vector<std::string> overrides,
               const std::map<std::string, Source>& arrays,
               const std::map<std::string, nb::handle>& functions);

  [[nodiscard]] Config config() const { return read_recipe(recipe); }
  [[nodiscard]] RecipeSources sources() const { return RecipeSources(recipe, partial); }

  Recipe recipe;
  NamedSources partial;
  std::vector<Readable> kept;
};

}  // namespace centerburst::python
