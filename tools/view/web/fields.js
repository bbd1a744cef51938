// A control for each option, made from its description. Values stay as they were typed: the engine
// reads them as it reads a config, and says what is wrong with them.

/** The field of one option, which edits its key in a map of `values`. */
class Field {
  static typingPauseMs = 500;

  /**
   * `name` is the option's in the engine's messages, and `id` is unique. `form` has the `arrays`
   * and the `samples`, and is told of each change.
   */
  constructor(option, values, {name, id, form, onSet = () => {}}) {
    Object.assign(this, {option, values, name, id, form, onSet});
    this.element = html('div', {class: 'field', 'data-name': name, 'data-control': id});
    this.draw();
  }

  /** The fields of all options in a map. Setting one clears those that say the same another way. */
  static all(options, values, {name, id, form}) {
    const fields = options.map(
        (option) => new Field(option, values, {
          name: `${name}.${option.name}`,
          id: `${id}-${option.name}`,
          form,
          onSet: () =>
              fields.filter((other) => other.isRivalOf(option)).forEach((other) => other.clear()),
        }));
    return fields.map(({element}) => element);
  }

  get value() { return this.values[this.option.name]; }

  isRivalOf({name, alternative}) {
    return this.value !== undefined &&
        (this.option.name === alternative || this.option.alternative === name);
  }

  clear() {
    delete this.values[this.option.name];
    this.draw();
  }

  set(value, {isDragging = false, redraws = false} = {}) {
    this.values[this.option.name] = value;
    if (value === undefined) delete this.values[this.option.name];
    if (value !== undefined) this.onSet();
    this.element.classList.toggle('is-set', value !== undefined);
    if (redraws) keepingFocus(() => this.draw());
    this.form.change(this.id, isDragging);
  }

  draw() {
    const {name, help, values, control} = this.option;
    const title = `${help}. It takes ${values}.`;
    this.element.classList.toggle('is-set', this.value !== undefined);
    this.element.replaceChildren(
        html(
            'label',
            {for: this.id, title
            },
            name),
        html('div', {class: `inputs ${control}`, title}, ...this.inputs()), ...this.memberFields());
  }

  inputs() {
    const {control, members, takes_source: takesSource} = this.option;
    if (control === 'boolean') return [this.checkbox()];
    if (control === 'choice') return [this.menu()];
    if (control === 'choices') return this.checkboxes();
    if (control === 'map') return takesSource ? this.sourceInputs() : [this.mapSwitch(this.id)];
    const isNumber = control === 'integer' || control === 'real';
    if (!isNumber || (!takesSource && members.length === 0)) return this.textInputs();
    // A source or an attribute may stand in place of the number.
    const id = `${this.id}-map`;
    const attributeSwitch = () => html('label', {}, this.mapSwitch(id), 'attribute');
    const other = takesSource ? this.arrayMenu(id, 0, 'number') : attributeSwitch();
    return this.maps().length > 0 ? [other] : [this.textInputs()[0], other];
  }

  /** The one that is given, or the several of a list. */
  maps() {
    const isMap = (value) => typeof value === 'object' && !Array.isArray(value);
    return [this.value].flat().filter(isMap);
  }

  memberFields() {
    const maps = this.maps();
    return maps.map((map, number) => {
      const isSeveral = maps.length > 1;
      const id = `${this.id}-${number}`;
      const name = isSeveral ? `${this.name}[${number}]` : this.name;
      const fields = Field.all(this.option.members, map, {name, id, form: this.form});
      const own = number > 0 ? [html('div', {class: 'inputs'}, this.arrayMenu(id, number))] : [];
      return html('div', {class: 'members'}, ...own, ...fields);
    });
  }

  checkbox() {
    const box = html('input', {id: this.id, type: 'checkbox'});
    box.checked = this.value ?? this.option.fallback === 'true';
    box.addEventListener('change', () => this.set(box.checked));
    return box;
  }

  checkboxes() {
    const {choices, fallback} = this.option;
    const chosen = new Set(this.value ?? fallback.split(/\W+/));
    return choices.map((choice, number) => {
      const label = checkbox(number > 0 ? `${this.id}-${choice}` : this.id, choice, (isOn) => {
        chosen[isOn ? 'add' : 'delete'](choice);
        this.set(choices.filter((own) => chosen.has(own)));
      });
      label.firstChild.checked = chosen.has(choice);
      return label;
    });
  }

  menu() {
    const {choices, fallback} = this.option;
    const options = (fallback ? choices : ['', ...choices]).map((choice) => new Option(choice));
    const select = html('select', {id: this.id}, ...options);
    select.value = this.value ?? fallback;
    select.addEventListener('change', () => this.set(select.value || undefined));
    return select;
  }

