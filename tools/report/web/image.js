// An image over the last two pixel axes, with a cursor for the pointer and the arrow keys.

const arrowKeys = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1]
};

/** One side of an image. `axis` is undefined where the cube has too few. */
class Side {
  constructor(axis, blocks) {
    this.axis = axis;
    this.length = report.axes[axis]?.length ?? 1;
    this.step = blocks.steps[axis] ?? 1;
    this.count = blocks.counts[axis] ?? 1;
  }

  /** Where a block starts, as a share of the side. */
  edge(block) { return Math.min(block * this.step / this.length, 1); }
  blockAt(share) { return clamp(Math.floor(share * this.length / this.step), 0, this.count - 1); }

  describe(from, extent) {
    const place = linear([-0.5, this.length - 0.5], [from, from + extent]);
    if (this.axis === undefined) return {title: '', ticks: [], place};
    const {name, unit, coordinates} = report.axes[this.axis];
    const range = [0, this.length - 1];
    if (!coordinates)
      return {title: `${name} (index)`, ticks: roundTicks(range, extent / 55, 1), place};
    const step = report.spectra.steps[this.axis];
    const ticks = roundNumbers([0, coordinates.length - 1], extent / 60, 1).map((kept) => {
      const label = coordinateOf(this.axis, kept * step) ?? '';
      return {value: kept * step, label: label.length > 7 ? shorten(coordinates[kept]) : label};
    });
    return {title: withUnit(name, unit), ticks, place};
  }
}

function shorten(coordinate) {
  return typeof coordinate === 'number' ? formatNumber(coordinate) : `${coordinate.slice(0, 6)}…`;
}

class PixelImage {
  static margins = {left: 72, right: 104, top: 8, bottom: 44};
  /** Of the canvas, for each unit of the drawing. */
  static dots = 2;

  /** `describe` words the pixel under the cursor, and `onPick` hears of a click or Enter on it. */
  constructor({blocks, size: [width, height], label, hint, describe, onPick = () => {}}) {
    const axes = axesWithRole('image');
    this.across = new Side(axes.at(-1), blocks);
    this.down = new Side(axes.at(-2), blocks);
    this.describe = describe;
    /** Gives the indices along the other axes. */
    this.slice = report.axes.map(() => 0);
    const {left, right, top, bottom} = PixelImage.margins;
    this.room = {x: left, y: top, width: width - left - right, height: height - top - bottom};
    this.box = this.fit(this.room);

    const {x, y, width: boxWidth, height: boxHeight} = this.box;
    const dots = PixelImage.dots;
    this.canvas = html('canvas', {width: dots * boxWidth, height: dots * boxHeight});
    this.colourBar = svg('g');
    this.markers = svg('g');
    this.cursorFrame = svg('rect', {class: 'cursor'});
    this.readout = html('p', {class: 'note readout', 'aria-live': 'polite'}, hint);
    const viewBox = `0 0 ${width} ${height}`;
    this.drawing = svg(
        'svg', {viewBox, tabindex: 0, role: 'application', 'aria-label': label},
        svg('foreignObject', this.box, this.canvas),
        ...drawAxes(
            this.box, this.across.describe(x, boxWidth), this.down.describe(y, boxHeight), left),
        this.colourBar, this.markers, this.cursorFrame);
    this.element = html('div', {}, this.drawing, this.readout);
    this.listen(onPick);
  }

  /** Pixels are square, unless that would leave a sliver. */
  fit(room) {
    const scale = Math.min(room.width / this.across.length, room.height / this.down.length);
    const width = Math.round(Math.max(this.across.length * scale, room.width / 3));
    const height = Math.round(Math.max(this.down.length * scale, room.height / 3));
    const x = room.x + Math.round((room.width - width) / 2);
    return {x, y: room.y + Math.round((room.height - height) / 2), width, height};
  }

  listen(onPick) {
    const follow = (event) => {
      const {left, top, width, height} = this.canvas.getBoundingClientRect();
      this.moveCursor(
          this.across.blockAt((event.clientX - left) / width),
          this.down.blockAt((event.clientY - top) / height));
    };
    this.canvas.addEventListener('pointermove', follow);
    this.canvas.addEventListener('click', (event) => {
      follow(event);
      onPick(this.positionOf(...this.cursor));
    });
    this.drawing.addEventListener('keydown', (event) => {
      const isPick = event.key === 'Enter' || event.key === ' ';
      if (!isPick && !(event.key in arrowKeys)) return;
      event.preventDefault();
      const [column, line] = this.cursor ?? [this.across.count >> 1, this.down.count >> 1];
      const [right, down] = arrowKeys[event.key] ?? [0, 0];
      const stride = event.shiftKey ? 10 : 1;
      this.moveCursor(
          clamp(column + stride * right, 0, this.across.count - 1),
          clamp(line + stride * down, 0, this.down.count - 1));
      if (isPick) onPick(this.positionOf(...this.cursor));
    });
  }

