// What charts and images share: ranges, ticks and labelled axes.

/** From the lowest finite value to the highest, without the share `cut` at each end. */
function rangeOf(values, cut = 0) {
  const sorted = Float64Array.from(values).filter(Number.isFinite).sort();
  if (sorted.length === 0) return [0, 1];
  const skipped = Math.floor(cut * sorted.length);
  const [low, high] = [sorted[skipped], sorted[sorted.length - 1 - skipped]];
  if (low < high) return [low, high];
  if (skipped > 0) return rangeOf(sorted);
  const margin = Math.abs(low) / 100 || 1;
  return [low - margin, high + margin];
}

/** The multiples of 1, 2 or 5 times a power of ten, about `count` of them. */
function roundNumbers([low, high], count, leastStep = 0) {
  const rough = Math.max((high - low) / count, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => 1.3 * factor * power >= rough);
  const first = Math.ceil(low / step);
  return sequence(Math.floor(high / step) - first + 1, (i) => (first + i) * step);
}

function roundTicks(range, count, leastStep = 0) {
  return roundNumbers(range, count, leastStep)
      .map((value) => ({value, label: formatNumber(value, 10)}));
}

/** Maps one interval onto another. */
function linear([low, high], [from, to]) {
  return (value) => from + (value - low) / (high - low) * (to - from);
}

function text(label, x, y, anchor, attributes = {}) {
  return svg(
      'text', {x, y, 'text-anchor': anchor, 'dominant-baseline': 'central', ...attributes}, label);
}

/** It shrinks to fit into `room`. */
function uprightTitle(label, x, y, room = Infinity) {
  const size = clamp(room / (0.56 * label.length), 9, 13);
  const looks = {class: 'title', style: `font-size: ${size}px`, transform: `rotate(-90 ${x} ${y})`};
  return text(label, x, y, 'middle', looks);
}

/** `box` is {x, y, width, height}, and an axis is {title, ticks, place}. */
function drawAxes(box, across, down, leftMargin) {
  const bottom = box.y + box.height;
  return [
    svg('rect', {class: 'border', ...box}),
    ...across.ticks.map(
        ({value, label}) => text(label, across.place(value), bottom + 12, 'middle')),
    ...down.ticks.map(({value, label}) => text(label, box.x - 6, down.place(value), 'end')),
    text(across.title, box.x + box.width / 2, bottom + 32, 'middle', {class: 'title'}),
    uprightTitle(
        down.title, box.x - leftMargin + 9, box.y + box.height / 2, box.height + 2 * box.y),
  ];
}

/** Hides what a group draws outside the box. */
function clipTo({x, y, width, height}, group) {
  group.style.clipPath = `path("M${x} ${y}h${width}v${height}h${- width}Z") view-box`;
  return group;
}
