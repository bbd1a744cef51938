// Reads what the program wrote into the page.

const bytesOf = (text) => new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
const readArray = (Type, id) => new Type(bytesOf(atob(byId(id).textContent)).buffer);
const sequence = (count, make) => Array.from({length: count}, (_, i) => make(i));
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Its strings come byte by byte, in UTF-8. */
const report = JSON.parse(
    byId('description').textContent,
    (_, value) => typeof value === 'string' ? new TextDecoder().decode(bytesOf(value)) : value);

const complexParts = ['magnitude', 'real part', 'imaginary part'];

/** How a curve is stored: in groups of neighbours, with the lowest and highest value of each. */
class Layout {
  constructor(description) {
    Object.assign(this, description);
    this.groups = Math.ceil(this.length / this.group);
    this.isThinned = this.group > 1;
  }

  coordinate(index) { return this.start + index * this.step; }

  /** The coordinates of a group's first and last value. */
  span(group) {
    const last = Math.min((group + 1) * this.group, this.length) - 1;
    return [this.coordinate(group * this.group), this.coordinate(last)];
  }

  /** `read` gives the curve's stored numbers by their position. */
  point(read, part, group) {
    const [first, last] = this.span(group);
    const at = (part * this.groups + group) * (this.isThinned ? 2 : 1);
    return {x: (first + last) / 2, low: read(at), high: read(this.isThinned ? at + 1 : at)};
  }

  points(read, part) { return sequence(this.groups, (group) => this.point(read, part, group)); }
}

/** Gives the layout and the points of each part. */
function readCurve(curve) {
  const layout = new Layout(curve.layout);
  const values = readArray(Float32Array, curve.values);
  return {layout, parts: sequence(layout.parts, (part) => layout.points((i) => values[i], part))};
}

/** The pixels, cut into blocks. A position has an index for each of `report.axes`. */
class Blocks {
  constructor(steps) {
    this.steps = steps;
    this.counts = steps.map((step, axis) => Math.ceil(report.axes[axis].length / step));
    this.isThinned = steps.some((step) => step > 1);
  }

  numberOf(position) {
    return position.reduce(
        (number, index, axis) => number * this.counts[axis] + Math.floor(index / this.steps[axis]),
        0);
  }

  positionOf(number) {
    return this.counts.map((count, axis) => {
      const stride = this.counts.slice(axis + 1).reduce((product, later) => product * later, 1);
      return Math.floor(number / stride) % count * this.steps[axis];
    });
  }

  firstPixel(position) { return position.map((index, axis) => index - index % this.steps[axis]); }

  describe() { return this.steps.filter((_, axis) => report.axes[axis].length > 1).join(' × '); }
}

/** The spectra of the first pixel of each block. */
class Spectra {
  constructor(stored) {
    this.stored = stored;
    this.layout = new Layout(stored.layout);
    this.blocks = new Blocks(stored.steps);
    this.levels = readArray(Uint16Array, stored.levels);
    this.extremes = readArray(Float32Array, stored.extremes);
    this.flags = readArray(Uint16Array, stored.flags);
  }

  reader(position) {
    const {run_length: runLength, runs_per_pixel: runs, top_level: topLevel} = this.stored;
    const first = this.blocks.numberOf(position) * runs * runLength;
    return (i) => {
      const level = this.levels[first + i];
      const run = Math.floor((first + i) / runLength);
      const low = this.extremes[2 * run];
      return level > topLevel ? NaN : low + (this.extremes[2 * run + 1] - low) * level / topLevel;
    };
  }

  point(position, part, band) { return this.layout.point(this.reader(position), part, band); }
  points(position, part) { return this.layout.points(this.reader(position), part); }
  flagsAt(position) { return this.flags[this.blocks.numberOf(position)]; }
}

const axesWithRole =
    (role) => [...report.axes.keys()].filter((axis) => report.axes[axis].role === role);

const isOnePixel = report.summary.pixels === 1;

/** The file's own coordinate of a pixel whose spectrum is kept, or else null. */
function coordinateOf(axis, index) {
  const value = report.axes[axis].coordinates?.[index / report.spectra.steps[axis]] ?? null;
  return typeof value === 'number' ? formatNumber(value, 10) : value;
}

/** As one would index /spectra. */
function describeIndices(position) {
  const indices = position.filter((_, axis) => report.axes[axis].role !== 'averaged');
  return `[${indices.join(', ')}]`;
}

function describePixel(position) {
  if (isOnePixel) return 'the only one';
  const places = report.axes.flatMap(({name, unit}, axis) => {
    const coordinate = coordinateOf(axis, position[axis]);
    return coordinate === null ? [] : [`${name} = ${coordinate} ${unit}`.trim()];
  });
  return `${describeIndices(position)} ${places.join(', ')}`.trim();
}

const flagsIn = (bits) => report.maps.flag_names.filter(({bit}) => bits & bit);
const describeFlags = (bits) => flagsIn(bits).map(({name}) => name).join(', ') || 'none';
