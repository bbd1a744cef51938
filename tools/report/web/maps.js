// The maps of the ZPD and of the flags.

const mapBlocks = new Blocks(report.maps.steps);

/** Appends an image that `draw` fills, at first for the slice that holds `block`. */
function showMap(id, {label, describe, draw, block = 0}) {
  const slice = mapBlocks.positionOf(block);
  if (isOnePixel) return byId(id).append(html('p', {}, `Of the only pixel: ${describe(slice)}.`));
  const image = new PixelImage({
    axes,
    steps: mapBlocks.steps,
    size: [550, 340],
    label: `${label}. The arrow keys move the cursor.`,
    hint: '',
    describe: (position) => `${axes.describeIndices(position)}: ${describe(position)}`,
  });
  image.slice = slice;
  const sliders = image.sliceSliders(id, () => draw(image));
  byId(id).append(image.element, html('div', {class: 'controls'}, ...sliders));
  draw(image);
}

function showZpds() {
  const section = byId('zpd');
  if (!report.maps.zpds)
    return section.append(
        note(isFromOutput ? 'The output has no ZPDs.' : 'No stage of this run needs a ZPD.'));
  const zpds = readArray(Int32Array, report.maps.zpds);
  const zpdAt = (position) => {
    const zpd = zpds[mapBlocks.numberOf(position)];
    return zpd < 0 ? NaN : zpd;
  };
  showMap('zpd', {
    label: 'Map of the ZPD',
    describe: (position) => Number.isNaN(zpdAt(position)) ? 'none' : `sample ${zpdAt(position)}`,
    draw: (image) =>
        image.showNumbers(image.rasterOf(zpdAt), {title: 'ZPD (sample)', leastStep: 1}),
  });
  if (zpds.includes(-1) && !isOnePixel)
    section.append(note('Grey pixels have no usable interferogram.'));
  if (axes.withRole('averaged').length > 0) section.append(note('This is the first sweep.'));
  if (mapBlocks.isThinned)
    section.append(note(`Thinned: each block of ${mapBlocks.describe()} shows its first pixel.`));
}

function showFlags() {
  const {flagged, pixels} = report.summary;
  const section = byId('flags');
  if (!flagged) return section.append(note('The output has no flags.'));
  const flags = readArray(Uint16Array, report.maps.flags);
  const flagsAt = (position) => flags[mapBlocks.numberOf(position)];
  const kinds = report.maps.flag_names.map((flag, i) => ({...flag, colour: palette[i]}))
                    .filter(({name}) => flagged[name] > 0)
                    .sort((a, b) => flagged[a.name] - flagged[b.name]);
  const colourOf = (bits) => kinds.find(({bit}) => bits & bit)?.colour;
  showMap('flags', {
    label: 'Map of the flags',
    describe: (position) => describeFlags(flagsAt(position)),
    draw: (image) => image.showMarks(image.rasterOf(flagsAt), colourOf),
    block: Math.max(flags.findIndex((bits) => bits !== 0), 0),
  });
  if (isOnePixel) return;
  if (kinds.length === 0) return section.append(note('No pixel is flagged.'));
  const entries = kinds.map(
      ({name, colour}) =>
          html('span', {}, swatch(colour), `${name}: ${flagged[name].toLocaleString('en')}`));
  section.append(
      html('div', {class: 'controls'}, ...entries),
      note(
          `Flagged: ${flagged.pixels.toLocaleString('en')} of ${counted(pixels, 'pixel')}. ` +
          'A pixel with several flags has the colour of the rarest.'));
  if (mapBlocks.isThinned) {
    section.append(
        note(`Thinned: each block of ${mapBlocks.describe()} shows the flags of all its pixels.`));
  }
}
