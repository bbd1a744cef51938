#include "pipeline/survey/whole_survey.hpp"

#include "pipeline/survey/surveyor.hpp"

namespace centerburst {

AllVerdicts survey_whole_cube(const ChainSet& set, const Source& input,
                              const Processor& processor) {
  const auto read_rows = [&](Index table, const Box& pixels, std::byte* rows) {
    const TableOrigin& origin = set.tables[table];
    std::ranges::copy(map_rows(origin, origin.map.get(), set.geometry, pixels), rows);
  };
  const SourceSurveys sources(set, processor, read_rows);
  AllVerdicts verdicts = sources.all_verdicts();
  if (const std::optional<Chain>& chain = set.arrays.front().survey) {
    verdicts.front().resize(chain->output.sweeps());
    processor.make_current();
    Surveyor(set, 0, processor, read_rows, sources.views()).survey(input, verdicts.front());
  }
  return verdicts;
}

}  // namespace centerburst
