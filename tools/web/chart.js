// Curves over an axis.

/** Outlines each stretch of finite points: along the highest values, and back along the lowest. */
function outline(points, x, y, isLine) {
  const stretches = [[]];
  for (const point of points) {
    if (Number.isFinite(point.low)) {
      stretches.at(-1).push(point);
    } else {
      stretches.push([]);
    }
  }
  const along = (stretch, edge) =>
      stretch.map((point) => `${x(point.x).toFixed(1)} ${y(point[edge]).toFixed(1)}`);
  const around = (stretch) => isLine ?
      `${along(stretch, 'high').join('L')}h0` :
      `${[...along(stretch, 'high'), ...along(stretch, 'low').reverse()].join('L')}Z`;
  return stretches.filter((stretch) => stretch.length > 0)
      .map((stretch) => `M${around(stretch)}`)
      .join('');
}

/** A curve is {points, colour}, and may have a further class as its `style`. */
function drawCurve({points, colour, style = ''}, x, y) {
  const isLine = points.every(({low, high}) => !(low < high));
  return svg('path', {
    class: `curve ${style}`,
    d: outline(points, x, y, isLine),
    stroke: colour,
    fill: isLine ? 'none' : colour
  });
}

function valueRange(curves, [first, last], cut) {
  const values = curves.flatMap(({points}) => points)
                     .filter(({x}) => x >= first && x <= last)
                     .flatMap(({low, high}) => low < high ? [low, high] : [low]);
  const [low, high] = rangeOf(values, cut);
  return {
    range: [low - (high - low) / 25, high + (high - low) / 25],
    hasValues: values.some(Number.isFinite)
  };
}

/** For curves from 0 upwards that have a scale of their own, on the right. */
function drawWeights(weights, box, x) {
  const highest = Math.max(1, ...weights.flatMap(({points}) => points.map(({high}) => high)));
  const y = linear([-highest / 25, highest * 26 / 25], [box.y + box.height, box.y]);
  const right = box.x + box.width;
  return {
    curves: weights.map((curve) => drawCurve(curve, x, y)),
    scale: [
      ...roundTicks([0, highest], Math.max(box.height / 70, 2))
          .map(({value, label}) => text(label, right + 6, y(value), 'start')),
      uprightTitle('weight', right + 40, box.y + box.height / 2),
    ],
  };
}

/**
 * `rule` marks a place on the axis, and `bands` mark {range, label}. The share `cut` of the values
 * at each extreme lies beyond the chart. The result's `box` is where the curves are.
 */
function drawChart(
    {curves, size, xTitle, yTitle, xRange, rule = null, bands = [], weights = [], cut = 0, left}) {
  const [width, height] = size;
  xRange ??= rangeOf(curves.flatMap(({points}) => [points[0].x, points.at(-1).x]));
  const {range: yRange, hasValues} = valueRange(curves, xRange, cut);
  const yTicks = roundTicks(yRange, Math.max(height / 55, Math.min(height / 34, 3.5)));
  left ??= 30 + 7 * Math.max(4, ...yTicks.map(({label}) => label.length));
  const box = {
    x: left,
    y: 8,
    width: width - left - (weights.length > 0 ? 50 : 18),
    height: height - (xTitle ? 52 : 32)
  };
  const [right, bottom] = [box.x + box.width, box.y + box.height];
  const x = linear(xRange, [box.x, right]);
  const y = (value) => clamp(linear(yRange, [bottom, box.y])(value), box.y, bottom);
  const xTicks = roundTicks(xRange, width / 90);

  const grid = [
    ...xTicks.map(({value}) => `M${x(value)} ${box.y}V${bottom}`),
    ...yTicks.map(({value}) => `M${box.x} ${y(value)}H${right}`),
  ];
  const clipped = clipTo(box, svg('g'));
  const chart = svg(
      'svg',
      {viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': `${yTitle} over ${xTitle}`},
      svg('path', {class: 'grid', d: grid.join('')}), clipped,
      ...drawAxes(
          box, {title: xTitle, ticks: xTicks, place: x}, {title: yTitle, ticks: yTicks, place: y},
          left));
  chart.box = box;
  if (!hasValues) {
    chart.append(text('no values', (box.x + right) / 2, (box.y + bottom) / 2, 'middle'));
    return chart;
  }
  for (const {range: [from, to], label} of bands) {
    clipped.append(
        svg('path', {class: 'band', d: `M${x(from)} 0V${height}H${x(to)}V0Z`}),
        text(label, x(to) + 4, box.y + 10, 'start', {class: 'band-label'}));
  }
  if (rule !== null)
    clipped.append(svg('path', {class: 'rule', d: `M${x(rule)} ${box.y}V${bottom}`}));
  clipped.append(...curves.map((curve) => drawCurve(curve, x, y)));
  if (weights.length > 0) {
    const drawn = drawWeights(weights, box, x);
    clipped.append(...drawn.curves);
    chart.append(...drawn.scale);
  }
  return chart;
}

/** Says which colour is which of a chart's curves. */
function legend(names, colours = palette) {
  const entries = names.map((name, i) => html('span', {}, swatch(colours[i]), name));
  return html('div', {class: 'controls note'}, ...entries);
}
