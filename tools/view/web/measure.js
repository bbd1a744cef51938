// What the image shows, and the ranges of the spectrum that it is made of.

/** `ranges` says how many each needs, and `isWide` that a single bin will not do. */
const layers = [
  {name: 'band', label: 'one band', ranges: 1},
  {name: 'integral', label: 'a band’s integral', ranges: 1, isWide: true},
  {name: 'ratio', label: 'ratio of two bands', ranges: 2},
  {name: 'scatter', label: 'noise in a range', ranges: 1, isWide: true},
  {name: 'noise', label: 'noise of the sweeps', ranges: 1, needs: 'noise'},
  {name: 'uncertainty', label: 'uncertainty', ranges: 1, needs: 'uncertainty'},
  {name: 'flags', label: 'flags', ranges: 0, needs: 'flags'},
  {name: 'zpd', label: 'ZPD', ranges: 0, needs: 'zpd'},
];

class Measure {
  /** `onChange` hears whether something is being dragged. */
  constructor(onChange) {
    Object.assign(this, {onChange, layer: layers[0], hasBaseline: false, part: 0});
  }

  /** Takes a cube's facts. `suggest` gives a coordinate to begin at, for an axis that is new. */
  fit(facts, suggest) {
    const isNew = ['axis_name', 'axis_unit'].some((key) => facts[key] !== this.facts?.[key]);
    const isOther =
        isNew || ['start', 'step', 'length'].some((key) => facts[key] !== this.facts[key]);
    this.facts = facts;
    this.axis = new Layout({...facts, group: 1});
    this.whole = [facts.start, this.axis.coordinate(facts.length - 1)];
    if (isNew) {
      const half = (this.whole[1] - this.whole[0]) / 80;
      const centre = clamp(suggest(), this.whole[0] + half, this.whole[1] - half);
      const isLow = centre < (this.whole[0] + this.whole[1]) / 2;
      this.ranges = [centre, centre + (isLow ? 10 : -10) * half].map((x) => [x - half, x + half]);
    }
    const {needs} = this.layer;
    const isGone = needs && !facts.has[needs];
    if (isGone) this.layer = layers[0];
    if (isOther || isGone) this.drawControls();
  }

  centreOf(number) { return (this.ranges[number][0] + this.ranges[number][1]) / 2; }
  snap(x) { return this.axis.coordinate(this.axis.groupAt(x)); }
  get isOneBin() { return this.layer.ranges < 2 && !this.layer.isWide; }

  /** Those that the image is made of, on the bins. Even a map keeps the band, for the table. */
  usedRanges() {
    if (this.isOneBin) return [[this.snap(this.centreOf(0)), this.snap(this.centreOf(0))]];
    return this.ranges.slice(0, this.layer.ranges).map((range) => {
      const [first, last] = range.map((x) => this.axis.groupAt(x));
      const least = this.layer.name === 'scatter' ? 2 : this.layer.isWide ? 1 : 0;
      const from = clamp(first, 0, Math.max(this.facts.length - 1 - least, 0));
      const to = Math.min(Math.max(last, from + least), this.facts.length - 1);
      return [from, to].map((bin) => this.axis.coordinate(bin));
    });
  }

  /** As a crop may leave one. */
  isOutside() {
    const [first, last] = this.whole;
    return this.ranges.slice(0, this.layer.ranges).some(([from, to]) => to < first || from > last);
  }

  /** As image_answer.cpp reads it. */
  request() {
    const {name, ranges} = this.layer;
    if (ranges === 0) return {layer: name};
    const [range, divisor] = this.usedRanges();
    const layer = name === 'integral' ? 'band' : name;
    return {layer, range, divisor, baseline: this.hasBaseline, component: this.part};
  }

  format(x) {
    const digits = Math.ceil(Math.log10(Math.abs(x / this.facts.step) || 1)) + 1;
    return formatNumber(x, clamp(digits, 5, 15));
  }

  /** For the colour bar. */
  title() {
    const {quantity, units, axis_unit: unit, is_complex: isComplex} = this.facts;
    const [first, second] = this.usedRanges().map(
        (range) => [...new Set(range.map((x) => this.format(x)))].join(' to '));
    const where = `${first} ${formatUnit(unit)}`;
    return {
      band: `${
          isComplex ? withUnit(complexParts[this.part], units) :
                      formatUnit(units) || quantity} at ${where}`,
      integral: `integral from ${where}`,
      ratio: `${first} over ${second} ${formatUnit(unit)}`,
      scatter: `rms about a line, ${where}`,
      noise: `${withUnit('standard error', units)} at ${where}`,
      uncertainty: `${withUnit('uncertainty', units)} at ${where}`,
      zpd: 'ZPD (sample)',
    }[this.layer.name];
  }

  choose(name) {
    this.layer = layers.find((layer) => layer.name === name);
    this.drawControls();
    this.onChange(false);
  }

