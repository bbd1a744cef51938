// Elements and numbers. Strings only ever become text nodes, so no name can act as markup.

const byId = (id) => document.getElementById(id);
const sequence = (count, make) => Array.from({length: count}, (_, i) => make(i));
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

const note = (text) => html('p', {class: 'note'}, text);
const swatch = (colour) => html('span', {class: 'swatch', style: `background: ${colour}`});
const row = (cells, tag = 'td') => html('tr', {}, ...cells.map((cell) => html(tag, {}, cell)));

function button(label, onClick, attributes = {}) {
  const node = html('button', {type: 'button', ...attributes}, label);
  node.addEventListener('click', onClick);
  return node;
}

function checkbox(id, label, onChange) {
  const box = html('input', {id, type: 'checkbox'});
  box.addEventListener('change', () => onChange(box.checked));
  return html('label', {}, box, label);
}

/** `onChange` gets the position of the chosen option. */
function menu(id, label, options, onChange) {
  const select = html('select', {id}, ...options.map((option) => html('option', {}, option)));
  select.addEventListener('change', () => onChange(select.selectedIndex));
  return html('label', {}, label, select);
}

/** Runs over `count` positions, which `describe` puts into words. */
function slider({id, label, count, value, describe, onChange}) {
  const input = html('input', {id, type: 'range', min: 0, max: count - 1, value});
  const output = html('output');
  const show = () => output.textContent = input.ariaValueText = describe(input.valueAsNumber);
  input.addEventListener('input', () => {
    show();
    onChange(input.valueAsNumber);
  });
  show();
  return html('label', {}, label, input, output);
}

function formatNumber(value, digits = 5) {
  if (!Number.isFinite(value)) return 'NaN';
  const rounded = Number(value.toPrecision(digits));
  const isPlain = rounded === 0 || (Math.abs(rounded) >= 1e-3 && Math.abs(rounded) < 1e6);
  return (isPlain ? String(rounded) : rounded.toExponential()).replace(/^-/, '−');
}

function formatSeconds(seconds) {
  if (seconds >= 1) return `${formatNumber(seconds, 3)} s`;
  if (seconds >= 1e-3) return `${formatNumber(seconds * 1e3, 3)} ms`;
  return `${formatNumber(seconds * 1e6, 3)} µs`;
}

const formatUnit = (unit) => unit.replace('cm-1', 'cm⁻¹').replace('m2', 'm²').replace(/^um$/, 'µm');
const withUnit = (name, unit) => unit ? `${name} (${formatUnit(unit)})` : name;
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
const nameAxis = (name) => name === 'opd' ? 'OPD' : name;

/** Null for the text of a file's record that is missing or damaged. */
function parseRecord(record) {
  try {
    return JSON.parse(record);
  } catch {
    return null;
  }
}

/** An output keeps its checks, but not the words of their warnings. */
function describeFailure({name, value, limit}) {
  const [seen, allowed] = [value, limit].map((number) => formatNumber(number, 3));
  return `the check ${name} failed, with ${seen} against a limit of ${allowed}. ` +
      'restore check on its config tells the likely cause.';
}
