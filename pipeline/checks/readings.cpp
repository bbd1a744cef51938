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

  /// What the samples at a distance on either side sum to. At a zero crossing they cancel.
  [[nodiscard]] double even_part(Index i, Index distance) const {
    return std::abs(x[i - distance] + x[i + distance] - 2 * level);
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
  // The wings of a model without noise come to rest too, but gradually, and only once.
  const double last_step = (is_late ? steps.tail(shortest) : steps.head(shortest)).mean();
  const Index rests =
      (steps.head(steps.size() - 1) == 0 && steps.tail(steps.size() - 1) != 0).count();
  // Fringes may fill most of the rest, so steps of a few counts are held against those nearby.
  const double usual =
      last_step < 2 ? typical_step(rest)
                    : std::min(typical_step(rest), typical_step(is_late ? rest.tail(least_rest)
                                                                        : rest.head(least_rest)));
  const bool is_sudden =
      repeats < 0.5 ? last_step >= 0.4 * usual : rests >= 2 * shortest && last_step > clear_jump;
  return chance < 1e-4 && is_sudden ? longest : ReadingNote::Gap{};
}

/// The first sample amid strong fringes that is 0 or repeats the one before, unless the fringes'
/// symmetry explains that.
Index find_suspect(const StoredRow& row) {
  const SampleColumn& x = row.x;
  const auto is_large = [&](double difference) { return std::abs(difference) > row.jump; };
  for (Index i = 2; i + 2 < x.size(); ++i) {
    if (x[i] == 0 && (is_large(row.even_part(i, 1)) || is_large(row.even_part(i, 2)))) return i;
    if (x[i] == x[i - 1] && x[i] != row.high && x[i] != row.low && is_large(x[i + 1] - x[i]) &&
        is_large(x[i + 1] - x[i - 2]))
      return i;
  }
  return -1;
}

/// Zeros where the largest fringes should be, which need no other pixel as a witness.
ReadingNote::Gap find_hole_in_burst(const StoredRow& row) {
  // Where they are the lowest reading, they may as well be clipped.
  if (row.low >= 0) return {};
  constexpr double least_jumps = 100;
  const double least = std::max((row.high - row.low) / 4, least_jumps * clear_jump * row.noise);
  for (Index i = 2; i + 2 < row.x.size(); ++i) {
    if (row.x[i] == 0 && std::max(row.even_part(i, 1), row.even_part(i, 2)) > least)
      return {i, row.run_from(i)};
  }
  return {};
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

enum class Side { low, high };

struct Plateau {
  Side side;
  double level = 0;
  Index interferograms = 0;
};

const ReadingNote::End& end_of(const ReadingNote& note, Side side) {
  return side == Side::high ? note.high : note.low;
}

/// How many interferograms are clipped at a level at which some end.
Index count_clipped_at(std::span<const ReadingNote> notes, Side side, double level,
                       bool is_farthest) {
  Index there = 0;
  Index samples = 0;
  Index near = 0;
  bool is_whole = true;
  // Copies of one interferogram are no evidence, so they count once.
  std::map<std::pair<double, double>, Index> distinct;
  for (const ReadingNote& note : notes) {
    const ReadingNote::End end = end_of(note, side);
    if (end.samples == 0 || std::abs(end.value - level) > 2 * note.noise) continue;
    if (end.value != level) {
      ++near;
      continue;
    }
    ++there;
    samples += end.samples;
    is_whole &= note.is_whole;
    if (note.is_noisy) distinct[{note.high.value + note.low.value, note.noise}] = end.samples;
  }
  const bool is_normalised = !is_whole && samples == there && (level == 0 || std::abs(level) == 1);
  if (is_normalised) return 0;
  Index pile = 0;
  for (const auto& [kind, count] : distinct) pile += count;
  constexpr Index least_pile = 5;
  // Noise would spread the extremes, and leave more of them near the level.
  if (is_farthest && pile >= least_pile * (near + 1)) return there;
  // A small signal can well end at 255 once.
  constexpr double least_telling_end = 2047;
  const bool is_chance = samples == 1 && level != 0 && std::abs(level) < least_telling_end;
  return is_end_of_converter(level) && !is_chance && (is_farthest || there > near + 1) ? there : 0;
}

Plateau find_plateau(std::span<const ReadingNote> notes, Side side, const Saturation& known) {
  std::map<double, Index> ending_at;
  Plateau flat{side};
  for (const ReadingNote& note : notes) {
    const ReadingNote::End end = end_of(note, side);
    if (end.samples == 0 || end.value >= known.high || end.value <= known.low) continue;
    ++ending_at[end.value];
    if (end.is_flat) flat = {side, end.value, flat.interferograms + 1};
  }
  if (ending_at.empty()) return flat;
  const double farthest = side == Side::high ? ending_at.rbegin()->first : ending_at.begin()->first;
  // One spike may lie beyond the level at which the others stop.
  const double commonest = std::ranges::max_element(ending_at, {}, [](const auto& entry) {
                             return entry.second;
                           })->first;
  for (const double level : {farthest, commonest}) {
    if (const Index count = count_clipped_at(notes, side, level, level == farthest); count > 0)
      return {side, level, count};
  }
  // After a dark frame is taken off, each pixel has a level of its own.
  return 4 * flat.interferograms > std::ssize(notes) ? flat : Plateau{side};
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
                   .is_whole = is_whole,
                   .gap = find_zeros(row)};
  if (is_in_order && note.gap.samples == 0) note.gap = find_stall(x);
  if (is_in_order && (note.is_noisy || row.noise >= 1)) note.suspect = find_suspect(row);
  if (note.gap.samples == 0 && note.suspect >= 0) note.gap = find_hole_in_burst(row);
  const auto end_at = [&](double value) -> ReadingNote::End {
    const double height = std::abs(value - row.level);
    if (height <= row.jump || (note.gap.samples > 0 && x[note.gap.first] == value)) return {value};
    const Index samples = (x == value).count();
    const Index first = std::find(x.begin(), x.end(), value) - x.begin();
    const bool is_steep = first > 0 && std::abs(x[first - 1] - value) > row.jump;
    return {value, samples, note.is_noisy && samples > 2 && is_steep && height > 10 * row.jump};
  };
  note.high = end_at(row.high);
  note.low = end_at(row.low);
  if (!is_in_order) note.gap.first = -1;
  return note;
}