  setRange(number, range, isDragging) {
    this.ranges[number] = range.toSorted((a, b) => a - b);
    this.showRanges();
    this.onChange(isDragging);
  }

  moveTo(number, centre, isDragging) {
    const half = (this.ranges[number][1] - this.ranges[number][0]) / 2;
    const kept = clamp(centre, ...this.whole);
    this.setRange(number, [kept - half, kept + half], isDragging);
  }

  /**
   * A press on an end moves that, within a range moves all of it, and elsewhere draws a new one.
   */
  drag(plot, press) {
    const x = plot.coordinateAt(press);
    const distance = ([first, last]) => Math.max(first - x, x - last, 0);
    const used = this.usedRanges();
    const number = used.length > 1 && distance(used[1]) < distance(used[0]) ? 1 : 0;
    const [range, grip] = [used[number], 5 * plot.dotWidth];
    const end =
        range[1] - range[0] > 2 * grip ? range.findIndex((own) => Math.abs(own - x) < grip) : -1;
    const offset = this.isOneBin ? 0 : (range[0] + range[1]) / 2 - x;
    const follow = (event) => {
      const at = clamp(plot.coordinateAt(event), ...this.whole);
      if (this.isOneBin || (end < 0 && distance(range) < grip))
        return this.moveTo(number, at + offset, true);
      this.setRange(number, [end < 0 ? x : range[1 - end], at], true);
    };
    followDrag(
        plot.element, press, follow, (hasMoved) => hasMoved || this.moveTo(number, x, false));
    return true;
  }

  drawControls() {
    const field = (id, label, take) => {
      const input = html('input', {id, type: 'text', inputmode: 'decimal', 'aria-label': label});
      input.addEventListener('change', () => {
        const x = Number(input.value.replace('−', '-').replace(',', '.'));
        if (input.value.trim() && Number.isFinite(x)) take(x);
        this.showRanges();
      });
      return input;
    };
    const ends = (number) => ['from', 'to'].map((word, end) => {
      const take = (x) => {
        // An end that passes the other takes that along.
        const other = this.usedRanges()[number][1 - end];
        this.setRange(number, [x, end === 0 ? Math.max(other, x) : Math.min(other, x)], false);
      };
      return field(`range-${number}-${word}`, `${'AB'[number]} ${word}`, take);
    });
    const unit = formatUnit(this.facts.axis_unit);
    const name = nameAxis(this.facts.axis_name);
    const knob = html(
        'input',
        {id: 'band', type: 'range', min: 0, max: this.facts.length - 1, 'aria-label': name});
    knob.addEventListener(
        'input', () => this.moveTo(0, this.axis.coordinate(knob.valueAsNumber), true));
    const controls = [];
    if (this.isOneBin) {
      controls.push(
          html('label', {}, name, field('band-at', name, (x) => this.moveTo(0, x, false)), unit));
    } else {
      for (let number = 0; number < this.layer.ranges; ++number) {
        const [from, to] = ends(number);
        const label = this.layer.ranges > 1 ? 'AB'[number] : 'from';
        controls.push(
            html('label', {}, label, from, 'to', to, number + 1 < this.layer.ranges ? '' : unit));
      }
    }
    if (['integral', 'ratio'].includes(this.layer.name)) {
      const baseline = checkbox('baseline', 'baseline', (isOn) => {
        this.hasBaseline = isOn;
        this.onChange(false);
      });
      baseline.title = 'Counts an integral from the straight line between its ends';
      baseline.firstChild.checked = this.hasBaseline;
      controls.push(baseline);
    }
    keepingFocus(() => byId('measure-controls').replaceChildren(...controls, knob));
    this.showRanges();
  }

  showRanges() {
    const show = (id, x) => byId(id) && (byId(id).value = this.format(x));
    this.usedRanges().forEach(([from, to], number) => {
      show(`range-${number}-from`, from);
      show(`range-${number}-to`, to);
    });
    show('band-at', this.snap(this.centreOf(0)));
    byId('band').value = this.axis.groupAt(this.centreOf(0));
    byId('band').ariaValueText = this.format(this.snap(this.centreOf(0)));
  }
}

/** Where a spectrum is highest. A quotient counts only where its scene has light. */
function strongestBand(curve, trace, facts) {
  const scene = trace?.sources?.axis_unit === facts.axis_unit ? trace.curves.scene : null;
  const leastLight = scene ? rangeOf(scene.numbers(0))[1] / 5 : 0;
  const isLit = (x) => !scene || scene.valueAt(x, 0) > leastLight;
  const all = curve?.points(0, curve.range, 1 << 16) ?? [];
  const points = all.filter(({x, high}) => Number.isFinite(high) && isLit(x));
  if (points.length === 0) return facts.start + (facts.length >> 1) * facts.step;
  return points.reduce((best, point) => point.high > best.high ? point : best).x;
}
