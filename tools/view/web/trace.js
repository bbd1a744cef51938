// How one picked pixel came about: its interferogram, its phase and its sources.

/** Of the answer about the picked pixels, with its curves. Null if it has none. */
function readTrace(message) {
  const {trace} = message.contents;
  if (!trace) return null;
  const curves = Object.entries(trace.curves).map(([name, own]) => [name, message.curve(own)]);
  return {...trace, curves: Object.fromEntries(curves)};
}

class TracePanel {
  static weights = {
    window: ['window', '#1c2430'],
    ramp: ['ramp', '#7a8b00'],
    phase_window: ['phase window', '#8c1d40'],
  };
  static sources = {
    scene: ['this pixel', '#1c2430'],
    background: ['background', '#e69f00'],
    hot: ['hot view', '#d55e00'],
    cold: ['cold view', '#56b4e9'],
  };

  /** `onSweep` hears that another sweep is wanted. */
  constructor(onSweep) {
    Object.assign(this, {onSweep, sweep: 0, sweeps: 1, showsStored: false});
    this.interferogram = new Plot(byId('interferogram-plot'), 'Interferogram');
    this.phase = new Plot(byId('phase-plot'), 'Phase');
    this.sources = new Plot(byId('sources-plot'), 'Sources');
    this.sweepControl = html('span');
    const stored = button('Raw', () => {
      stored.ariaPressed = this.showsStored = !this.showsStored;
      this.draw();
    }, {
      id: 'stored',
      'aria-pressed': false,
      title: 'The samples of one sweep as they are stored, and not as they meet the window. ' +
          'Of a binned block, its first usable pixel’s'
    });
    const burst = button(
        'Burst', () => this.zoomToBurst(), {id: 'burst', title: 'Zoom in at the ZPD, or out'});
    byId('trace-controls').append(this.sweepControl, stored, burst);
  }

  zoomToBurst() {
    const {zpd, curves} = this.trace ?? {};
    if (zpd === null || zpd === undefined) return;
    const reach = curves.phase_window ? 0.6 * curves.phase_window.layout.length + 8 : 64;
    const [first, last] = curves.corrected.range;
    const burst = [Math.max(zpd - reach, first), Math.min(zpd + reach, last)];
    this.interferogram.zoomTo(this.interferogram.zoomed ? null : burst);
  }

  fit({sweeps = 1}) {
    if (sweeps === this.sweeps) return;
    Object.assign(this, {sweeps, sweep: Math.min(this.sweep, sweeps - 1)});
    this.sweepControl.replaceChildren(sweeps === 1 ? '' : slider({
      id: 'sweep',
      label: 'sweep',
      count: sweeps,
      value: this.sweep,
      describe: String,
      onChange: (sweep) => {
        this.sweep = sweep;
        this.onSweep();
      },
    }));
  }

  /** `trace` is null if there is none, and `pick` if no pixel is picked. */
  show(trace, pick) {
    Object.assign(this, {trace, pick});
    this.draw();
  }

  draw() {
    const {trace, pick} = this;
    const {curves = {}, sources} = trace ?? {};
    const keyOf = (entries) =>
        legend(entries.map(([name]) => name), entries.map(([, colour]) => colour));
    const among = (looks) => Object.keys(looks).filter((name) => curves[name]);
    byId('sources').hidden = !sources;
    for (const id of ['interferogram-key', 'phase-key']) byId(id).replaceChildren();
    if (!curves.stored || !pick) {
      const remark = pick ? 'The input holds spectra, or one pixel is too long for the memory.' :
                            'Click a pixel to see how its spectrum came about.';
      return [this.interferogram, this.phase].forEach((plot) => plot.say(remark));
    }

    const signal = this.showsStored ? curves.stored : curves.corrected ?? curves.stored;
    // Resampling may have changed what a sample is.
    const isAligned = signal.layout.length === curves.corrected?.layout.length;
    const weights = isAligned ? among(TracePanel.weights) : [];
    this.interferogram.show({
      curves: [{curve: signal, part: 1, colour: pick.colour}],
      weights: weights.map((name) => ({
                             curve: curves[name],
                             colour: TracePanel.weights[name][1],
                             style: 'weight',
                             most: 200
                           })),
      rule: isAligned ? trace.zpd : null,
      xTitle: 'sample (index)',
      yTitle: signal.layout.parts > 1 ? 'real part' : 'signal',
    });
    const key = keyOf([
      [pick.indices || 'signal', pick.colour], ...weights.map((name) => TracePanel.weights[name])
    ]);
    if (trace.zpd !== null && isAligned) key.append(html('span', {}, `┆ ZPD at ${trace.zpd}`));
    byId('interferogram-key').append(key);

    if (curves.phase) {
      this.phase.show({
        curves: [{curve: curves.phase, colour: pick.colour}],
        xTitle: 'wavenumber (cm⁻¹)',
        yTitle: 'phase (rad)'
      });
      byId('phase-key').append(html('div', {class: 'controls note'}, 'before any correction'));
    } else {
      this.phase.say('This pixel has no transform, and so no phase.');
    }

    if (!sources) return;
    const shown = among(TracePanel.sources);
    byId('sources-title').textContent = (curves.background ? 'Background' : 'Blackbodies') +
        (curves.scene.layout.parts > 1 ? ', magnitude' : '');
    this.sources.show({
      curves: shown.map((name) => ({curve: curves[name], colour: TracePanel.sources[name][1]})),
      xTitle: withUnit(sources.axis_name, sources.axis_unit),
      yTitle: formatUnit(sources.units),
    });
    byId('sources-key').replaceChildren(keyOf(shown.map((name) => TracePanel.sources[name])));
  }
}