  positionOf(column, line) {
    return this.slice.map(
        (index, axis) => axis === this.across.axis ? column * this.across.step :
            axis === this.down.axis                ? line * this.down.step :
                                                     index);
  }

  /** Relative to the image's corner. */
  rectangleOf(column, line) {
    const {width, height} = this.box;
    const [x, y] = [this.across.edge(column) * width, this.down.edge(line) * height];
    return {
      x,
      y,
      width: this.across.edge(column + 1) * width - x,
      height: this.down.edge(line + 1) * height - y
    };
  }

  moveCursor(column, line) {
    this.cursor = [column, line];
    const transform = `translate(${this.box.x} ${this.box.y})`;
    fill(this.cursorFrame, {...this.rectangleOf(column, line), transform}, []);
    this.readout.textContent = this.describe(this.positionOf(column, line));
  }

  /** For each block in the slice, row by row. */
  collect(valueAt) {
    const columns = this.across.count;
    return sequence(
        columns * this.down.count,
        (i) => valueAt(this.positionOf(i % columns, Math.floor(i / columns))));
  }

  /** Leaves blocks without a colour blank, and makes the others at least `leastSize` large. */
  paint(colours, leastSize = 0) {
    const context = this.canvas.getContext('2d');
    context.fillStyle = blankColour;
    context.fillRect(0, 0, this.canvas.width, this.canvas.height);
    const cover = (start, size, limit) => {
      const grown = Math.max(size, leastSize);
      const from = clamp(start - (grown - size) / 2, 0, limit - grown);
      const first = Math.round(from * PixelImage.dots);
      return [first, Math.round((from + grown) * PixelImage.dots) - first];
    };
    colours.forEach((colour, i) => {
      if (!colour) return;
      const block = this.rectangleOf(i % this.across.count, Math.floor(i / this.across.count));
      const [x, width] = cover(block.x, block.width, this.box.width);
      const [y, height] = cover(block.y, block.height, this.box.height);
      context.fillStyle = colour;
      context.fillRect(x, y, width, height);
    });
    if (this.cursor) this.moveCursor(...this.cursor);
  }

  /** The colours leave out the extreme half percent, so that a hot pixel does not use them up. */
  showNumbers(valueAt, title, leastStep = 0) {
    const values = this.collect(valueAt);
    const range = rangeOf(values, 0.005);
    const share = linear(range, [0, 1]);
    this.paint(values.map((value) => mapColour(share(value))));
    this.colourBar.replaceChildren(
        ...values.some(Number.isFinite) ? this.drawColourBar(range, title, leastStep) : []);
  }

  drawColourBar(range, title, leastStep) {
    const {y, height} = this.room;
    const x = this.box.x + this.box.width + 10;
    const place = linear(range, [y + height, y]);
    // Each shade covers the top of the one before, which leaves no seams.
    const shades = sequence(64, (i) => {
      return svg('rect', {x, y, width: 12, height: height * (1 - i / 64), fill: mapColour(i / 63)});
    });
    const ticks = roundTicks(range, height / 50, leastStep);
    const longest = Math.max(...ticks.map(({label}) => label.length), 1);
    return [
      ...shades,
      ...ticks.map(({value, label}) => text(label, x + 16, place(value), 'start')),
      uprightTitle(title, x + Math.min(30 + 7 * longest, 86), y + height / 2),
    ];
  }

  /** Takes {position, colour}, and leaves out those in other slices. */
  mark(picks) {
    this.markers.replaceChildren(...picks.flatMap(({position, colour}) => {
      const [column, line] =
          [this.across, this.down].map(({axis, step}) => (position[axis] ?? 0) / step);
      if (String(this.positionOf(column, line)) !== String(position)) return [];
      const {x, y, width, height} = this.rectangleOf(column, line);
      const centre = {cx: this.box.x + x + width / 2, cy: this.box.y + y + height / 2};
      return [svg('circle', {class: 'marker', ...centre, r: 5.5, fill: colour})];
    }));
  }

  /** A slider for each axis that the image does not show. */
  sliceSliders(prefix, blocks, onChange) {
    return axesWithRole('outer').filter((axis) => blocks.counts[axis] > 1).map((axis) => {
      const step = blocks.steps[axis];
      return slider({
        id: `${prefix}-axis-${axis}`,
        label: report.axes[axis].name,
        count: blocks.counts[axis],
        value: Math.floor(this.slice[axis] / step),
        describe: (block) => `index ${block * step}`,
        onChange: (block) => {
          this.slice[axis] = block * step;
          onChange();
        },
      });
    });
  }
}
