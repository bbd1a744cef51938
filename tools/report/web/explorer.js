// The band image, its slider, and the spectra of the pixels that the user picks.

class Explorer {
  /** The bands on each side of the slider's that the zoom shows. */
  static zoomBands = 40;

  constructor() {
    const {quantity, units} = report.summary.output;
    this.spectra = new Spectra(report.spectra);
    this.layout = this.spectra.layout;
    this.title = withUnit(quantity, units);
    this.axisName = nameAxis(report.spectra.name);
    this.part = 0;
    this.edge = 'high';
    this.isZoomed = false;

    const centre = report.axes.map(({length}) => Math.floor(length / 2));
    const example = report.examples.find(({position}) => this.spectra.hasValues(position));
    const first =
        example?.position ?? this.spectra.blocks.firstPixel(report.trace.position ?? centre);
    this.picks = [{position: first, colour: palette[0]}];
    this.band = this.highestBand(first);
    this.image = new PixelImage({
      axes,
      steps: this.spectra.blocks.steps,
      size: [520, 400],
      label: 'Band image. The arrow keys move the cursor, and Enter picks a pixel.',
      hint: 'Click a pixel to pick it, or use the arrow keys and Enter.',
      describe: (position) => `${axes.describePixel(position)}: ${this.describeValue(position)}`,
      onPick: (position, isClick) => this.toggle(isClick ? this.snapToExample(position) : position),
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
    const controls = this.image.sliceSliders('band', () => this.draw());
    if (this.layout.parts > 1)
      controls.push(menu('part', 'Show the', complexParts, (part) => this.change({part})));
    if (this.layout.isThinned && !isOnePixel) {
      controls.push(menu(
          'edge', 'The image shows each band’s', ['highest value', 'lowest value'],
          (choice) => this.change({edge: ['high', 'low'][choice]})));
    }
    controls.push(checkbox('zoom', 'Zoom in at the slider', (isZoomed) => this.change({isZoomed})));
    if (examples.size > 1)
      controls.push(
          button('Pick the next ringed pixel', () => this.pickExample(), {id: 'example'}));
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
    this.change({picks: withPick(others, {position})});
  }

  pickExample() {
    this.example = ((this.example ?? 0) + 1) % examples.size;
    const {position} = report.examples[this.example];
    if (this.picks.every((pick) => String(pick.position) !== String(position)))
      this.toggle(position);
  }

  /** A click within a ring means its pixel. */
  snapToExample(position) {
    const ringRadius = 6;
    const centreOf = (own) => {
      const {x, y, width, height} = this.image.rectangleOf(this.image.pixelOf(own));
      return [x + width / 2, y + height / 2];
    };
    const [x, y] = centreOf(position);
    const near = report.examples.find((example) => {
      const [ownX, ownY] = centreOf(example.position);
      return this.image.isInSlice(example.position) && Math.hypot(ownX - x, ownY - y) < ringRadius;
    });
    return near?.position ?? position;
  }

  draw() {
    const title = this.layout.parts > 1 ?
        withUnit(complexParts[this.part], report.summary.output.units) :
        this.title;
    const valueAt = (position) => this.spectra.point(position, this.part, this.band)[this.edge];
    this.image.showNumbers(this.image.rasterOf(valueAt), {title});
    this.image.mark([...report.examples, ...this.picks]);
    const [first, last] = this.layout.span(this.band);
    const rule = (first + last) / 2;
    const reach = Explorer.zoomBands * Math.abs(this.layout.step) * this.layout.group;
    const whole = rangeOf([0, this.layout.length - 1].map((bin) => this.layout.coordinate(bin)));
    const xRange = this.isZoomed ?
        [Math.max(rule - reach, whole[0]), Math.min(rule + reach, whole[1])] :
        whole;
    const pointsOf = (position) =>
        examples.get(String(position))?.points(this.part, xRange, 4096) ??
        this.spectra.points(position, this.part);
    byId('spectra').replaceChildren(drawChart({
      curves: this.picks.map(({position, colour}) => ({points: pointsOf(position), colour})),
      size: [isOnePixel ? 1150 : 620, 400],
      xTitle: withUnit(this.axisName, report.spectra.unit),
      yTitle: title,
      xRange,
      rule,
    }));
    byId('picks').replaceChildren(
        row(['pixel', `at ${this.describeBand(this.band)}`, 'flags', ''], 'th'),
        ...this.picks.map((pick) => this.pickRow(pick)));
  }

  pickRow({position, colour}) {
    const remove = button('Remove', () => {
      this.toggle(position);
      // The button has gone, and the keyboard's place with it.
      this.image.drawing.focus({preventScroll: true});
    }, {'aria-label': `Remove ${axes.describeIndices(position)}`});
    return row([
      html('span', {}, swatch(colour), axes.describePixel(position)), this.describeValue(position),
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
    if (examples.size > 0) {
      sentences.push(
          isOnePixel ? 'The chart has every bin all the same.' :
                       'The curves of the ringed pixels keep every bin.');
    }
    if (sentences.length > 0) sentences.push('The output file has all values.');
    return sentences.join(' ');
  }
}
