#pragma once

#include "centerburst/recipe.hpp"
#include "pipeline/job_plan.hpp"

namespace centerburst {

Config read_recipe(const Recipe& recipe);

/// Finds what a config refers to among a recipe's arrays and functions.
class RecipeSources final : public SourceCatalog {
 public:
  /// `recipe` must outlive this.
  explicit RecipeSources(const Recipe& recipe) : recipe_(recipe) {}

  [[nodiscard]] const ConstArray& at(const Options& source) const;
  /// A box of a source, which has the shape `feed.stored` and repeats along every axis.
  [[nodiscard]] std::vector<double> read(const Feed& feed, const Box& box) const;

  [[nodiscard]] ArrayInfo describe(const Options& source) const override;
  [[nodiscard]] std::vector<double> read_values(const Options& source) const override;
  [[nodiscard]] std::shared_ptr<const Callback> callback(const Options& stage) const override;

 private:
  const Recipe& recipe_;
};

/// The same for any array in host memory.
std::vector<double> read_box(const ConstArray& array, const Shape& stored, const Box& box);

}  // namespace centerburst