  mapSwitch(id) {
    const box = html('input', {id, type: 'checkbox'});
    box.checked = this.maps().length > 0;
    box.addEventListener('change', () => this.set(box.checked ? {} : undefined, {redraws: true}));
    return box;
  }

  sourceInputs() {
    const menu = this.arrayMenu(this.id, 0);
    const maps = this.maps();
    if (!this.option.may_repeat || maps.length === 0) return [menu];
    const add = () => this.set([...maps, structuredClone(maps.at(-1))], {redraws: true});
    return [
      menu,
      button('+', add, {id: `${this.id}-more`, 'aria-label': 'Add a view', title: 'Add a view'})
    ];
  }

  /** For the map of that number. The page knows the arrays only by their numbers. */
  arrayMenu(id, number, without = 'none') {
    const options = this.form.arrays.map(
        ({file, dataset, shape}, path) =>
            new Option(`${dataset} in ${file} (${shape.join(' × ')})`, path));
    const select =
        html('select', {id, 'aria-label': this.name}, new Option(without, ''), ...options);
    select.value = this.maps()[number]?.path ?? '';
    select.addEventListener('change', () => {
      const maps = this.maps();
      maps.splice(
          number, 1, ...select.value ? [{...maps[number], path: Number(select.value)}] : []);
      this.set(this.option.may_repeat ? unlessEmpty(maps) : maps[0], {redraws: true});
    });
    return select;
  }

  textInputs() {
    const {control, fallback} = this.option;
    const input = html(
        'input',
        {id: this.id, type: 'text', placeholder: fallback, spellcheck: false, autocomplete: 'off'});
    input.value = [this.value ?? []].flat().join(', ');
    const knob = this.knob();
    const take = (isDragging = false) => {
      clearTimeout(this.pause);
      const typed = input.value.trim();
      const items = typed.split(/[\s,;[\]]+/).filter(Boolean);
      if (knob && !isDragging) knob.value = this.knobPosition(typed);
      this.set(control === 'list' ? unlessEmpty(items) : typed || undefined, {isDragging});
    };
    input.addEventListener('change', () => take());
    input.addEventListener('input', () => {
      clearTimeout(this.pause);
      this.pause = setTimeout(take, Field.typingPauseMs);
    });
    input.addEventListener('keydown', (event) => {
      const direction = {ArrowUp: 1, ArrowDown: -1}[event.key];
      const stepped = direction && this.stepped(input.value || fallback, direction);
      if (!stepped) return;
      event.preventDefault();
      input.value = stepped;
      take();
    });
    knob?.addEventListener('input', () => {
      input.value = knob.value;
      take(true);
    });
    return knob ? [input, knob] : [input];
  }

  /** By one in its last digit, or nothing if it is no number. */
  stepped(typed, direction) {
    const [, , decimals = '', exponent = 0] =
        typed.match(/^([-+]?\d+)(?:\.(\d*))?(?:e([-+]?\d+))?$/i) ?? [];
    const value = Number(typed) + direction * 10 ** (Number(exponent) - decimals.length);
    const {min, max} = this.option;
    if (typed === '' || !Number.isFinite(value)) return null;
    const kept = clamp(Number(value.toPrecision(12)), min ?? -Infinity, max ?? Infinity);
    return exponent ? String(kept) : kept.toFixed(Math.min(decimals.length, 20));
  }

  /** A slider, for a number between close limits or one that counts samples. */
  knob() {
    const {control, min, counts_samples: countsSamples} = this.option;
    const max = this.option.max ?? (countsSamples ? this.form.samples : null);
    const isClose = this.option.max === null || max - min <= 128;
    if (control === 'list' || min === null || !max || !isClose) return null;
    const step = control === 'integer' ? 1 : 0.01;
    const first = Math.ceil(min / step) * step;
    const knob = html(
        'input',
        {id: `${this.id}-knob`, type: 'range', min: first, max, step, 'aria-label': this.name});
    knob.value = this.knobPosition(this.value ?? '');
    return knob;
  }

  knobPosition(typed) {
    const {fallback, min} = this.option;
    return [typed, fallback === 'auto' ? this.form.samples : fallback, min].find(
        (own) => own !== '' && Number.isFinite(Number(own)));
  }
}

/** Redraws some controls, and gives the keyboard back to the one that had it. */
function keepingFocus(redraw) {
  const {id} = document.activeElement ?? {};
  redraw();
  if (id) byId(id)?.focus({preventScroll: true});
}
