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

/// Among the values from `first` to `last`.
template <class Team, int Count>
__device__ inline Peak search(const Registers<float, Count>& values, int first, int last) {
  struct alignas(16) Ends {
    int high_key;
    int high_at;
    int low_key;
    int low_at;
  };
  // Two passes of selections, for which the compiler needs no branches. Both pass over a NaN.
  const unsigned in_range = Team::turns_within(first, last);
  Registers<float, Count> searched;
  float high = -INFINITY;
  float low = INFINITY;
  unrolled<Count>([&](int r) {
    searched[r] = (in_range >> r & 1) != 0 ? values[r] : NAN;
    high = fmaxf(high, searched[r]), low = fminf(low, searched[r]);
  });
  const auto first_at = [&](float wanted) {
    int turn = Count;
    unrolled<Count>(
        [&](int n) { turn = searched[Count - 1 - n] == wanted ? Count - 1 - n : turn; });
    return min(static_cast<int>(threadIdx.x) + turn * Team::threads, last);
  };
  const auto key = [](float value) { return reordered(__float_as_int(value)); };
  const Ends all = Team::reduce(
      Ends{key(high), first_at(high), key(low), first_at(low)}, [&](auto lanes, Ends some) {
        const int highest = lanes.most(some.high_key);
        const int lowest = lanes.least(some.low_key);
        return Ends{highest, lanes.least(some.high_key == highest ? some.high_at : last), lowest,
                    lanes.least(some.low_key == lowest ? some.low_at : last)};
      });
  return Peak::of(__int_as_float(reordered(all.high_key)), all.high_at,
                  -__int_as_float(reordered(all.low_key)), all.low_at);
}

template <class Team, int Count>
__device__ inline float sum_of_squares(const Registers<float, Count>& values, int samples) {
  const unsigned in_row = Team::turns_within(0, samples - 1);
  float own = 0;
  unrolled<Count>(
      [&](int r) { own = (in_row >> r & 1) != 0 ? fmaf(values[r], values[r], own) : own; });
  return Team::reduce(own, [](auto lanes, float some) { return lanes.sum(some); });
}

}  // namespace centerburst::cuda::fused