void check_clipping(std::span<const ReadingNote> notes, const Saturation& known,
                    CheckList& checks) {
  Plateau plateau = find_plateau(notes, Side::high, known);
  if (plateau.interferograms == 0) plateau = find_plateau(notes, Side::low, known);
  const auto is_clipped = [&](const ReadingNote& note) {
    const ReadingNote::End& end = end_of(note, plateau.side);
    return end.is_flat || (end.samples > 0 && end.value == plateau.level);
  };
  checks.add_at_most(
      "clipping", static_cast<double>(plateau.interferograms) / static_cast<double>(notes.size()),
      0, [&] {
        return fmt::format(
            "{} of {} sampled interferograms stop at {:.9g}, so the detector clips their centre "
            "bursts{}. Lower the gain or the exposure{}.",
            plateau.interferograms, notes.size(), plateau.level,
            plateau.level == 0 ? " or has lost frames there" : "",
            plateau.side == Side::low
                ? ", or raise the offset"
                : fmt::format(". To flag such pixels, set instrument.saturation_level to {:.9g}",
                              plateau.level));
      });
  checks.point_at({.pixels = results_where(notes, is_clipped)});
}

void check_frames(std::span<const ReadingNote> notes, bool has_sweeps, CheckList& checks) {
  // One bad pixel is not a lost frame.
  constexpr double largest_share = 0.1;
  const std::map<Index, Index> suspects = shared_suspects(notes);
  Index pixels = 0;
  Index affected = 0;
  Suspects lossy;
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
    lossy.pixels.push_back(note.place.result);
    if (!example) example = note;
  }
  checks.add_at_most(
      "lost_frames", static_cast<double>(affected) / static_cast<double>(pixels), largest_share,
      [&] {
        const auto [first, count] = example->gap;
        if (first < 0) {
          return fmt::format(
              "{} of {} sampled pixels have zeros or a repeated value in place of some readings{}, "
              "so frames were lost, or the detector has dead pixels, which the interpolation "
              "spreads. Mend those in the frames, or measure again.",
              affected, pixels,
              has_sweeps ? fmt::format(" of sweep {}", example->place.sweep) : "");
        }
        const std::string which =
            count == 1 ? fmt::format("sample {}", first)
                       : fmt::format("the samples {} to {}", first, first + count - 1);
        return fmt::format(
            "{} of {} sampled pixels have zeros or a repeated value in place of {}{}, so frames "
            "were lost or the scan was aborted. Measure again{}.",
            affected, pixels, which,
            has_sweeps ? fmt::format(" of sweep {}", example->place.sweep) : "",
            count == 1 ? ", or add despike if the sample lies outside the burst" : "");
      });
  checks.point_at(lossy);
}

}  // namespace centerburst
