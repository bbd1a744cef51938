// The image with its menus: of the present recipe, of the pinned one, or their difference.

class Picture {
  /** An image of more pixels travels only in the part that is shown, thinned to about so many. */
  static mostValues = 1 << 20;
  static longestSide = 4096;
  static readoutHeight = 20;
  static comparisons = ['present', 'pinned', 'difference'];

  /** `actions` has `change`, which hears whether something is dragged, `pick` and `region`. */
  constructor(measure, flagNames, actions) {
    Object.assign(
        this,
        {measure, flagNames, actions, comparison: 'present', imageCount: 0, size: [600, 400]});
    /** The latest of each recipe: {raster, request, title, isDraft}. */
    this.shown = {present: null, pinned: null};
    this.layerMenu = html('select', {id: 'layer', 'aria-label': 'What the image shows'});
    this.layerMenu.addEventListener('change', () => {
      this.focus = null;
      measure.choose(this.layerMenu.value);
    });
    this.comparisonMenu = menu('comparison', '', Picture.comparisons, (choice) => {
      this.comparison = Picture.comparisons[choice];
      this.draw();
      actions.change(false);
    });
    const regionSwitch = button('Region', () => {
      regionSwitch.ariaPressed = regionSwitch.ariaPressed !== 'true';
    }, {
      id: 'region-switch',
      'aria-pressed': false,
      title: 'A drag draws a region, as it does with Shift'
    });
    this.drawsRegions = () => regionSwitch.ariaPressed === 'true';
    const zoom = (id, sign, title, factor) =>
        button(sign, () => this.image.zoomBy(factor), {id, title, 'aria-label': title});
    byId('picture-controls').append(this.layerMenu, this.comparisonMenu, regionSwitch);
    byId('zoom-controls')
        .append(
            zoom('zoom-in', '+', 'Zoom in', 1.5), zoom('zoom-out', '−', 'Zoom out', 1 / 1.5),
            zoom('zoom-all', 'All', 'Show all', 0));
    followSize(byId('image'), ([width, height]) => {
      this.size = [Math.max(width, 240), Math.max(height - Picture.readoutHeight, 100)];
      this.image?.resize(this.size);
    });
  }

  /** Takes a cube's facts. Other pixels need another image. */
  fit(facts, axes) {
    byId('picture').hidden = axes.isOnePixel;
    const offered = layers.filter(({needs}) => !needs || facts.has[needs]);
    if (!isSameJson(this.has, facts.has))
      this.layerMenu.replaceChildren(...offered.map(({name, label}) => new Option(label, name)));
    this.has = facts.has;
    if (isSameJson(axes.list, this.image?.axes.list)) return;
    const slice = this.image?.slice ?? axes.lengths.map((length) => length >> 1);
    this.image = new ZoomableImage({
      axes,
      size: this.size,
      dots: devicePixelRatio,
      label: 'Image. The arrow keys move the cursor, Enter picks a pixel, R marks a corner of a ' +
          'region, and plus and minus zoom.',
      hint: 'Click to pick, drag to pan, wheel to zoom.',
      describe: (position) => this.describe(axes, position),
      drawsRegions: this.drawsRegions,
      onPick: (position) => this.actions.pick(position, axes.lengths),
      onRegion: (corners) => this.actions.region(corners, axes.lengths),
      onView: () => this.actions.change(true),
    });
    this.image.slice = slice.map((index, axis) => Math.min(index, axes.lengths[axis] - 1));
    ++this.imageCount;
    this.shown.present = this.shown.pinned = this.raster = null;
    this.drawSliders();
    // The last picture stays until there is one of the new pixels.
    if (!byId('image').firstChild) byId('image').append(this.image.element);
  }

  drawSliders() {
    byId('slice-controls')
        .replaceChildren(...this.image.sliceSliders('image', () => this.actions.change(true)));
  }

  /** Brings a pixel into view. `focus` is a warning, whose flags or ZPDs are singled out. */
  lead(position, focus) {
    this.focus = focus;
    if (position) {
      this.image.slice = [...position];
      this.drawSliders();
      this.image.reveal(this.image.pixelOf(position));
    }
    this.draw();
  }

