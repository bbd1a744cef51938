#pragma once

// From a pixel's row to its centred samples, flags and ZPD.

#include "kernels/cuda/fused/integer_row.cuh"

namespace centerburst::cuda::fused {

/// `read` takes a sample's address.
template <int Threads, int Count, class Sample, class Read>
__device__ inline auto load_samples(const Sample* row, int samples, const Read& read) {
  Loaded<decltype(read(row)), Count> loaded;
  const Sample* own = row + threadIdx.x;
  const unsigned last = samples - 1;
  constexpr int group = 8;
  unrolled<Count / group>([&](int number) {
    const int first = number * group;
    if ((first + group) * Threads <= samples) {
      unrolled<group>([&](int r) { loaded.values[first + r] = read(own + (first + r) * Threads); });
    } else {
      unrolled<group>([&](int r) {
        loaded.values[first + r] = read(row + min(threadIdx.x + (first + r) * Threads, last));
      });
    }
  });
  loaded.last = read(row + last);
  return loaded;
}

/// From wherever the kernel has put the pixel's samples so far.
template <class Team, int Count, Variant Kind>
__device__ __forceinline__ Centred<Count> load_centred(const Arguments& arguments, Index pixel) {
  const SampleRows& rows = arguments.rows;
  const auto load_stored = [&]<class Sample, class Word>(Sample, Word) {
    if constexpr (Team::threads < least_coalescing_team) {
      return load_samples<Team::threads, Count>(
          reinterpret_cast<const Word*>(Team::memory(arguments)), rows.samples,
          [](const Word* word) { return *word; });
    } else {
      return load_samples<Team::threads, Count>(
          static_cast<const Sample*>(rows.data) + pixel * rows.samples, rows.samples,
          [](const Sample* sample) -> Word { return __ldg(sample); });
    }
  };
  if constexpr (Kind == Variant::general) {
    if (arguments.has_prologue) {
      const auto* x = reinterpret_cast<const Precise*>(Team::memory(arguments));
      const Precise level = arguments.before.remove_mean
                                ? typical_level(rows.samples, [&](int i) { return x[i]; })
                                : Precise{};
      const auto loaded = load_samples<Team::threads, Count>(
          x, rows.samples, [&](const Precise* sample) { return difference(*sample, level); });
      return LevelledCentring(Team{}, loaded.values, arguments)(loaded.values);
    }
  }
  if (rows.format.type == SampleType::float32)
    return centre<Team>(load_stored(float{}, float{}), arguments);
  const IntegerRow<Team, Count> row(load_stored(std::uint16_t{}, unsigned{}), rows);
  if constexpr (Kind == Variant::general) {
    const Shortcut& shortcut = arguments.shortcut;
    if (shortcut.kind == Shortcut::Kind::line)
      return row.less_line(arguments.before, shortcut.inverse_norm);
    if (shortcut.kind == Shortcut::Kind::curve) return row.curved(arguments);
  }
  return row.centred(arguments.before);
}

template <class Team, int Count>
__device__ inline float sum_of_squares(const Registers<float, Count>& values, int samples) {
  const unsigned in_row = Team::turns_within(0, samples - 1);
  float own = 0;
  unrolled<Count>(
      [&](int r) { own = (in_row >> r & 1) != 0 ? fmaf(values[r], values[r], own) : own; });
  return Team::reduce(own, [](auto lanes, float some) { return lanes.sum(some); });
}

/// Among the values from `first` to `last`.
template <class Team, int Count>
__device__ inline Peak search(const Registers<float, Count>& values, int first, int last) {
  // Passes of selections, for which the compiler needs no branches.
  const unsigned in_range = Team::turns_within(first, last);
  float high = -INFINITY;
  float low = INFINITY;
  unrolled<Count>([&](int r) {
    const bool is_searched = (in_range >> r & 1) != 0;
    high = is_searched ? fmaxf(high, values[r]) : high;
    low = is_searched ? fminf(low, values[r]) : low;
  });
  const auto key = [](float value) { return reordered(__float_as_int(value)); };
  const int2 ends = Team::reduce(int2{key(high), key(low)}, [](auto lanes, int2 some) {
    return int2{lanes.most(some.x), lanes.least(some.y)};
  });
  const auto first_at = [&](float wanted) {
    unsigned hits = 0;
    unrolled<Count>([&](int r) { hits |= values[r] == wanted ? 1U << r : 0; });
    hits &= in_range;
    return hits != 0 ? static_cast<int>(threadIdx.x) + (__ffs(hits) - 1) * Team::threads : last;
  };
  // A thread seldom has both, and most warps of a large team have neither.
  const bool has_high = key(high) == ends.x;
  const bool has_low = key(low) == ends.y;
  int2 places{last, last};
  if (has_high || has_low) {
    const int at = first_at(has_high ? high : low);
    places = has_high ? int2{at, last} : int2{last, at};
  }
  if (has_high && has_low) places.y = first_at(low);
  places = Team::reduce(places, [](auto lanes, int2 some) {
    return int2{lanes.least(some.x), lanes.least(some.y)};
  });
  return Peak::of(__int_as_float(reordered(ends.x)), places.x, -__int_as_float(reordered(ends.y)),
                  places.y);
}

}  // namespace centerburst::cuda::fused
