// Reads what the program wrote into the page.

const bytesOf = (text) => new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
const readArray = (Type, id) => new Type(bytesOf(atob(byId(id).textContent)).buffer);

/** Its strings come byte by byte, in UTF-8. */
const report = JSON.parse(
    byId('description').textContent,
    (_, value) => typeof value === 'string' ? new TextDecoder().decode(bytesOf(value)) : value);

const axes = new PixelAxes(report.axes);
const {isOnePixel} = axes;
/** Whether the page was made from an output, which tells less than a run does. */
const isFromOutput = 'records' in report;
if (isFromOutput) {
  const {version, backend, timings, validation, checks} = report.records;
  Object.assign(report.summary, {
    version,
    backend,
    timings: parseRecord(timings),
    validation: parseRecord(validation),
    checks: parseRecord(checks)
  });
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
  hasValues(position) { return this.points(position, 0).some(({low, high}) => low || high); }
  flagsAt(position) { return this.flags[this.blocks.numberOf(position)]; }
}

/** By their positions: the pixels that have every bin where the others are thinned. */
const examples = new Map(report.examples.map(({position, spectrum}) => {
  return [String(position), new Curve(spectrum.layout, readArray(Float32Array, spectrum.values))];
}));

const describeFlags = (bits) => nameFlags(bits, report.maps.flag_names);
