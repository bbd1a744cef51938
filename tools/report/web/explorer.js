// The band image, its slider, and the spectra of the pixels that the user picks.

class Explorer {
  static mostPicks = 6;
  /** The bands on each side of the slider's that the zoom shows. */
  static zoomBands = 40;

  constructor() {
    const {quantity, units} = report.summary.output;
    this.spectra = new Spectra(report.spectra);
    this.layout = this.spectra.layout;
    this.title = withUnit(quantity, units);
    this.axisName = report.spectra.name === 'opd' ? 'OPD' : report.spectra.name;
    this.part = 0;
    this.edge = 'high';
    this.isZoomed = false;

    const centre = report.axes.map(({length}) => Math.floor(length / 2));
    const first = this.spectra.blocks.firstPixel(report.trace.position ?? centre);
    this.picks = [{position: first, colour: palette[0]}];
    this.band = this.highestBand(first);
    this.image = new PixelImage({
      blocks: this.spectra.blocks,
      size: [520, 400],
      label: 'Band image. The arrow keys move the cursor, and Enter picks a pixel.',
      hint: 'Click a pixel to pick it, or use the arrow keys and Enter.',
      describe: (position) => `${describePixel(position)}: ${this.describeValue(position)}`,
      onPick: (position) => this.toggle(position),
    });
    this.image.slice = [...first];
  }

  show() {
    byId('quantity').textContent = report.summary.output.quantity;
    byId('band-image').append(this.image.element);
    document.body.classList.toggle('one-pixel', isOnePixel);
    byId('band-controls').append(slider({
      id: 'band',
      label: this.axisName,
      count: this.layout.groups,
      value: this.band,
      describe: (band) => this.describeBand(band),
      onChange: (band) => this.change({band}),
    }));
    byId('view-controls').append(...this.viewControls());
    byId('thinning').textContent = this.describeThinning();
    this.draw();
  }

  viewControls() {
    const controls = this.image.sliceSliders('band', this.spectra.blocks, () => this.draw());
    if (this.layout.parts > 1)
      controls.push(menu('part', 'Show the', complexParts, (part) => this.change({part})));
    if (this.layout.isThinned && !isOnePixel) {
      controls.push(menu(
          'edge', 'The image shows each band’s', ['highest value', 'lowest value'],
          (choice) => this.change({edge: ['high', 'low'][choice]})));
    }
    controls.push(checkbox('zoom', 'Zoom in at the slider', (isZoomed) => this.change({isZoomed})));
    return controls;
  }

  highestBand(position) {
    const points = this.spectra.points(position, this.part);
    const [, highest] = rangeOf(points.map(({high}) => high));
    const band = points.findIndex(({high}) => high === highest);
    return band >= 0 ? band : this.layout.groups >> 1;
  }

  change(settings) {
    Object.assign(this, settings);
    this.draw();
  }

  toggle(position) {
    const others = this.picks.filter((pick) => String(pick.position) !== String(position));
    if (others.length < this.picks.length) return this.change({picks: others});
    const kept = others.slice(1 - Explorer.mostPicks);
    const colour = palette.find((free) => kept.every((pick) => pick.colour !== free));
    this.change({picks: [...kept, {position, colour}]});
  }

  draw() {
    const title = this.layout.parts > 1 ?
        withUnit(complexParts[this.part], report.summary.output.units) :
        this.title;
    this.image.showNumbers(
        (position) => this.spectra.point(position, this.part, this.band)[this.edge], title);
    this.image.mark(this.picks);
    const [first, last] = this.layout.span(this.band);
    const bandWidth = Math.abs(this.layout.step) * this.layout.group;
    byId('spectra').replaceChildren(drawChart({
      curves: this.picks.map(
          ({position, colour}) => ({points: this.spectra.points(position, this.part), colour})),
      size: [isOnePixel ? 1150 : 620, 400],
      xTitle: withUnit(this.axisName, report.spectra.unit),
      yTitle: title,
      rule: (first + last) / 2,
      reach: this.isZoomed ? Explorer.zoomBands * bandWidth : null,
    }));
    byId('picks').replaceChildren(
        row(['pixel', `at ${this.describeBand(this.band)}`, 'flags', ''], 'th'),
        ...this.picks.map((pick) => this.pickRow(pick)));
  }

  pickRow({position, colour}) {
    const remove = html('button', {'aria-label': `Remove ${describeIndices(position)}`}, 'Remove');
    remove.addEventListener('click', () => {
      this.toggle(position);
      // The button has gone, and the keyboard's place with it.
      this.image.drawing.focus({preventScroll: true});
    });
    return row([
      html('span', {}, swatch(colour), describePixel(position)), this.describeValue(position),
      describeFlags(this.spectra.flagsAt(position)), remove
    ]);
  }

  describeBand(band) {
    const digits = (end) =>
        clamp(Math.ceil(Math.log10(Math.abs(end / this.layout.step))) + 1, 5, 15);
    const ends = new Set(this.layout.span(band).map((end) => formatNumber(end, digits(end))));
    return `${[...ends].join(' to ')} ${formatUnit(report.spectra.unit)}`;
  }

  describeValue(position) {
    const {low, high} = this.spectra.point(position, this.part, this.band);
    return [...new Set([low, high].map((value) => formatNumber(value)))].join(' to ');
  }

  describeThinning() {
    const {blocks, layout} = this.spectra;
    const sentences = [];
    if (blocks.isThinned) {
      sentences.push(
          `The pixels are thinned: each block of ${blocks.describe()} shows its first pixel.`);
    }
    if (layout.isThinned) {
      sentences.push(
          `The bins are thinned: each band joins ${layout.group}, ` +
          'and a curve spans their lowest and highest value.');
    }
    if (sentences.length > 0) sentences.push('The output file has all values.');
    return sentences.join(' ');
  }
}
