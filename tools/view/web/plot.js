// A chart that fills its element, and that can be zoomed and panned along its axis.

class Plot {
  static keysHelp = 'Plus and minus zoom, the arrow keys pan, and 0 shows all.';

  /**
   * `onZoom` hears of the user's zooming. `onPress` may take a drag over by returning true.
   */
  constructor(element, label, {onZoom = () => {}, onPress = () => false} = {}) {
    Object.assign(this, {element, onZoom, zoomed: null});
    fill(
        element, {tabindex: 0, role: 'application', 'aria-label': `${label}. ${Plot.keysHelp}`},
        []);
    followSize(element, (size) => {
      this.size = [Math.max(size[0], 160), Math.max(size[1], 64)];
      this.draw();
    });
    element.addEventListener('wheel', (event) => {
      if (!this.chart) return;
      event.preventDefault();
      this.zoomBy(zoomOfWheel(event), this.coordinateAt(event));
    }, {passive: false});
    element.addEventListener('dblclick', () => this.chart && this.zoomBy(0));
    element.addEventListener('pointerdown', (press) => {
      if (!this.chart || (!press.shiftKey && onPress(press))) return;
      const held = this.coordinateAt(press);
      followDrag(element, press, (event) => this.pan(held - this.coordinateAt(event)));
    });
    element.addEventListener('keydown', (event) => this.press(event));
  }

  /** As drawChart takes them, but each curve is {curve, part, colour, style, most}. */
  show(settings) {
    const ranges = settings.curves.map(({curve}) => curve.range);
    const whole = rangeOf(settings.whole ?? ranges.flat());
    if (settings.xTitle !== this.settings?.xTitle) this.zoomed = null;
    Object.assign(this, {settings, whole, remark: null});
    this.draw();
  }

  say(remark) {
    Object.assign(this, {remark, chart: null});
    this.draw();
  }

  get range() {
    const [first, last] = this.whole;
    const isInside = this.zoomed && this.zoomed[0] < last && this.zoomed[1] > first;
    return isInside ? this.zoomed : this.whole;
  }

  draw() {
    if (this.remark) return this.element.replaceChildren(note(this.remark));
    if (!this.settings || !this.size) return;
    const xRange = this.range;
    const withPoints = ({curve, part = 0, most = this.size[0], ...looks}) =>
        ({points: curve.points(part, xRange, most), ...looks});
    const {curves, weights = []} = this.settings;
    this.chart = drawChart({
      ...this.settings,
      curves: curves.map(withPoints),
      weights: weights.map(withPoints),
      size: this.size,
      xRange
    });
    this.element.replaceChildren(this.chart);
  }

  coordinateAt({clientX}) {
    const {x, width} = this.chart.box;
    return linear([x, x + width], this.range)(clientX - this.element.getBoundingClientRect().left);
  }

  /** Of one dot on the screen. */
  get dotWidth() { return (this.range[1] - this.range[0]) / this.chart.box.width; }

  zoomTo(range) {
    this.zoomed = range;
    this.draw();
  }

  /** A factor of 0 shows all. */
  zoomBy(factor, about = (this.range[0] + this.range[1]) / 2) {
    const [first, last] = this.range;
    const finest = Math.min(...this.settings.curves.map(({curve}) => Math.abs(curve.layout.step)));
    const width = Math.max((last - first) / factor, 4 * finest);
    this.showFrom(about - (about - first) / (last - first) * width, width);
  }

  pan(distance) { this.showFrom(this.range[0] + distance, this.range[1] - this.range[0]); }

  showFrom(start, width) {
    const [first, last] = this.whole;
    const from = clamp(start, first, last - width);
    this.zoomTo(width < last - first ? [from, from + width] : null);
    this.onZoom(this.zoomed);
  }

  press(event) {
    const direction = {ArrowLeft: -1, ArrowRight: 1}[event.key];
    if (!this.chart || event.ctrlKey || event.metaKey || !(direction || event.key in zoomKeys))
      return;
    event.preventDefault();
    if (direction) return this.pan(direction * (this.range[1] - this.range[0]) / 8);
    this.zoomBy(zoomKeys[event.key]);
  }
}
