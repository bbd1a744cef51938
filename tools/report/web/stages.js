// One pixel's interferogram after each stage, its phase, and the scene's motion.

const tracedPixel = () =>
    isOnePixel ? 'The only pixel' : `Pixel ${axes.describeIndices(report.trace.position)}`;

function whyNoTrace() {
  if (report.trace.reads_spectra) return 'The input holds spectra.';
  return report.trace.fits_in_memory ?
      'No pixel has a usable interferogram.' :
      'Left out: the reference would need more memory for one pixel than a report may take.';
}

/** The edges of the points that a step's chart shows. */
function edgesOf({parts}, {xRange: [first, last] = [-Infinity, Infinity]}) {
  return parts.flat().filter(({x}) => x >= first && x <= last).flatMap(({low,
                                                                         high}) => [low, high]);
}

/** Whether one chart would cover the other, within about four dots. */
function lookAlike(own, other, {cut = 0}) {
  const place = linear(rangeOf(other, cut), [0, 1]);
  const distance = (a, b) => Math.abs(clamp(place(a), -0.1, 1.1) - clamp(place(b), -0.1, 1.1));
  return own.length === other.length && own.every((edge, i) => !(distance(edge, other[i]) > 0.03));
}

/** `view` has more settings for the charts. One that looks like the last is folded away. */
function drawStages(steps, view) {
  const wasOpen = [...byId('stages').children].map(({open}) => open);
  let unit = 'counts';
  let shown = null;
  byId('stages').replaceChildren(...steps.map((step, number) => {
    if (step.stage === 'flat_field') unit = '';
    const chart = drawChart({
      curves: step.parts.map((points, i) => ({points, colour: palette[i]})),
      size: [380, 200],
      xTitle: 'sample (index)',
      yTitle: withUnit('signal', unit),
      rule: report.trace.zpd,
      ...view,
    });
    const heading = html('h3', {}, step.stage);
    const edges = edgesOf(step, view);
    if (!shown || !lookAlike(edges, shown.edges, view)) {
      shown = {stage: step.stage, edges};
      return html('div', {}, heading, chart);
    }
    const summary =
        html('summary', {}, heading, html('span', {class: 'note'}, ` looks like ${shown.stage}`));
    return Object.assign(html('details', {}, summary, chart), {open: wasOpen[number]});
  }));
}

function showStages() {
  const {position, zpd} = report.trace;
  if (!position) return byId('stages-note').append(whyNoTrace());
  const steps = report.trace.steps.filter(({curve}) => curve)
                    .map(({stage, curve}) => ({stage, ...readCurve(curve)}));
  const {group, parts, length} = steps.at(-1).layout;
  const sentences = [`${tracedPixel()}, from the float64 reference.`];
  const views = {'whole curve': {}, 'wings, magnified': {cut: 0.05}};
  if (zpd !== null) {
    sentences.push(`The dashed line is its ZPD, at sample ${zpd}.`);
    views['centre burst'] = {
      xRange: [Math.max(zpd - 40 * group, 0), Math.min(zpd + 40 * group, length - 1)]
    };
  }
  const choose = (choice) => drawStages(steps, Object.values(views)[choice]);
  byId('stage-controls').append(menu('stage-view', 'Show the', Object.keys(views), choose));
  if (axes.withRole('averaged').length > 0) sentences.push('This is its first sweep.');
  if (steps.some(({stage}) => stage === 'binning'))
    sentences.push('Before binning, it is the first usable pixel of its block.');
  if (steps.length < report.trace.steps.length)
    sentences.push(`Before ${steps[0].stage} there are only frames.`);
  if (group > 1)
    sentences.push(`Thinned: a curve spans the lowest and highest of each ${group} samples.`);
  if (parts > 1) byId('stages').after(legend(complexParts));
  byId('stages-note').append(sentences.join(' '));
  choose(0);
}

function showPhase() {
  const {phase} = report.trace;
  const section = byId('phase');
  if (!['wavenumber', 'wavelength'].includes(report.spectra.name))
    return section.append(note('This run has no fft stage, and so no phase.'));
  if (!phase) return section.append(note(whyNoTrace()));
  const {layout, parts: [points]} = readCurve(phase);
  section.append(
      drawChart({
        curves: [{points, colour: palette[0]}],
        size: [550, 260],
        xTitle: 'wavenumber (cm⁻¹)',
        yTitle: 'phase (rad)',
      }),
      note(
          `${tracedPixel()}, about its ZPD, before any correction, ` +
          'where the light exceeds 1% of its peak.' +
          (layout.isThinned ? ` Thinned to the extremes of each ${layout.group} bins.` : '')));
}

function showMotion() {
  if (!report.offsets) return;
  const speed = report.speed;
  const offsets = report.offsets.map(readCurve);
  const section = byId('motion');
  section.hidden = false;
  section.append(
      drawChart({
        curves: offsets.map(({parts: [points]}, i) => ({points, colour: palette[i]})),
        size: [1150, 240],
        xTitle: 'frame (index)',
        yTitle: offsets.length > 2 ? 'offset (pixels), rotation (degrees)' : 'offset (pixels)',
      }),
      legend(speed === null ? ['rows', 'columns'] : [
        `along the track, without the mean speed of ${formatNumber(speed)} columns a frame`,
        'across the track', 'rotation'
      ].slice(0, offsets.length)));
  const {isThinned, group} = offsets[0].layout;
  if (isThinned) section.append(note(`Thinned to the extremes of each ${group} frames.`));
}
