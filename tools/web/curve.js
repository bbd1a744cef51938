// Values over an even axis, as the program sends them.

const complexParts = ['magnitude', 'real part', 'imaginary part'];

/** How a curve is stored: in groups of neighbours, with the lowest and highest value of each. */
class Layout {
  constructor(description) {
    Object.assign(this, description);
    this.groups = Math.ceil(this.length / this.group);
    this.isThinned = this.group > 1;
  }

  coordinate(index) { return this.start + index * this.step; }

  /** The group nearest to a coordinate. */
  groupAt(x) {
    const index = this.length > 1 ? Math.round((x - this.start) / this.step) : 0;
    return clamp(Math.floor(index / this.group), 0, this.groups - 1);
  }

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

class Curve {
  constructor(layout, values) {
    this.layout = new Layout(layout);
    this.values = values;
    this.range = [layout.start, this.layout.coordinate(layout.length - 1)];
  }

  /** The stored numbers of one part. A real curve has only one, whichever is asked for. */
  numbers(part) {
    const count = this.values.length / this.layout.parts;
    const own = Math.min(part, this.layout.parts - 1);
    return this.values.subarray(own * count, (own + 1) * count);
  }

  /** Of the nearest bin. */
  valueAt(x, part) {
    return this.numbers(part)[this.layout.groupAt(x) * (this.layout.isThinned ? 2 : 1)];
  }

  /** Linear between the bins, and NaN beyond them. The curve is not thinned. */
  interpolate(x, part) {
    const {start, step, length} = this.layout;
    const place = length > 1 ? (x - start) / step : x - start;
    const numbers = this.numbers(part);
    const nearest = Math.round(place);
    if (Math.abs(place - nearest) < 1e-6) return numbers[nearest] ?? NaN;
    const [below, share] = [Math.floor(place), place - Math.floor(place)];
    return numbers[below] * (1 - share) + numbers[below + 1] * share;
  }

  /** Up to `most` over a range, each with the extremes of the bins that it joins. */
  points(part, range = this.range, most = 1200) {
    const {layout} = this;
    const numbers = this.numbers(part);
    const stride = layout.isThinned ? 2 : 1;
    const first = Math.max(layout.groupAt(range[0]) - 1, 0);
    const end = Math.min(layout.groupAt(range[1]) + 2, layout.groups);
    const joined = Math.ceil((end - first) / most);
    return sequence(Math.ceil((end - first) / joined), (number) => {
      const from = first + number * joined;
      const to = Math.min(from + joined, end);
      let [low, high] = [NaN, NaN];
      for (let i = from * stride; i < to * stride; ++i) {
        if (Number.isNaN(numbers[i])) continue;
        if (!(numbers[i] >= low)) low = numbers[i];
        if (!(numbers[i] <= high)) high = numbers[i];
      }
      return {x: (layout.span(from)[0] + layout.span(to - 1)[1]) / 2, low, high};
    });
  }
}
