#include "pipeline/checks/readings.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <map>

#include "kernels/burst_rule.hpp"

namespace centerburst {
namespace {

/// In typical steps: no noise makes a sample jump so far.
constexpr double clear_jump = 8;

/// One interferogram, with what all the searches in it need.
struct StoredRow {
  explicit StoredRow(const SampleColumn& samples)
      : x(samples),
        high(x.maxCoeff()),
        low(x.minCoeff()),
        level(rough_median(x.size(), [&](Index i) { return x[i]; })),
        noise(typical_step(x)),
        // The second is for a model without noise, whose wings die away.
        jump(std::max(
            clear_jump * std::max(noise, level == std::round(level) && high - low > 1 ? 1.0 : 0.0),
            1e-3 * (high - low))) {}

  /// Whether a sample lies among the fringes around the extreme that is not 0.
  [[nodiscard]] bool is_in_burst(Index i) const {
    const double peak = high > -low ? high : low;
    const Index reach = BurstRule::for_scan(x.size()).reach;
    const Index first = std::max<Index>(i - reach, 0);
    return peak - level != 0 && std::abs(peak - level) > jump &&
           (x.segment(first, std::min(i + reach + 1, x.size()) - first) == peak).any();
  }

  [[nodiscard]] Index run_from(Index first) const {
    return std::find_if(x.begin() + first, x.end(),
                        [&](double value) { return value != x[first]; }) -
           x.begin() - first;
  }

