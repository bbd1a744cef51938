// The recipe's stages and sections, each with the fields of its options.

class RecipeForm {
  /** `onChange` hears whether a control is being dragged. */
  constructor(description, onChange) {
    Object.assign(this, {description, onChange, arrays: description.arrays, samples: null});
    this.types = new Map(description.stage_types.map((type) => [type.name, type]));
    this.made = 0;
    this.load(description.recipe, description.stages);
  }

  /** `names` are the stages that the engine makes of the recipe. */
  load(recipe, names) {
    const {input, instrument, stages} = structuredClone(recipe);
    this.sections = {input, instrument};
    this.stages = [];
    for (const [name, values] of stages.filter(Boolean).flatMap(Object.entries))
      this.stages.push(this.newStage(name, values));
    this.follow(names);
    this.draw();
  }

  /** An implied stage is the engine's to place, until it is moved or one of its options is set. */
  newStage(name, values = {}, isImplied = false) {
    const id = this.stages.some((stage) => stage.id === name) ? `${name}-${++this.made}` : name;
    return {name, values, isImplied, isOpen: !isImplied, id};
  }

  /** As recipe_form.hpp describes it. */
  recipe() {
    const stages =
        this.stages.map((stage) => stage.isImplied ? null : {[stage.name]: stage.values});
    return structuredClone({...this.sections, stages});
  }

  /** Takes the stages that the engine has made of the list, with those that it implies. */
  follow(names) {
    if (String(names) === String(this.stages.map(({name}) => name))) return;
    const unplaced = [...this.stages];
    this.stages = names.map((name) => {
      const own = unplaced.findIndex((stage) => stage.name === name);
      return own >= 0 ? unplaced.splice(own, 1)[0] : this.newStage(name, {}, true);
    });
    this.draw();
  }

  setSamples(samples) {
    if (samples === this.samples) return;
    this.samples = samples;
    this.draw();
  }

  change(id, isDragging = false) {
    this.latest = id;
    for (const stage of this.stages) {
      if (!stage.isImplied || Object.keys(stage.values).length === 0) continue;
      // Drawing all again would take the control from under the pointer.
      stage.isImplied = byId(`${stage.id}-remove`).disabled = false;
      byId(stage.id).querySelector('summary .note').remove();
    }
    this.onChange(isDragging);
  }

  edit(id, changeStages) {
    changeStages();
    this.draw();
    this.change(id);
  }

  /** Where the order allows it, and nearest to the place that it has in the manual. */
  add(name) {
    const order = [...this.types.keys()];
    const follows = (later, earlier) => this.types.get(later).may_follow.includes(earlier);
    const names = this.stages.map((stage) => stage.name);
    const misfit = (place) => names.reduce((sum, other, i) => {
      const [earlier, later] = i < place ? [other, name] : [name, other];
      const isUsual = order.indexOf(earlier) <= order.indexOf(later);
      return sum + (follows(later, earlier) ? 0 : 100) + (isUsual ? 0 : 1);
    }, 0);
    const misfits = sequence(names.length + 1, misfit);
    const stage = this.newStage(name);
    this.edit(stage.id, () => this.stages.splice(misfits.indexOf(Math.min(...misfits)), 0, stage));
    byId(stage.id).scrollIntoView({block: 'nearest'});
    byId(stage.id).querySelector('summary').focus();
  }

  draw() {
    const sections = ['instrument', 'input'].map((name) => {
      const fields =
          Field.all(this.description[name], this.sections[name], {name, id: name, form: this});
      const details =
          html('details', {id: name}, html('summary', {}, html('b', {}, name)), ...fields);
      return Object.assign(details, {open: byId(name)?.open});
    });
    keepingFocus(() => {
      byId('form').replaceChildren(
          ...this.stages.map((stage, number) => this.drawStage(stage, number)), this.drawAdder(),
          ...sections);
    });
    if (this.message) this.refuse(this.message);
  }

  drawStage(stage, number) {
    const {name, id, values} = stage;
    const type = this.types.get(name);
    const action = (key, sign, label, isPossible, changeStages) => {
      const act = (event) => {
        // The summary would fold.
        event.preventDefault();
        this.edit(key === 'remove' ? 'add-stage' : id, changeStages);
      };
      const attributes = {id: `${id}-${key}`, class: 'plain', title: label, 'aria-label': label};
      return Object.assign(button(sign, act, attributes), {disabled: !isPossible});
    };
    const moveTo = (place) => () => {
      stage.isImplied = this.stages[place].isImplied = false;
      this.stages.splice(place, 0, ...this.stages.splice(number, 1));
    };
    const buttons = html(
        'span', {class: 'buttons'},
        action('up', '↑', `Move ${name} up`, number > 0, moveTo(number - 1)),
        action(
            'down', '↓', `Move ${name} down`, number + 1 < this.stages.length, moveTo(number + 1)),
        action(
            'remove', '✕', `Remove ${name}`, !stage.isImplied,
            () => this.stages.splice(number, 1)));
    const remark = html('span', {class: 'note'}, stage.isImplied ? ' implied' : '');
    const details = html(
        'details', {id},
        html('summary', {title: type.summary}, html('b', {}, name), remark, buttons),
        ...Field.all(type.options, values, {name, id, form: this}));
    details.open = stage.isOpen;
    details.addEventListener('toggle', () => stage.isOpen = details.open);
    return details;
  }

  drawAdder() {
    const isFree = ({name, at_most_once: isSingle}) =>
        !isSingle || this.stages.every((stage) => stage.name !== name);
    const options = [...this.types.values()].filter(isFree).map(
        ({name, summary}) => Object.assign(new Option(name), {title: summary}));
    const select = html('select', {id: 'new-stage', 'aria-label': 'A stage to add'}, ...options);
    const add = button('Add stage', () => this.add(select.value), {id: 'add-stage'});
    return html('div', {class: 'inputs adder'}, select, add);
  }

  /** The field or the stage that a message names, and else the one that was changed last. */
  placeOf(message) {
    const [, number, section, name] =
        message.match(/^(?:stage (\d+)|(input|instrument)): ([\w.[\]]*\w\]?)?/) ?? [];
    const latest = document.querySelector(`[data-control="${this.latest}"]`) ?? byId(this.latest);
    const group = number ? byId(this.stages[number - 1]?.id) : byId(section);
    if (!group) return latest ?? byId('add-stage');
    const named = [...group.querySelectorAll('.field')].find(({dataset}) => dataset.name === name);
    return named ?? (group.contains(latest) || this.latest === 'add-stage' ? latest : group);
  }

  refuse(message) {
    const isNew = message !== this.message;
    this.accept();
    this.message = message;
    byId('unapplied').hidden = false;
    const place = this.placeOf(message);
    const words = message.replace(/^(stage \d+|input|instrument): /, '');
    const shown = html('p', {class: 'message', role: 'alert'}, words);
    if (place.matches('.field')) {
      place.querySelector('.inputs').after(shown);
      place.querySelector('input, select').setAttribute('aria-invalid', true);
    } else {
      (place.querySelector('summary') ?? place.parentNode).after(shown);
    }
    const group = shown.closest('details');
    if (!isNew) return;
    if (group) group.open = true;
    shown.scrollIntoView({block: 'nearest'});
  }

  accept() {
    this.message = null;
    byId('unapplied').hidden = true;
    for (const node of byId('form').querySelectorAll('.message')) node.remove();
    for (const node of byId('form').querySelectorAll('[aria-invalid]'))
      node.removeAttribute('aria-invalid');
  }
}
