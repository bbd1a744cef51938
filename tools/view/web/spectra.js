// The spectra of the picked pixels and of the region, with those of the pinned recipe.

const regionColour = '#6b3fa0';

/** On the bins of `curve`. Null if they cannot be compared. */
function differenceOf(curve, pinned, part) {
  if (!curve || !pinned || curve.layout.isThinned || pinned.layout.isThinned) return null;
  const {layout} = curve;
  const values = curve.numbers(part).map(
      (value, bin) => value - pinned.interpolate(layout.coordinate(bin), part));
  return new Curve({...layout, parts: 1}, values);
}

class SpectraPanel {
  /** `actions` has `trace` and `remove`, which take a row. */
  constructor(measure, flagNames, actions) {
    Object.assign(this, {measure, flagNames, actions});
    const linked = (element, label, other) => new Plot(element, label, {
      onZoom: (range) => this[other].zoomTo(range),
      onPress: (press) => measure.drag(this[other === 'plot' ? 'differences' : 'plot'], press),
    });
    this.plot = linked(byId('spectra-plot'), 'Spectra', 'differences');
    this.differences =
        linked(byId('difference-plot'), 'Differences from the pinned recipe', 'plot');
    this.partMenu = menu('part', '', complexParts, (part) => {
      measure.part = part;
      measure.onChange(false);
    });
    byId('spectra-controls')
        .append(html('span', {class: 'note hint'}, 'drag to move the band'), this.partMenu);
  }

  /**
   * A row is {name, colour}, with its `curve` once that has come, and may have `flags`, `pinned`,
   * `isTraced` and `isMean`. `obstacle` says why the pinned recipe's cannot be compared.
   */
  show(rows, facts, hasPinned, obstacle) {
    const {part} = this.measure;
    const ranges = this.measure.usedRanges();
    const contents = [
      facts, hasPinned, obstacle, part, String(ranges), this.measure.centreOf(0),
      ...rows.flatMap(({curve, pinned, isTraced}) => [curve, pinned, isTraced])
    ];
    if (contents.length === this.drawn?.length && contents.every((own, i) => own === this.drawn[i]))
      return;
    this.drawn = contents;
    const shared = {
      whole: this.measure.whole,
      bands: ranges.map((range, i) => ({range, label: ranges.length > 1 ? 'AB'[i] : ''})),
      left: hasPinned ? 76 : undefined,
    };
    const xTitle = withUnit(nameAxis(facts.axis_name), facts.axis_unit);
    const compared =
        rows.map((own) => ({...own, difference: differenceOf(own.curve, own.pinned, part)}));
    byId('quantity').textContent = facts.quantity;
    this.partMenu.hidden = !facts.is_complex;
    const drawn = rows.filter(({curve}) => curve);
    if (drawn.length === 0) {
      this.plot.say('Click a pixel to see its spectrum.');
    } else {
      const pinned =
          drawn.filter((own) => own.pinned)
              .map(({pinned: curve, colour}) => ({curve, part, colour, style: 'pinned'}));
      const curves = drawn.map(
          ({curve, colour, isMean}) => ({curve, part, colour, style: isMean ? 'mean' : ''}));
      const yTitle = facts.is_complex ? withUnit(complexParts[part], facts.units) :
                                        formatUnit(facts.units) || facts.quantity;
      this.plot.show({...shared, curves: [...pinned, ...curves], xTitle, yTitle});
    }
    byId('difference-plot').hidden = !hasPinned;
    const differences =
        compared.filter(({difference}) => difference).map(({difference: curve,
                                                            colour}) => ({curve, colour}));
    if (differences.length > 0) {
      this.differences.show({...shared, curves: differences, xTitle: '', yTitle: 'difference'});
      if (this.differences.zoomed !== this.plot.zoomed) this.differences.zoomTo(this.plot.zoomed);
    } else {
      this.differences.say(obstacle ?? ' ');
    }
    keepingFocus(() => this.showTable(compared, facts, hasPinned));
  }

  showTable(rows, facts, hasPinned) {
    const {measure} = this;
    const x = measure.snap(measure.centreOf(0));
    const heads = [`at ${measure.format(x)} ${formatUnit(facts.axis_unit)}`];
    if (hasPinned) heads.push('change');
    const lines = rows.map((own, number) => {
      const {name, colour, curve, difference, flags, isTraced, isMean} = own;
      const values = [curve ? formatNumber(curve.valueAt(x, measure.part)) : '…'];
      if (hasPinned) values.push(difference ? formatNumber(difference.valueAt(x, 0), 3) : '');
      const label = html('span', {}, swatch(colour), name);
      const choice = {
        id: `pick-${number}`,
        class: 'plain',
        title: 'Show its interferogram',
        'aria-current': isTraced
      };
      const removal = {id: `drop-${number}`, class: 'plain', 'aria-label': `Remove ${name}`};
      return row([
        isMean ? label : button(label, () => this.actions.trace(own), choice), ...values,
        isMean || !facts.has.flags ? '' : nameFlags(flags, this.flagNames),
        own.isFixed ? '' : button('✕', () => this.actions.remove(own), removal)
      ]);
    });
    byId('picks').replaceChildren(row(['pixel', ...heads, 'flags', ''], 'th'), ...lines);
  }
}
