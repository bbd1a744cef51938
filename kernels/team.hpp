#pragma once

// An op's arithmetic for one pixel is written once for the CPU and the GPU. It runs on a team: one
// thread on the CPU, and a group of them on the GPU. With f a function of an index from 0 to n - 1,
// a Team has
//
//   each(n, f)        calls f; a thread gets the same indices in every call
//   fill(out, n, f)   sets out[i] to f(i), with several under way at once
//   sum(n, f)         the sum of f, which is a Precise or Registers of them, on every thread
//   max(n, f)         the largest f, which is a number or Registers of them
//   first_max(n, f)   the first index at which f is largest
//   reduce(v, g)      all threads' v, combined by g
//   sync()            makes what one thread has written visible to the others
//   is_leader()       true on one thread
//   in_bursts(n, g)   calls g with a few of the thread's indices at a time, for loops that would
//                     otherwise lie within f. burst.load(f) gives Registers of their f, and
//                     burst.each(h) calls h(slot, index).
//   replace(x, n, g)  calls g(values, beside) to change a few Precise numbers, which a CPU holds as
//                     vectors; beside(f) gives their f in the same form. Returns the largest
//                     magnitude_bits of the results.
//   split(n, g)       calls g(part, index), `part` being a smaller team with `each` and
//                     sum_of_products(n, bound, f). There f gives Registers of Summands, and no
//                     `products_within_bound` of them add up to more than the power of two `bound`.
//
// `sum`, `max` and `first_max` may call f more than once for an index.

#include "kernels/precise.hpp"

namespace centerburst {

inline constexpr int products_within_bound = 32;

template <class Team, class Test>
CENTERBURST_TEAM_CODE bool any_of(int count, const Test& test) {
  return Team::max(count, [&](int i) { return test(i) ? 1 : 0; }) > 0;
}

/// In several partial sums, which keeps a vector unit or a pipeline full.
template <class T, class Term>
CENTERBURST_TEAM_CODE T interleaved_sum(int count, const Term& term) {
  constexpr int ways = 8;
  Registers<T, ways> sums{};
  int i = 0;
  for (; i + ways <= count; i += ways) {
    for (int way = 0; way < ways; ++way) sums[way] += term(i + way);
  }
  T total =
      ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
  for (; i < count; ++i) total += term(i);
  return total;
}

}  // namespace centerburst
