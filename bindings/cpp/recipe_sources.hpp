#pragma once

#include "centerburst/recipe.hpp"
#include "pipeline/config/config.hpp"
#include "pipeline/source_catalog.hpp"

namespace centerburst {

Config read_recipe(const Recipe& recipe);

/// The name under which a program gives that source.
std::string name_of(const Options& source);

using NamedSources = std::map<std::string, std::shared_ptr<const Source>>;

/// Finds what a config refers to among a recipe's arrays and functions.
class RecipeSources final : public SourceCatalog {
 public:
  /// `recipe` must outlive this. The `others` come before its arrays of the same names.
  explicit RecipeSources(const Recipe& recipe, NamedSources others = {})
      : recipe_(recipe), others_(std::move(others)) {}

  [[nodiscard]] std::shared_ptr<const Source> open(const Options& source) const override;
  [[nodiscard]] std::string title(const Options& source) const override;
  [[nodiscard]] std::shared_ptr<const Callback> callback(const Options& stage) const override;

 private:
  const Recipe& recipe_;
  NamedSources others_;
};

}  // namespace centerburst
