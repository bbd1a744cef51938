// An image over the last two pixel axes, with a cursor for the pointer and the arrow keys.

const arrowKeys = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1]
};

/** One side of an image. `axis` is undefined where the cube has too few. */
class Side {
  constructor(axes, axis, steps) {
    Object.assign(this, {axes, axis});
    this.length = axes.lengths[axis] ?? 1;
    /** From one pixel that the cursor can reach to the next. */
    this.step = steps[axis] ?? 1;
    this.count = Math.ceil(this.length / this.step);
    /** The pixel edge in the middle of what is shown. */
    this.centre = this.length / 2;
  }

  /** Draws a pixel `scale` long, in as much of the room as that takes. */
  layOut(roomStart, roomSize, scale) {
    this.size = Math.round(Math.min(this.length * scale, roomSize));
    this.from = roomStart + Math.round((roomSize - this.size) / 2);
    const half = Math.min(roomSize / scale, this.length) / 2;
    this.centre = clamp(this.centre, half, this.length - half);
    this.shown = [this.centre - half, this.centre + half];
    this.place = linear(this.shown, [this.from, this.from + this.size]);
  }

  /** At a share of what is shown. */
  edgeAt(share) { return linear([0, 1], this.shown)(share); }
  pixelAt(edge) { return clamp(Math.floor(edge / this.step), 0, this.count - 1) * this.step; }

  describe() {
    const place = (index) => this.place(index + 0.5);
    if (this.axis === undefined) return {title: '', ticks: [], place};
    const {name, unit, coordinates, every} = this.axes.list[this.axis];
    const range = [Math.max(this.shown[0] - 0.5, 0), this.shown[1] - 0.5];
    if (!coordinates)
      return {title: `${name} (index)`, ticks: roundTicks(range, this.size / 55, 1), place};
    const ticks = roundNumbers(range.map((end) => end / every), this.size / 60, 1).map((kept) => {
      const label = this.axes.coordinateOf(this.axis, kept * every) ?? '';
      return {value: kept * every, label: label.length > 7 ? shorten(coordinates[kept]) : label};
    });
    return {title: withUnit(name, unit), ticks, place};
  }
}

function shorten(coordinate) {
  return typeof coordinate === 'number' ? formatNumber(coordinate) : `${coordinate.slice(0, 6)}…`;
}

/** A pixel of the image is [across, down], and a position has all of the cube's axes. */
class PixelImage {
  static margins = {left: 64, right: 96, top: 8, bottom: 44};
  /** A flagged pixel is drawn at least so large, unless there are more than so many. */
  static leastMarkSize = 3;
  static mostGrownMarks = 20000;

  /**
   * `describe` words the position under the cursor, and `onPick` hears of it and whether by a
   * click. The canvas has `dots` for each unit of the drawing.
   */
  constructor({axes, steps = [], size, dots = 2, label, hint, describe, onPick = () => {}}) {
    const imageAxes = axes.withRole('image');
    this.sides = [imageAxes.at(-1), imageAxes.at(-2)].map((axis) => new Side(axes, axis, steps));
    Object.assign(this, {axes, steps, size, dots, describe, onPick, zoom: 1, picks: []});
    /** Gives the indices along the other axes. */
    this.slice = axes.lengths.map(() => 0);

    this.canvas = html('canvas');
    this.blocks = html('canvas');
    this.holder = svg('foreignObject', {}, this.canvas);
    [this.frame, this.colourBar, this.markers] = [svg('g'), svg('g'), svg('g')];
    this.cursorFrame = svg('rect', {class: 'cursor'});
    this.overlay = svg('g', {class: 'overlay'}, this.cursorFrame, this.markers);
    this.readout = html('p', {class: 'note readout', 'aria-live': 'polite'}, hint);
    this.drawing =
        svg('svg', {tabindex: 0, role: 'application', 'aria-label': label}, this.holder, this.frame,
            this.colourBar, this.overlay);
    this.element = html('div', {}, this.drawing, this.readout);
    this.canvas.addEventListener('pointermove', (event) => this.moveCursor(this.pixelAt(event)));
    this.canvas.addEventListener('click', (event) => this.click(event));
    this.drawing.addEventListener('keydown', (event) => this.press(event));
    this.layOut();
  }

