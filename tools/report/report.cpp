#include "tools/report/report.hpp"

#include <mutex>
#include <utility>

#include "core/cores.hpp"

namespace centerburst {
namespace {

constexpr std::size_t most_message_bytes = 500;
constexpr std::size_t most_warnings = 16;
constexpr std::size_t most_record_bytes = 8 * kibibyte;
constexpr Index output_reading_bytes = 64 * mebibyte;

Json bounded_summary(Summary summary) {
  summary.checks.shorten_warnings(
      most_warnings, [](const std::string& text) { return clipped(text, most_message_bytes); });
  for (std::string* name : {&summary.input_path, &summary.dataset, &summary.output_path})
    *name = clipped(*name, most_message_bytes);
  return summary.to_json();
}

/// As much of a run's summary as the arrays tell.
Json summary_of(const StoredOutput& output, const FlagCounts& flagged) {
  const ResultFacts& facts = output.facts();
  const Shape pixels =
      facts.is_averaged ? without_axis(facts.pixels, *facts.sweep_axis) : facts.pixels;
  return Json::object(
      {{"output", Json::object({{"path", clipped(output.path().string(), most_message_bytes)},
                                {"shape", Json::array_of(
                                              with_axis(pixels, std::ssize(pixels), facts.length))},
                                {"quantity", clipped(facts.quantity, most_message_bytes)},
                                {"units", clipped(facts.units, most_message_bytes)}})},
       {"pixels", volume(pixels)},
       {"flagged", facts.has[Part::flags] ? flagged.to_json() : Json()}});
}

}  // namespace

Report::Report(const OpenedInput& input)
    : input_(input), results_(ResultFacts::of(input)), trace_(input) {}

void Report::observe(const Tile& tile) {
  results_.observe(ResultTile::of(input_.plan->spectra(), tile));
  trace_.observe(tile);
}

std::string Report::page(const Summary& summary) const {
  report::Page page;
  std::vector<Json::Member> own{{"summary", bounded_summary(summary)},
                                {"trace", trace_.add_to(page)}};
  return results_.finish(std::move(page), std::move(own), input_.config.resolved(),
                         summary.output.motion.get(), summary.output.frame_axis.has_value());
}

std::string report_on(const StoredOutput& output, const Monitor& monitor) {
  const Shape& pixels = output.facts().pixels;
  report::ResultPart results(output.facts());
  const ResultArrays tiles(output.arrays(Part::spectra), pixels, available_threads(),
                           output_reading_bytes);
  std::mutex counting;
  FlagCounts flagged;
  tiles.visit(BoxList::covering(Box::whole(pixels), Grid(pixels, tiles.tile())), monitor,
              [&](const ResultTile& tile) {
                results.observe(tile);
                const std::scoped_lock lock(counting);
                flagged.count(std::span(tile.flags, volume(tile.box.extent)));
              });
  std::vector<Json::Member> records;
  for (const char* name : {"version", "backend", "timings", "validation", "checks"})
    records.push_back({name, clipped(output.record(name), most_record_bytes)});
  std::string page =
      results.finish({},
                     {{"summary", summary_of(output, flagged)},
                      {"records", Json::object(records)},
                      {"trace", Json::object({})}},
                     output.record("config"), output.motion().get(), output.is_scan());
  output.require_unchanged();
  return page;
}

}  // namespace centerburst
