#pragma once

#include "centerburst/recipe.hpp"
#include "pipeline/config/config.hpp"
#include "pipeline/source_catalog.hpp"

namespace centerburst {

Config read_recipe(const Recipe& recipe);

/// Finds what a config refers to among a recipe's arrays and functions.
class RecipeSources final : public SourceCatalog {
 public:
  /// `recipe` must outlive this.
  explicit RecipeSources(const Recipe& recipe) : recipe_(recipe) {}

  [[nodiscard]] std::shared_ptr<const Source> open(const Options& source) const override;
  [[nodiscard]] std::string title(const Options& source) const override;
  [[nodiscard]] std::shared_ptr<const Callback> callback(const Options& stage) const override;

 private:
  const Recipe& recipe_;
};

}  // namespace centerburst