  setPinned(isPinned) {
    this.comparisonMenu.hidden = !isPinned;
    this.comparison = byId('comparison').value = 'present';
    this.shown.pinned = null;
    this.draw();
  }

  /** `obstacle` says why the pinned recipe has no such image, or is null. */
  setRemarks(obstacle, isOutside) {
    if (obstacle === this.obstacle && isOutside === this.isOutside) return;
    Object.assign(this, {obstacle, isOutside});
    this.draw();
  }

  /** Takes what PixelImage marks, and the region's {start, extent} or null. */
  mark(picks, region) {
    const {image} = this;
    image.mark(picks);
    // The keyboard is drawing one.
    if (image.corner) return;
    if (!region || !image.isInSlice(region.start)) return image.markRegion(null);
    const last = region.start.map((at, axis) => at + region.extent[axis] - 1);
    image.markRegion([image.pixelOf(region.start), image.pixelOf(last)]);
  }

  /** As image_answer.cpp reads it. */
  request() {
    const {sides, slice} = this.image;
    const fits = (lengths) => lengths[0] * lengths[1] <= Picture.mostValues &&
        Math.max(...lengths) <= Picture.longestSide;
    const isSmall = fits(sides.map(({length}) => length));
    const [start, extent, steps] = [[...slice], slice.map(() => 1), slice.map(() => 1)];
    const spans = sides.map(({length, shown: [first, last]}) => isSmall ? [0, length] : [
      Math.max(Math.floor(first), 0), Math.min(Math.ceil(last), length)
    ]);
    const lengths = spans.map(([first, end]) => end - first);
    const longest = fits(lengths) ?
        Infinity :
        Math.min(Picture.longestSide, Math.max(1024, Picture.mostValues / Math.min(...lengths)));
    sides.forEach(({axis}, i) => {
      if (axis === undefined) return;
      [start[axis], extent[axis]] = [spans[i][0], lengths[i]];
      steps[axis] = Math.max(Math.ceil(lengths[i] / longest), 1);
    });
    return {start, extent, steps, ...this.measure.request()};
  }

  /** Gives the function that takes the answer to that request, or a draft of it. */
  taker(recipe, request) {
    const [image, title] = [this.image, this.measure.title()];
    return (message) => {
      if (image !== this.image) return;
      const {start, counts, values} = message.contents;
      const ofSides = (list, absent) => image.sides.map(({axis}) => list[axis] ?? absent);
      const raster = new Raster({
        start: ofSides(start, 0),
        steps: ofSides(request.steps, 1),
        counts: ofSides(counts, 1),
        values: message.floats(values)
      });
      const isDraft = message.kind === 'draft';
      this.shown[recipe] = {raster: isDraft ? raster.filledIn() : raster, request, title, isDraft};
      this.draw();
    };
  }

  draw() {
    const {present, pinned} = this.shown;
    this.layerMenu.value = this.measure.layer.name;
    if (!present) return;
    const isCompared = this.comparison !== 'present' && !this.obstacle &&
        isSameJson(pinned?.request, present.request) && pinned.raster.hasBlocksOf(present.raster);
    // The present image would pass for the one that the menu names.
    if (this.comparison !== 'present' && !isCompared && !this.obstacle) return;
    const {layer} = present.request;
    this.key = [];
    this.raster = isCompared && this.comparison === 'pinned' ? pinned.raster : present.raster;
    this.isOfFlags = layer === 'flags';
    if (isCompared && this.comparison === 'difference') {
      this.drawDifference(present, pinned);
    } else if (this.isOfFlags) {
      this.drawFlags();
    } else if (layer === 'zpd' && this.focus?.usual_zpds) {
      const [first, last] = this.focus.usual_zpds;
      this.image.showMarks(this.raster, (zpd) => zpd < first || zpd > last ? palette[1] : null);
      this.explain(`ZPD outside the samples ${first} to ${last}`, palette[1]);
    } else {
      const range = present.raster.usualRange();
      this.image.showNumbers(
          this.raster, {title: present.title, range, leastStep: layer === 'zpd' ? 1 : 0});
    }
    if (isCompared && this.comparison === 'pinned') this.explain('This is the pinned recipe.');
    if (this.comparison !== 'present' && !isCompared)
      this.explain(`${this.obstacle} This is the present one.`);
    if (this.isOutside)
      this.explain('A band lies outside the spectrum, so its nearest bin is shown.');
    if (present.isDraft || (isCompared && pinned.isDraft))
      this.explain('A draft: rows that are still to come show their neighbours.');
    if (Math.max(...this.raster.steps) > 1)
      this.explain(
          `One pixel of each ${this.raster.steps.toReversed().join(' × ')}; zoom in for all.`);
    byId('image').classList.toggle('is-draft', present.isDraft);
    this.drawKey(layer);
    if (!this.image.element.isConnected) byId('image').replaceChildren(this.image.element);
  }

