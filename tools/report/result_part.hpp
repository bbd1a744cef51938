#pragma once

#include "tools/report/example_spectra.hpp"
#include "tools/report/pixel_maps.hpp"

namespace centerburst::report {

/// The part of a page that the results alone give.
class ResultPart {
 public:
  explicit ResultPart(ResultFacts facts) : facts_(std::move(facts)) {}
  ResultPart(const ResultPart&) = delete;
  ResultPart& operator=(const ResultPart&) = delete;

  /// Threads may give different pixels at once.
  void observe(const ResultTile& tile);

  /// The page, with what only the caller knows. `motion` may be null.
  [[nodiscard]] std::string finish(Page page, std::vector<Json::Member> description,
                                   const std::string& config, const Motion* motion,
                                   bool is_scan) const;

 private:
  ResultFacts facts_;
  KeptSpectra spectra_{facts_};
  ExampleSpectra examples_{facts_, spectra_};
  PixelMaps maps_{facts_};
};

}  // namespace centerburst::report
