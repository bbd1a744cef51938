// The colour maps for numbers, and the colours that tell curves and flags apart.

/** The first eight are after Okabe and Ito, for all kinds of colour vision. */
const palette = [
  '#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#1c2430', '#56b4e9', '#c9bb1c', '#6b3fa0',
  '#8c1d40', '#7a8b00', '#00838f', '#a0522d'
];
const blankColour = '#e4e7ec';

/** As four bytes of an ImageData, read as one number. */
const packColour = ([red, green, blue]) => (255 << 24 | blue << 16 | green << 8 | red) >>> 0;
const packHexColour = (hex) => packColour([1, 3, 5].map((at) => parseInt(hex.substr(at, 2), 16)));

class ColourMap {
  /** Takes even samples of red, green and blue. */
  constructor(stops) {
    this.stops = stops;
    this.packed = Uint32Array.from(sequence(256, (i) => packColour(this.mix(i / 255))));
  }

  /** `share` runs from 0 to 1. */
  mix(share) {
    const place = share * (this.stops.length - 1);
    const stop = Math.min(Math.floor(place), this.stops.length - 2);
    return this.stops[stop].map(
        (from, i) => Math.round(from + (this.stops[stop + 1][i] - from) * (place - stop)));
  }

  css(share) { return `rgb(${this.mix(share).join(' ')})`; }
}

/** By van der Walt, Smith and Firing (CC0). */
const viridis = new ColourMap([
  [68, 1, 84], [71, 45, 123], [59, 82, 139], [44, 114, 142], [33, 145, 140], [40, 174, 128],
  [94, 201, 98], [173, 220, 48], [253, 231, 37]
]);
/** For differences, with white at 0. */
const blueToRed = new ColourMap(
    [[22, 72, 140], [110, 170, 215], [255, 255, 255], [240, 140, 100], [150, 20, 35]]);