  /** For an image that could not be made, since the last would pass for it. */
  blank(recipe) {
    this.shown[recipe] = this.raster = null;
    this.image.blank();
    byId('picture-key').replaceChildren();
  }

  explain(words, colour) { this.key.push({words, colour}); }

  drawKey(layer) {
    const entries =
        this.key.map(({words, colour}) => html('span', {}, colour ? swatch(colour) : '', words));
    const isFocused =
        layer === 'flags' ? this.focus?.flags : layer === 'zpd' && this.focus?.usual_zpds;
    const showAll = () => {
      this.focus = null;
      this.draw();
    };
    if (isFocused) entries.push(button('Show the whole map', showAll, {id: 'whole-map'}));
    byId('picture-key').replaceChildren(...entries);
  }

  drawDifference(present, pinned) {
    const before = pinned.raster.values;
    const differ = (value, i) => this.isOfFlags ? value ^ before[i] : value - before[i];
    this.raster = present.raster.withValues(present.raster.values.map(differ));
    this.explain(this.isOfFlags ? 'Flags that only one recipe sets.' : 'Present minus pinned.');
    if (this.isOfFlags) return this.drawFlags();
    const reach = Math.max(...this.raster.usualRange().map(Math.abs));
    this.image.showNumbers(
        this.raster, {title: `change of ${present.title}`, range: [-reach, reach], map: blueToRed});
  }

  /** A pixel with several flags has the colour of the rarest. */
  drawFlags() {
    const wanted = this.focus?.flags || ~0;
    const tally = new Map();
    for (const bits of this.raster.values) {
      if (bits & wanted) tally.set(bits, (tally.get(bits) ?? 0) + 1);
    }
    const countOf = (bit) => [...tally].reduce(
        (sum, [bits, count]) => bits & bit & wanted ? sum + count : sum, 0);
    const kinds =
        this.flagNames.map((flag, i) => ({...flag, colour: palette[i], count: countOf(flag.bit)}))
            .filter(({count}) => count > 0)
            .sort((a, b) => a.count - b.count);
    this.image.showMarks(this.raster, (bits) => kinds.find(({bit}) => bits & bit)?.colour);
    for (const {name, colour, count} of kinds)
      this.explain(`${name}: ${count.toLocaleString('en')}`, colour);
    if (kinds.length > 0) return;
    this.explain(
        `No pixel of this image ${this.focus?.flags ? 'has the warning’s flags' : 'is flagged'}.`);
  }

  /** A block of a thinned image has the value of its first pixel, or the flags of all. */
  describe(axes, position) {
    const {image, raster} = this;
    const pixel = image.pixelOf(position);
    const value = raster?.valueAt(pixel);
    if (value === undefined) return axes.describePixel(position);
    const words = this.isOfFlags ? nameFlags(value, this.flagNames) : formatNumber(value, 6);
    const first = axes.describePixel(image.positionOf(raster.firstOfBlock(pixel)));
    return `${Math.max(...raster.steps) > 1 ? 'the block from ' : ''}${first}: ${words}`;
  }
}
