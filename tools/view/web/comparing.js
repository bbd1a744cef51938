// How the present recipe differs from the pinned one, and whether their results can be compared.

/** Null if the values of two cubes mean the same. */
function whySpectraDiffer(pinned, facts) {
  const areAlike = (...keys) => keys.every((key) => pinned[key] === facts[key]);
  if (!areAlike('axis_name', 'axis_unit')) return 'The pinned recipe has another axis.';
  if (areAlike('quantity', 'units')) return null;
  return `The pinned recipe gives ${withUnit(pinned.quantity, pinned.units)}.`;
}

/** Null if both have the image that `measure` asks for. */
function whyImagesDiffer(pinned, facts, measure) {
  const lengthsOf = ({axes}) => String(axes.map(({length}) => length));
  if (lengthsOf(pinned) !== lengthsOf(facts)) return 'The pinned recipe has other pixels.';
  const {needs, ranges} = measure.layer;
  if (needs && !pinned.has[needs]) return 'The pinned recipe has no such map.';
  if (ranges === 0) return null;
  const [first, last] =
      [-1e-4, pinned.length - 1 + 1e-4].map((bin) => pinned.start + bin * pinned.step);
  const isCovered = measure.usedRanges().flat().every((x) => x >= first && x <= last);
  return whySpectraDiffer(pinned, facts) ??
      (isCovered ? null : 'The pinned recipe lacks this band.');
}

function describeSetting(value, arrays) {
  if (typeof value !== 'object') return String(value);
  if (Array.isArray(value)) return value.map((own) => describeSetting(own, arrays)).join(', ');
  const members = Object.entries(value).map(([key, own]) => {
    if (key === 'path') return `${arrays[own].dataset} in ${arrays[own].file}`;
    return `${key} ${describeSetting(own, arrays)}`;
  });
  return members.join(', ') || 'given';
}

/** In words, by `stage.option`. A stage itself is there as true. */
function settingsOf(recipe, form) {
  const settings = new Map();
  const add = (name, options, values) => {
    for (const {name: key, fallback} of options)
      settings.set(`${name}.${key}`, describeSetting(values[key] ?? fallback, form.arrays));
  };
  for (const name of ['input', 'instrument']) add(name, form[name], recipe[name]);
  for (const [name, values] of recipe.stages.filter(Boolean).flatMap(Object.entries)) {
    let own = name;
    for (let number = 2; settings.has(own); ++number) own = `${name} ${number}`;
    settings.set(own, true);
    add(own, form.stage_types.find((type) => type.name === name).options, values);
  }
  return settings;
}

/** A line for each stage or option that differs. `form` is the program's description of them. */
function describeChanges(pinned, present, form) {
  const [before, after] = [pinned, present].map((recipe) => settingsOf(recipe, form));
  const changes = [...new Set([...before.keys(), ...after.keys()])].flatMap((key) => {
    const [old, now] = [before.get(key), after.get(key)];
    if (old === now) return [];
    if (!key.includes('.')) return `${now ? 'with' : 'without'} ${key}`;
    return old === undefined || now === undefined ? [] :
                                                    `${key}: ${old || 'none'} → ${now || 'none'}`;
  });
  if (changes.length > 0) return changes;
  const isReordered = String([...before.keys()]) !== String([...after.keys()]);
  return [isReordered ? 'another order of the stages' : 'Pinned. Change a setting to compare.'];
}
