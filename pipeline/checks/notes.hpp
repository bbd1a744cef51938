#pragma once

// What the checks keep of the sampled pixels. All notes are plain data, which ranks exchange as
// bytes.

#include <array>
#include <complex>
#include <set>
#include <vector>

#include "core/ranks.hpp"
#include "core/shape.hpp"

namespace centerburst {

/// Which interferogram a note is of.
struct NotePlace {
  /// With 0 for the sweep.
  Shape pixel;
  Index sweep = 0;
  /// The number of the sampled pixel of the result that is made from it.
  Index result = 0;
};

/// The results of the notes that pass a test, each once.
template <class Notes, class Test>
std::vector<Index> results_where(const Notes& notes, const Test& test) {
  std::set<Index> results;
  for (const auto& note : notes) {
    if (test(note)) results.insert(note.place.result);
  }
  return {results.begin(), results.end()};
}

template <class Notes>
std::vector<Index> results_of(const Notes& notes) {
  return results_where(notes, [](const auto& /*note*/) { return true; });
}

/// Of an interferogram as it is stored.
struct ReadingNote {
  /// Its highest or its lowest value.
  struct End {
    double value = 0;
    /// The samples that have it, or 0 if no signal takes them there.
    Index samples = 0;
    /// Whether more of them have it than noise or symmetry explains.
    bool is_flat = false;
  };
  /// Some samples that were not measured.
  struct Gap {
    Index first = -1;
    Index samples = 0;
  };

  NotePlace place;
  /// The median step from sample to sample.
  double noise = 0;
  bool is_noisy = false;
  /// Whether its ends are whole numbers, as counts are.
  bool is_whole = false;
  End high = {};
  End low = {};
  /// Zeros on a pedestal, or else a long run of one value.
  Gap gap = {};
  /// A sample of the burst that is 0 or repeats the one before, as chance can make one. -1 for
  /// none.
  Index suspect = -1;
};

/// Of an interferogram at the search for its ZPD, and of its transform.
struct SignalNote {
  static constexpr int band_count = 32;
  /// The rms in equal parts of the wavenumbers.
  using Bands = std::array<float, band_count>;

  NotePlace place;
  /// Over the noise, of which there may be none.
  double crest = 0;
  /// The mean over the largest distance from it.
  double pedestal = 0;
  /// Where a clear burst lies far from the ZPD, or -1.
  Index stray_burst = -1;
  /// Where a second peak rivals the one that gave the ZPD, or -1.
  Index rival = -1;
  Index zpd = 0;
  bool has_bands = false;
  Bands bands = {};
  /// Of Mertz's phase segment, over the noise of a sample.
  bool has_phase_bands = false;
  Bands phase_bands = {};
  /// From the nearest of the spectra that a ratio or a calibration has for it, relative to the
  /// whole transform.
  double source_distance = -1;
  /// For a calibration, in equal parts of its bins: the sums of the blackbodies' squared contrast,
  /// and of the quotient times that.
  static constexpr int quotient_parts = 8;
  bool has_quotients = false;
  std::array<double, quotient_parts> contrasts = {};
  std::array<std::complex<double>, quotient_parts> quotients = {};
};

/// How far push-broom frames show the ground to move, and how far the config has it, in columns.
struct TravelNote {
  NotePlace place;
  double measured;
  double expected;
  Index frames;
};

struct SampleNotes {
  std::vector<ReadingNote> readings;
  std::vector<SignalNote> signals;
  std::vector<TravelNote> travels;

  SampleNotes& operator+=(const SampleNotes& other);
  /// Gives all ranks the notes of all.
  void share(const Ranks& ranks);
  /// Puts them in the order of their places, each once, whatever the tiles were.
  void sort();
};

}  // namespace centerburst