  /** Pixels are square, unless that would leave a sliver. */
  layOut() {
    const {left, right, top, bottom} = PixelImage.margins;
    const rooms = [this.size[0] - left - right, this.size[1] - top - bottom];
    const square = Math.min(...this.sides.map(({length}, i) => rooms[i] / length));
    this.sides.forEach((side, i) => {
      const scale = Math.max(square, rooms[i] / 3 / side.length);
      side.layOut([left, top][i], rooms[i], scale * this.zoom);
    });
    const [across, down] = this.sides;
    this.box = {x: across.from, y: down.from, width: across.size, height: down.size};
    this.drawing.setAttribute('viewBox', `0 0 ${this.size.join(' ')}`);
    fill(this.holder, this.box, []);
    clipTo(this.box, this.overlay);
    this.canvas.width = this.dots * across.size;
    this.canvas.height = this.dots * down.size;
    this.frame.replaceChildren(...drawAxes(this.box, across.describe(), down.describe(), left));
    this.paint();
    this.drawMarkers();
  }

  /** In pixels, and not rounded. */
  edgesAt({clientX, clientY}) {
    const {left, top, width, height} = this.canvas.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map(
        (share, i) => this.sides[i].edgeAt(share));
  }

  pixelAt(event) { return this.edgesAt(event).map((edge, i) => this.sides[i].pixelAt(edge)); }
  pixelOf(position) { return this.sides.map(({axis}) => position[axis] ?? 0); }

  positionOf(pixel) {
    return this.slice.map(
        (index, axis) => pixel[this.sides.findIndex((side) => side.axis === axis)] ?? index);
  }

  isInSlice(position) {
    return String(this.positionOf(this.pixelOf(position))) === String(position);
  }
  cursorOrCentre() { return this.cursor ?? this.sides.map((side) => side.pixelAt(side.centre)); }

  click(event) {
    this.moveCursor(this.pixelAt(event));
    this.onPick(this.positionOf(this.cursor), true);
  }

  press(event) {
    const isPick = event.key === 'Enter' || event.key === ' ';
    if (!isPick && !(event.key in arrowKeys)) return;
    event.preventDefault();
    const stride = event.shiftKey ? 10 : 1;
    this.moveCursor(this.cursorOrCentre().map((at, i) => {
      const side = this.sides[i];
      return side.pixelAt(at + stride * side.step * (arrowKeys[event.key]?.[i] ?? 0));
    }));
    if (isPick) this.onPick(this.positionOf(this.cursor), false);
  }

  /** In the drawing's units. */
  rectangleOf(pixel, extent = this.sides.map(({step}) => step)) {
    const [[x, width], [y, height]] = this.sides.map((side, i) => {
      const from = side.place(pixel[i]);
      return [from, side.place(Math.min(pixel[i] + extent[i], side.length)) - from];
    });
    return {x, y, width, height};
  }

  moveCursor(pixel) {
    this.cursor = pixel;
    fill(this.cursorFrame, this.rectangleOf(pixel), []);
    this.readout.textContent = this.describe(this.positionOf(pixel));
  }

  /** Of each pixel in the slice that the cursor can reach. */
  rasterOf(valueAt) {
    const [steps, counts] = ['step', 'count'].map((key) => this.sides.map((side) => side[key]));
    const values = new Float64Array(counts[0] * counts[1]).map((_, i) => {
      return valueAt(
          this.positionOf([i % counts[0] * steps[0], Math.floor(i / counts[0]) * steps[1]]));
    });
    return new Raster({steps, counts, values});
  }

  showNumbers(raster, {title, leastStep = 0, range = raster.usualRange(), map = viridis}) {
    const scale = raster.values.some(Number.isFinite) ? {title, leastStep, range, map} : null;
    this.show({raster, scale, marks: []}, raster.colours(range, map));
  }

