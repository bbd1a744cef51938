// A number for each block of pixels in a part of an image.

class Raster {
  /** `start`, `steps` and `counts` are [across, down], and the values go row by row. */
  constructor({start = [0, 0], steps, counts, values}) {
    Object.assign(this, {start, steps, counts, values});
  }

  /** Undefined outside. */
  valueAt(pixel) {
    const [column, line] = pixel.map((at, i) => Math.floor((at - this.start[i]) / this.steps[i]));
    const isInside = column >= 0 && column < this.counts[0] && line >= 0;
    return isInside ? this.values[line * this.counts[0] + column] : undefined;
  }

  firstOfBlock(pixel) { return pixel.map((at, i) => at - (at - this.start[i]) % this.steps[i]); }

  hasBlocksOf(other) {
    return ['start', 'steps', 'counts'].every((key) => String(this[key]) === String(other[key]));
  }

  withValues(values) { return new Raster({...this, values}); }

  /** It leaves out the extreme half percent, so that a hot pixel does not use the colours up. */
  usualRange() {
    // Sorting all would take longer than the rest of a redraw. A prime step meets every column.
    const step = [1, 7, 37, 151].find((prime) => this.values.length / prime < 16384);
    const sample = new Float64Array(Math.ceil(this.values.length / step));
    for (let i = 0; i < sample.length; ++i) sample[i] = this.values[i * step];
    const first = sample.find(Number.isFinite);
    const isFlat = sample.every((value) => value === first || !Number.isFinite(value));
    return isFlat ? rangeOf(this.values) : rangeOf(sample, 0.005);
  }

  /** Packed, with the blank colour for NaN. */
  colours([low, high], map) {
    const {values} = this;
    const colours = new Uint32Array(values.length);
    const [blank, scale, shades] = [packHexColour(blankColour), 255 / (high - low), map.packed];
    for (let i = 0; i < values.length; ++i) {
      const shade = (values[i] - low) * scale + 0.5;
      colours[i] = shade >= 255 ? shades[255] :
          shade >= 0            ? shades[shade | 0] :
          shade < 0             ? shades[0] :
                                  blank;
    }
    return colours;
  }

  /** Gives each value that is still to come, and so infinite, the nearest in its column. */
  filledIn() {
    const values = this.values.slice();
    const [columns, lines] = this.counts;
    const lastKnown = new Int32Array(columns).fill(-1);
    const spread = (column, line, from, to) => {
      for (let at = from; at < to; ++at)
        values[at * columns + column] = values[line * columns + column];
    };
    for (let line = 0; line < lines; ++line) {
      for (let column = 0; column < columns; ++column) {
        if (this.values[line * columns + column] === Infinity) continue;
        const above = lastKnown[column];
        const middle = above < 0 ? 0 : (above + line + 1) >> 1;
        if (above >= 0) spread(column, above, above + 1, middle);
        spread(column, line, middle, line);
        lastKnown[column] = line;
      }
    }
    lastKnown.forEach((line, column) => line >= 0 && spread(column, line, line + 1, lines));
    return this.withValues(values.map((value) => value === Infinity ? NaN : value));
  }
}