  const SampleColumn& x;
  double high;
  double low;
  double level;
  double noise;
  double jump;
};

/// The first zeros to which the samples drop from a pedestal.
ReadingNote::Gap find_zeros(const StoredRow& row) {
  const SampleColumn& x = row.x;
  if (std::abs(row.level) <= row.jump || row.low > 0 || row.high < 0) return {};
  const auto is_on_pedestal = [&](Index i) {
    return i >= 0 && i < x.size() && x[i] / row.level > 0.5;
  };
  for (Index i = 0; i < x.size(); ++i) {
    if (x[i] != 0) continue;
    const Index run = row.run_from(i);
    if ((is_on_pedestal(i - 1) || is_on_pedestal(i + run)) &&
        !(row.is_in_burst(i) && row.is_in_burst(i + run - 1)))
      return {i, run};
    i += run;
  }
  return {};
}

/// A run of one value that the noise around it could not have made.
ReadingNote::Gap find_stall(const SampleColumn& x) {
  constexpr Index shortest = 8;
  constexpr Index least_rest = 32;
  ReadingNote::Gap longest;
  for (Index i = 0; i + shortest / 2 < x.size(); i += shortest / 2) {
    if (x[i] != x[i + shortest / 2]) continue;
    Index first = i;
    Index end = i;
    while (first > 0 && x[first - 1] == x[i]) --first;
    while (end < x.size() && x[end] == x[i]) ++end;
    if (end - first > longest.samples) longest = {first, end - first};
    i = std::max(i, end - shortest / 2);
  }
  const Index after = x.size() - longest.first - longest.samples;
  if (longest.samples < shortest || std::max(longest.first, after) < least_rest) return {};
  const bool is_late = longest.first >= after;
  const auto rest = is_late ? x.head(longest.first) : x.tail(after);
  const Eigen::ArrayXd steps = (rest.tail(rest.size() - 1) - rest.head(rest.size() - 1)).abs();
  const double repeats =
      static_cast<double>((steps == 0).count()) / static_cast<double>(steps.size());
  // Where a dark pixel rests on its lowest reading, one repeat makes the next likelier.
  const double chance =
      static_cast<double>(x.size()) * std::pow(std::sqrt(repeats), longest.samples - 1);
  // The wings of a model without noise come to rest too, but gradually.
  const bool is_sudden =
      (is_late ? steps.tail(shortest) : steps.head(shortest)).mean() >= 0.4 * typical_step(rest);
  return repeats < 0.5 && chance < 1e-4 && is_sudden ? longest : ReadingNote::Gap{};
}

/// The first sample amid strong fringes that is 0 or repeats the one before, unless the fringes'
/// symmetry explains that.
Index find_suspect(const StoredRow& row) {
  const SampleColumn& x = row.x;
  const auto is_large = [&](double difference) { return std::abs(difference) > row.jump; };
  for (Index i = 2; i + 2 < x.size(); ++i) {
    const auto is_even_about = [&](Index distance) {
      return is_large(x[i - distance] + x[i + distance] - 2 * row.level);
    };
    if (x[i] == 0 && (is_even_about(1) || is_even_about(2))) return i;
    if (x[i] == x[i - 1] && x[i] != row.high && x[i] != row.low && is_large(x[i + 1] - x[i]) &&
        is_large(x[i + 1] - x[i - 2]))
      return i;
  }
  return -1;
}

/// Whether a converter of 8 bits or more ends there, with its bits at either end of the word.
bool is_end_of_converter(double value) {
  if (std::abs(value) > 0x1p32 || value != std::round(value)) return false;
  const auto bits = static_cast<std::uint64_t>(std::abs(value));
  if (value <= 0) return bits == 0 || (bits >= 128 && std::has_single_bit(bits));
  const int ones = std::countr_one(bits >> std::countr_zero(bits));
  const auto width = static_cast<int>(std::bit_width(bits));
  return ones == std::popcount(bits) && ones >= 8 && (ones == width || width == 15 || width == 16);
}

struct Plateau {
  double level = 0;
  Index interferograms = 0;
};

/// `sign` is 1 for the high end and -1 for the low one.
Plateau find_plateau(std::span<const ReadingNote> notes, double sign) {
  const auto end_of = [&](const ReadingNote& note) { return sign > 0 ? note.high : note.low; };
  std::optional<double> level;
  for (const ReadingNote& note : notes) {
    if (end_of(note).samples > 0 && (!level || sign * end_of(note).value > sign * *level))
      level = end_of(note).value;
  }
  if (!level) return {};
  Index there = 0;
  Index samples = 0;
  Index just_short = 0;
  // Copies of one interferogram are no evidence, so they count once.
  std::map<std::pair<double, double>, Index> distinct;
  for (const ReadingNote& note : notes) {
    const ReadingNote::End end = end_of(note);
    if (end.samples == 0) continue;
    there += end.value == *level ? 1 : 0;
    just_short += end.value != *level && std::abs(end.value - *level) <= 2 * note.noise ? 1 : 0;
    if (end.value == *level && note.is_noisy)
      distinct[{note.high.value + note.low.value, note.noise}] = end.samples;
  }
  for (const auto& [kind, count] : distinct) samples += count;
  constexpr Index least_pile = 5;
  // Noise would spread the extremes, and leave more of them just short of the farthest.
  const bool piles_up = samples >= least_pile * (just_short + 1);
  return {*level, piles_up || is_end_of_converter(*level) ? there : 0};
}

/// Leaves the suspects that nearly all interferograms of a sweep share, which chance does not do.
std::map<Index, Index> shared_suspects(std::span<const ReadingNote> notes) {
  constexpr Index least_votes = 6;
  std::map<Index, Index> voters;
  std::map<std::pair<Index, Index>, Index> votes;
  for (const ReadingNote& note : notes) {
    if (note.high.samples + note.low.samples > 0) ++voters[note.place.sweep];
    if (note.suspect >= 0) ++votes[{note.place.sweep, note.suspect}];
  }
  std::map<Index, Index> by_sweep;
  for (const auto& [choice, count] : votes) {
    if (count >= least_votes && 5 * count >= 4 * voters[choice.first]) by_sweep.insert(choice);
  }
  return by_sweep;
}

}  // namespace

ReadingNote note_readings(const NotePlace& place, const SampleColumn& x, bool is_in_order) {
  const StoredRow row(x);
  const bool is_whole = row.high == std::round(row.high) && row.low == std::round(row.low);
  ReadingNote note{.place = place,
                   .noise = row.noise,
                   .is_noisy = row.noise >= (is_whole ? 2 : 1e-6 * (row.high - row.low)),
                   .gap = find_zeros(row)};
  if (is_in_order && note.gap.samples == 0) note.gap = find_stall(x);
  if (is_in_order && note.is_noisy) note.suspect = find_suspect(row);
  const auto end_at = [&](double value) -> ReadingNote::End {
    const bool is_lost = note.gap.samples > 0 && x[note.gap.first] == value;
    return {value, std::abs(value - row.level) > row.jump && !is_lost ? (x == value).count() : 0};
  };
  note.high = end_at(row.high);
  note.low = end_at(row.low);
  if (!is_in_order) note.gap.first = -1;
  return note;
}

void check_clipping(std::span<const ReadingNote> notes, const Saturation& known,
                    CheckList& checks) {
  Plateau plateau = find_plateau(notes, 1);
  if (plateau.interferograms == 0 || plateau.level >= known.high) {
    plateau = find_plateau(notes, -1);
    if (plateau.level <= known.low) plateau = {};
  }
  const bool is_low = plateau.level <= 0;
  checks.add_at_most(
      "clipping", static_cast<double>(plateau.interferograms) / static_cast<double>(notes.size()),
      0, [&] {
        return fmt::format(
            "{} of {} sampled interferograms stop at {:.9g}, so the detector clips their centre "
            "bursts. Lower the gain or the exposure{}.",
            plateau.interferograms, notes.size(), plateau.level,
            is_low ? ", or raise the offset"
                   : fmt::format(". To flag such pixels, set instrument.saturation_level to {}",
                                 plateau.level));
      });
}

void check_frames(std::span<const ReadingNote> notes, bool has_sweeps, CheckList& checks) {
  // One bad pixel is not a lost frame.
  constexpr double largest_share = 0.1;
  const std::map<Index, Index> suspects = shared_suspects(notes);
  Index pixels = 0;
  Index affected = 0;
  std::optional<ReadingNote> example;
  const Shape* counted = nullptr;
  for (std::size_t i = 0; i < notes.size(); ++i) {
    ReadingNote note = notes[i];
    if (i == 0 || note.place.pixel != notes[i - 1].place.pixel) ++pixels;
    const auto suspect = suspects.find(note.place.sweep);
    if (note.gap.samples == 0 && suspect != suspects.end()) note.gap = {suspect->second, 1};
    if (note.gap.samples == 0 || (counted != nullptr && *counted == note.place.pixel)) continue;
    counted = &notes[i].place.pixel;
    ++affected;
    if (!example) example = note;
  }
  checks.add_at_most(
      "lost_frames", static_cast<double>(affected) / static_cast<double>(pixels), largest_share,
      [&] {
        const auto [first, count] = example->gap;
        const std::string which =
            first < 0    ? "some readings"
            : count == 1 ? fmt::format("sample {}", first)
                         : fmt::format("the samples {} to {}", first, first + count - 1);
        return fmt::format(
            "{} of {} sampled pixels have zeros or a repeated value in place of {}{}, so frames "
            "were lost or the scan was aborted. Measure again{}.",
            affected, pixels, which,
            has_sweeps ? fmt::format(" of sweep {}", example->place.sweep) : "",
            count == 1 && first >= 0 ? ", or add despike if the sample lies outside the burst"
                                     : "");
      });
}

}  // namespace centerburst
