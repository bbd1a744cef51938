// The colour map for numbers, and the colours that tell curves and flags apart.

/** Even samples of viridis, by van der Walt, Smith and Firing (CC0). */
const viridis = [
  [68, 1, 84], [71, 45, 123], [59, 82, 139], [44, 114, 142], [33, 145, 140], [40, 174, 128],
  [94, 201, 98], [173, 220, 48], [253, 231, 37]
];
/** The first eight are after Okabe and Ito, for all kinds of colour vision. */
const palette = [
  '#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#1c2430', '#56b4e9', '#c9bb1c', '#6b3fa0',
  '#8c1d40'
];
const blankColour = '#e4e7ec';

/** `share` runs from 0 to 1. */
function mapColour(share) {
  if (Number.isNaN(share)) return blankColour;
  const place = clamp(share, 0, 1) * (viridis.length - 1);
  const stop = Math.min(Math.floor(place), viridis.length - 2);
  const mix = (from, i) => Math.round(from + (viridis[stop + 1][i] - from) * (place - stop));
  return `rgb(${viridis[stop].map(mix).join(' ')})`;
}