  /** `colourOf` gives a value's, or nothing for one that is left blank. */
  showMarks(raster, colourOf) {
    const colours = new Uint32Array(raster.values.length).fill(packHexColour(blankColour));
    const known = new Map();
    const marks = [];
    raster.values.forEach((value, block) => {
      if (!known.has(value)) {
        const hex = colourOf(value);
        known.set(value, hex && {hex, packed: packHexColour(hex)});
      }
      const colour = known.get(value);
      if (!colour) return;
      colours[block] = colour.packed;
      if (marks.length <= PixelImage.mostGrownMarks) marks.push([block, colour.hex]);
    });
    this.show(
        {raster, scale: null, marks: marks.length > PixelImage.mostGrownMarks ? [] : marks},
        colours);
  }

  show(contents, colours) {
    this.contents = contents;
    const [columns, lines] = contents.raster.counts;
    Object.assign(this.blocks, {width: columns, height: lines});
    const dots = new ImageData(new Uint8ClampedArray(colours.buffer), columns, lines);
    this.blocks.getContext('2d').putImageData(dots, 0, 0);
    this.paint();
  }

  paint() {
    const context = this.canvas.getContext('2d');
    context.setTransform(
        this.dots, 0, 0, this.dots, -this.box.x * this.dots, -this.box.y * this.dots);
    context.fillStyle = blankColour;
    context.fillRect(...Object.values(this.box));
    if (this.contents) {
      this.paintBlocks(context, this.contents);
      this.colourBar.replaceChildren(
          ...this.contents.scale ? this.drawColourBar(this.contents.scale) : []);
    }
    if (this.cursor) this.moveCursor(this.cursor);
  }

  paintBlocks(context, {raster: {start, steps, counts}, marks}) {
    const [x, y] = this.sides.map((side, i) => side.place(start[i]));
    const [width, height] = this.sides.map((side, i) => side.place(steps[i]) - side.place(0));
    context.imageSmoothingEnabled = false;
    context.drawImage(this.blocks, x, y, width * counts[0], height * counts[1]);
    const grown = [width, height].map((size) => Math.max(size, PixelImage.leastMarkSize));
    if (grown[0] === width && grown[1] === height) return;
    for (const [block, colour] of marks) {
      context.fillStyle = colour;
      context.fillRect(
          x + (block % counts[0] + 0.5) * width - grown[0] / 2,
          y + (Math.floor(block / counts[0]) + 0.5) * height - grown[1] / 2, ...grown);
    }
  }

  drawColourBar({range, title, leastStep, map}) {
    const {top, bottom} = PixelImage.margins;
    const room = this.size[1] - top - bottom;
    const height = Math.max(this.box.height, Math.min(room, 220));
    const [x, y] = [this.box.x + this.box.width + 10, top + (room - height) / 2];
    const place = linear(range, [y + height, y]);
    // Each shade covers the top of the one before, which leaves no seams.
    const shades = sequence(64, (i) => {
      return svg('rect', {x, y, width: 12, height: height * (1 - i / 64), fill: map.css(i / 63)});
    });
    const ticks = roundTicks(range, height / 50, leastStep);
    const longest = Math.max(...ticks.map(({label}) => label.length), 1);
    return [
      ...shades,
      ...ticks.map(({value, label}) => text(label, x + 16, place(value), 'start')),
      uprightTitle(title, x + Math.min(30 + 7 * longest, 79), y + height / 2, room + 2 * top),
    ];
  }

  /** Takes {position, colour}. One without a colour gets a ring. */
  mark(picks) {
    this.picks = picks;
    this.drawMarkers();
  }

  drawMarkers() {
    const shown = this.picks.filter(({position}) => this.isInSlice(position));
    this.markers.replaceChildren(...shown.map(({position, colour}) => {
      const {x, y, width, height} = this.rectangleOf(this.pixelOf(position));
      const centre = {cx: x + width / 2, cy: y + height / 2};
      return colour ? svg('circle', {class: 'marker', ...centre, r: 5.5, fill: colour}) :
                      svg('circle', {class: 'ring', ...centre, r: 6});
    }));
  }

  /** A slider for each axis that the image does not show. */
  sliceSliders(prefix, onChange) {
    return this.axes.withRole('outer').flatMap((axis) => {
      const step = this.steps[axis] ?? 1;
      const count = Math.ceil(this.axes.lengths[axis] / step);
      if (count === 1) return [];
      return slider({
        id: `${prefix}-axis-${axis}`,
        label: this.axes.list[axis].name,
        count,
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
