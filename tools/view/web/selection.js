// The picked pixels and the region. Each keeps the pixels `among` which it was made, and so its
// place in the picture when a recipe bins them.

class Selection {
  constructor(onChange) {
    this.onChange = onChange;
    /** At first the central pixel is picked, which needs no `position`. */
    this.picks = [{key: 'centre', colour: palette[0]}];
    /** The pick whose interferogram is shown. */
    this.traced = this.picks[0];
    this.region = null;
  }

  /** `known` is a pick that is shown at that position, if any. */
  toggle(position, among, known) {
    const key = `${position} of ${among}`;
    const same = known ?? this.picks.find((pick) => pick.key === key);
    if (same) return this.drop(same);
    this.picks = withPick(this.picks, {key, position, among});
    this.trace(this.picks.at(-1));
  }

  drop(pick) {
    this.picks = this.picks.filter((own) => own !== pick);
    this.trace(pick === this.traced ? this.picks.at(-1) : this.traced);
  }

  trace(pick) {
    this.traced = pick;
    this.onChange();
  }

  /** Takes the positions of two opposite corners, or null. */
  setRegion(corners, among) {
    this.region = corners && {corners, among};
    this.onChange();
  }

  /** The picks, as spectra_answers.cpp reads them. */
  places() {
    return this.picks.map(
        ({position = [], among = []}) =>
            ({position: unlessEmpty(position), among: unlessEmpty(among)}));
  }

  /** The region among a cube's pixels. */
  boxIn({axes}) {
    const {corners: [one, other], among} = this.region;
    const scaled = (edge, axis) => edge * axes[axis].length / among[axis];
    const start = one.map((at, axis) => Math.floor(scaled(Math.min(at, other[axis]), axis)));
    const ends = one.map((at, axis) => Math.ceil(scaled(Math.max(at, other[axis]) + 1, axis)));
    return {start, extent: ends.map((end, axis) => end - start[axis])};
  }
}
