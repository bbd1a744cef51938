// The pixel axes of a cube. A position has an index for each of them.

class PixelAxes {
  /** Each is {name, unit, length, role}, with the `coordinates` of `every` so many pixels. */
  constructor(list) {
    this.list = list;
    this.lengths = list.map(({length}) => length);
    this.isOnePixel = this.lengths.every((length) => length === 1);
  }

  withRole(role) { return [...this.list.keys()].filter((axis) => this.list[axis].role === role); }

  /** The file's own, or null. */
  coordinateOf(axis, index) {
    const {coordinates, every} = this.list[axis];
    const value = coordinates?.[index / every] ?? null;
    return typeof value === 'number' ? formatNumber(value, 10) : value;
  }

  /** As one would index /spectra. */
  describeIndices(position) {
    return `[${position.filter((_, axis) => this.list[axis].role !== 'averaged').join(', ')}]`;
  }

  describePixel(position) {
    if (this.isOnePixel) return 'the only one';
    const places = this.list.flatMap(({name, unit}, axis) => {
      const coordinate = this.coordinateOf(axis, position[axis]);
      const isIndex = coordinate === String(position[axis]) && !unit;
      return coordinate === null || isIndex ?
          [] :
          [`${name} = ${coordinate} ${formatUnit(unit)}`.trim()];
    });
    return `${this.describeIndices(position)} ${places.join(', ')}`.trim();
  }
}

/** `names` is a list of {bit, name}. */
const nameFlags = (bits, names) =>
    names.filter(({bit}) => bits & bit).map(({name}) => name).join(', ') || 'none';

/** The oldest pick makes room for a new one, which takes a colour that is free. */
function withPick(picks, pick, most = 6) {
  const kept = picks.slice(1 - most);
  const colour = palette.find((free) => kept.every((other) => other.colour !== free));
  return [...kept, {...pick, colour}];
}
