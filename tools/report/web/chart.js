// Curves over an axis.

/** Outlines each stretch of finite points: along the highest values, and back along the lowest. */
function outline(points, x, y) {
  const stretches = [[]];
  for (const point of points) {
    if (Number.isFinite(point.low)) {
      stretches.at(-1).push(point);
    } else {
      stretches.push([]);
    }
  }
  const corner = (point, edge) => `${x(point.x).toFixed(1)} ${y(point[edge]).toFixed(1)}`;
  const around = (stretch) =>
      [...stretch.map((point) => corner(point, 'high')),
       ...stretch.map((point) => corner(point, 'low')).reverse(),
  ];
  return stretches.filter((stretch) => stretch.length > 0)
      .map((stretch) => `M${around(stretch).join('L')}Z`)
      .join('');
}

/**
 * A curve is {points, colour}. `rule` marks a place on the axis, and `reach` limits the chart to
 * that distance from it. The share `cut` of the values at each extreme lies beyond the chart.
 */
function drawChart({curves, size, xTitle, yTitle, rule = null, reach = null, cut = 0}) {
  const [width, height] = size;
  const isShown = (point) => reach === null || Math.abs(point.x - rule) <= reach;
  const shown = curves.map(({points, colour}) => ({points: points.filter(isShown), colour}));
  const all = shown.flatMap(({points}) => points);
  const xRange = rangeOf(all.map((point) => point.x));
  const [low, high] = rangeOf(all.flatMap((point) => [point.low, point.high]), cut);
  const yRange = [low - (high - low) / 25, high + (high - low) / 25];

  const yTicks = roundTicks(yRange, height / 55);
  const left = 30 + 7 * Math.max(4, ...yTicks.map(({label}) => label.length));
  const box = {x: left, y: 8, width: width - left - 18, height: height - 52};
  const [right, bottom] = [box.x + box.width, box.y + box.height];
  const x = linear(xRange, [box.x, right]);
  const y = (value) => clamp(linear(yRange, [bottom, box.y])(value), box.y, bottom);
  const xTicks = roundTicks(xRange, width / 90);

  const grid = [
    ...xTicks.map(({value}) => `M${x(value)} ${box.y}V${bottom}`),
    ...yTicks.map(({value}) => `M${box.x} ${y(value)}H${right}`),
  ];
  const chart = svg(
      'svg',
      {viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': `${yTitle} over ${xTitle}`},
      svg('path', {class: 'grid', d: grid.join('')}),
      ...drawAxes(
          box, {title: xTitle, ticks: xTicks, place: x}, {title: yTitle, ticks: yTicks, place: y},
          left));
  if (!all.some((point) => Number.isFinite(point.low))) {
    chart.append(text('no values', (box.x + right) / 2, (box.y + bottom) / 2, 'middle'));
    return chart;
  }
  if (rule !== null)
    chart.append(svg('path', {class: 'rule', d: `M${x(rule)} ${box.y}V${bottom}`}));
  for (const {points, colour} of shown) {
    chart.append(
        svg('path', {class: 'curve', d: outline(points, x, y), stroke: colour, fill: colour}));
  }
  return chart;
}

/** Says which colour is which of a chart's curves. */
function legend(names) {
  const entries = names.map((name, i) => html('span', {}, swatch(palette[i]), name));
  return html('div', {class: 'controls note'}, ...entries);
}
