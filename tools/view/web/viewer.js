// Ties the panels to the program: what is picked and set decides which answers are wanted.

class Viewer {
  /** The checks take a run of their own, which waits until the user pauses. */
  static checksDelayMs = 300;
  static progressIntervalMs = 250;

  constructor(subject) {
    this.subject = subject;
    /** The recipe that is being tried, the last one that worked, and the pinned one. */
    this.recipes = {tried: null, good: null, pinned: null};
    /**
     * A pick keeps the `position` and the pixels `among` which it was made. The first is central.
     */
    this.picks = [{colour: palette[0]}];
    this.traced = this.picks[0];
    this.answers = {};

    const change = (isDragging) => this.update(isDragging);
    const lane = () => new Lane(
        () => this.showActivity(),
        () => this.showTrouble(
            'The viewer does not answer. Start restore view again, and open its new address.'));
    [this.pixelLane, this.cubeLane] = [lane(), lane()];
    this.measure = new Measure(change);
    this.picture = new Picture(this.measure, subject.flag_names, {
      change,
      pick: (position) => this.togglePick(position),
      region: (corners) => this.setRegion(corners),
    });
    this.spectra = new SpectraPanel(this.measure, subject.flag_names, {
      trace: ({pick}) => this.setPicks(this.picks, pick),
      remove: ({pick}) =>
          pick ? this.setPicks(this.picks.filter((own) => own !== pick)) : this.setRegion(null),
    });
    this.trace = new TracePanel(() => change(true));
    byId('trace').hidden = !subject.form;
    if (subject.form) {
      this.form = new RecipeForm(subject.form, (isDragging) => this.tryRecipe(isDragging));
      this.recipes.tried = this.form.recipe();
    } else {
      byId('form').append(
          note('This is an output. To change its recipe, view its config.'),
          html('pre', {}, subject.config));
    }
    this.showHeader();
    this.pin(null);
  }

  showHeader() {
    const {name, form} = this.subject;
    document.title = `${name} · Centerburst`;
    byId('title').textContent = name;
    const stem = name.replace(/(?<=.)\.[^.]*$/, '');
    const saver = (id, label, ending, type, make, attributes = {}) => button(label, async () => {
      try {
        download(`${stem}${ending}`, await make(), type);
      } catch (error) {
        this.showTrouble(error.message);
      }
    }, {id, ...attributes});
    const yaml = async () => (await ask('yaml', {recipe: this.recipes.good})).payload;
    byId('actions').append(
        saver(
            'save-picture', 'Save picture', '.png', 'image/png',
            () => pictureAsPng(this.picture.image)),
        saver(
            'save-spectra', 'Save spectra', '_picks.csv', 'text/csv',
            () => spectraAsCsv(this.rows(), this.facts)),
        saver(
            'save-recipe', 'Save recipe', '_recipe.yaml', 'application/yaml', yaml,
            {class: 'main', title: 'The recipe that the page shows, for restore --config'}));
    if (!form) return;
    const goBack = () => {
      this.form.load(this.recipes.pinned);
      this.form.change('add-stage');
    };
    byId('recipe-controls')
        .append(
            button('Back to pinned', goBack, {id: 'revert'}),
            button(
                'Pin', () => this.pin(this.recipes.pinned ? null : this.recipes.good),
                {id: 'pin', title: 'Keeps this recipe, to compare the next ones with it'}));
  }

  showFacts() {
    const {resolution} = this;
    const {shape, type, place, device} = this.subject;
    const pixels = this.axes.list.filter(({role}) => role !== 'averaged').map(({length}) => length);
    const result = [...pixels, this.facts.length].join(' × ');
    const where = {
      gpu: 'held on the GPU',
      memory: 'held in memory',
      file: 'read from its file'
    }[place];
    byId('facts').textContent = byId('facts').title = [
      shape ? `${shape.join(' × ')} ${type} → ${result}` : result,
      resolution && `resolution ${formatNumber(resolution, 3)} cm⁻¹`, device, where
    ].filter(Boolean).join('  ·  ');
  }

  showTrouble(message) {
    byId('trouble').hidden = !message;
    byId('trouble').textContent = message;
  }

  showActivity() {
    const isPending = (...names) =>
        names.some((name) => this.pixelLane.isPending(name) || this.cubeLane.isPending(name));
    const isUntried = this.recipes.tried !== this.recipes.good;
    byId('spectra').ariaBusy = isPending('pixels', 'pinnedPixels', 'region', 'pinnedRegion');
    byId('picture').ariaBusy = isUntried || isPending('image', 'pinnedImage');
    byId('findings').ariaBusy = isUntried || isPending('checks');
    document.body.ariaBusy = Boolean(this.pixelLane.next() || this.cubeLane.next());
    if (!this.cubeLane.running && !this.pixelLane.running) byId('progress').hidden = true;
  }

  /** Gives the function that shows a job's progress from time to time. */
  progressOf(lane, onDraft) {
    let shownAt = 0;
    return (message) => {
      if (message.kind === 'draft') return onDraft(message);
      const {activity, fraction} = message.contents;
      const since = performance.now() - Math.max(lane.running.began, shownAt);
      if (!activity || since < Viewer.progressIntervalMs) return;
      shownAt = performance.now();
      const words = `${activity} ${Math.floor(100 * fraction)}%`;
      const isCheck = lane.running.job.name === 'checks';
      byId('progress').hidden = isCheck;
      if (isCheck) return byId('verdict').textContent = words;
      byId('progress').firstChild.value = fraction;
      byId('progress').lastChild.textContent = words;
    };
  }

  tryRecipe(isDragging) {
    const recipe = this.form.recipe();
    const {good, tried} = this.recipes;
    // Recipes are told apart by identity from here on.
    this.recipes.tried = [good, tried].find((own) => isSameJson(own, recipe)) ?? recipe;
    if (this.recipes.tried === good) this.form.accept();
    this.isRecipeDragged = isDragging;
    this.update(isDragging);
  }

  pin(recipe) {
    this.recipes.pinned = recipe;
    this.picture.setPinned(recipe !== null);
    this.picture.draw();
    if (this.form) {
      byId('pin').textContent = recipe ? 'Unpin' : 'Pin';
      byId('pin').ariaPressed = recipe !== null;
      byId('revert').hidden = !recipe;
    }
    this.update();
  }

  togglePick(position) {
    const shown = this.rows().find((own) => String(own.position) === String(position));
    if (shown) return this.setPicks(this.picks.filter((pick) => pick !== shown.pick));
    this.setPicks(withPick(this.picks, {position, among: this.axes.lengths}));
  }

  setPicks(picks, traced = picks.at(-1)) {
    Object.assign(this, {picks, traced});
    this.update();
  }

  setRegion(corners) {
    this.region = corners && {corners, among: this.axes.lengths};
    this.update();
  }

  /** The region among other pixels, as binning makes them. */
  regionAmong(lengths) {
    const {corners: [one, other], among} = this.region;
    const scaled = (edge, axis) => edge * lengths[axis] / among[axis];
    const start = one.map((at, axis) => Math.floor(scaled(Math.min(at, other[axis]), axis)));
    const ends = one.map((at, axis) => Math.ceil(scaled(Math.max(at, other[axis]) + 1, axis)));
    return {start, extent: ends.map((end, axis) => end - start[axis])};
  }

  /** Picks the first of a warning's pixels, and shows where the others are. */
  lead(warning) {
    const [first] = warning.pixels;
    const isOfZpds = warning.usual_zpds || warning.showsZpds;
    const layer = warning.flags ? 'flags' : isOfZpds ? 'zpd' : null;
    this.suspects = layer ? [] : warning.pixels;
    this.picture.lead(first, warning);
    if (layer && this.facts.has[layer]) this.measure.choose(layer);
    if (!first) return this.update();
    const known = this.rows().find(({position}) => String(position) === String(first));
    if (known) return this.setPicks(this.picks, known.pick);
    this.togglePick(first);
  }

  update(isDragging = false) {
    this.pixelLane.want(this.pixelJobs(), isDragging);
    this.cubeLane.want(this.cubeJobs(), isDragging);
    if (this.facts) this.draw();
  }

  pixelJobs() {
    const {tried, pinned} = this.recipes;
    const {picks, traced} = this;
    const places = picks.map(
        ({position = [], among = []}) =>
            ({position: unlessEmpty(position), among: unlessEmpty(among)}));
    const trace = traced && {pick: picks.indexOf(traced), sweep: this.trace.sweep};
    const read = (message) => {
      const own =
          message.contents.picks.map((pick) => ({...pick, curve: message.curve(pick.spectrum)}));
      return {
        facts: message.contents.facts,
        picks: new Map(picks.map((pick, i) => [pick, own[i]]))
      };
    };
    const jobs = [{
      name: 'pixels',
      question: 'pixels',
      request: {recipe: tried, picks: places, trace},
      onMessage: this.progressOf(this.pixelLane),
      onResult: (message) => this.takePixels(tried, read(message), message, traced),
      onRefusal: (refusal) => this.takeRefusal(tried, refusal),
    }];
    if (!pinned) return jobs;
    return [
      ...jobs, this.plainJob('pinnedPixels', 'pixels', {recipe: pinned, picks: places}, read)
    ];
  }

  /** Keeps what `read` makes of the answer under the job's name. */
  plainJob(name, question, request, read) {
    const keep = (answer) => {
      this.answers[name] = answer && {...answer, request};
      this.update(true);
    };
    return {
      name,
      question,
      request,
      onMessage: this.progressOf(question === 'pixels' ? this.pixelLane : this.cubeLane),
      onResult: (message) => keep(read(message)),
      onRefusal: ({message}) => {
        this.showTrouble(message);
        keep(null);
      },
    };
  }

  cubeJobs() {
    const {tried, good, pinned} = this.recipes;
    // A drag may never leave the time to try the latest recipe first.
    if (!this.facts || (tried !== good && !this.isRecipeDragged)) return [];
    const jobs = this.axes.isOnePixel ? [] : this.imageJobs();
    const readMean = (message) =>
        ({...message.contents, curve: message.curve(message.contents.spectrum)});
    const addMean = (name, recipe, {axes}) => jobs.push(this.plainJob(
        name, 'region', {recipe, region: this.regionAmong(axes.map(({length}) => length))},
        readMean));
    if (this.region) addMean('region', good, this.facts);
    if (this.region && this.pinnedAnswer('pinnedPixels'))
      addMean('pinnedRegion', pinned, this.answers.pinnedPixels.facts);
    jobs.push({
      name: 'checks',
      question: 'checks',
      request: {recipe: good},
      delayMs: Viewer.checksDelayMs,
      onMessage: this.progressOf(this.cubeLane),
      onResult: ({contents}) => {
        const {records, resolution} = contents;
        const findings = records ? findingsOfRecords(records, this.subject.flag_names) : contents;
        showFindings(findings, (warning) => this.lead(warning));
        this.resolution = resolution;
        this.showFacts();
      },
      onRefusal: ({message, isValidation}) =>
          showFailure(isValidation ? 'validation failed' : 'not run', message),
    });
    return jobs;
  }

  imageJobs() {
    const {picture} = this;
    const image = picture.request();
    const jobOf = (name, role, recipe) => {
      const take = picture.taker(role, image);
      return {
        name,
        question: 'image',
        // Another image element needs its picture again.
        request: {recipe, image, axes: this.axesVersion},
        onMessage: this.progressOf(this.cubeLane, take),
        onResult: take,
        onRefusal: ({message}) => this.showTrouble(`The image is not this recipe’s: ${message}`),
      };
    };
    const jobs = [jobOf('image', 'present', this.recipes.good)];
    const pinned = this.pinnedAnswer('pinnedPixels')?.facts;
    picture.obstacle = pinned && this.whyImagesDiffer(pinned);
    if (!pinned || picture.obstacle || picture.comparison === 'present') return jobs;
    return [...jobs, jobOf('pinnedImage', 'pinned', this.recipes.pinned)];
  }

  /** Null if the pinned recipe has the same image. */
  whyImagesDiffer(pinned) {
    const {needs, ranges} = this.measure.layer;
    if (String(pinned.axes.map(({length}) => length)) !== String(this.axes.lengths))
      return 'The pinned one has other pixels.';
    if (needs && !pinned.has[needs]) return 'The pinned one has no such map.';
    if (ranges === 0) return null;
    if (!this.hasAxisOf(pinned)) return 'The pinned one has another axis.';
    const reach = [-0.5, pinned.length - 0.5].map((bin) => pinned.start + bin * pinned.step);
    const isCovered = this.measure.usedRanges().flat().every((x) => x >= reach[0] && x <= reach[1]);
    return isCovered ? null : 'The pinned one ends before this band.';
  }

  hasAxisOf(facts) {
    return ['axis_name', 'axis_unit'].every((key) => facts[key] === this.facts[key]);
  }

  pinnedAnswer(name) {
    const answer = this.answers[name];
    const {pinned} = this.recipes;
    return pinned && isSameJson(answer?.request.recipe, pinned) ? answer : null;
  }

  takePixels(recipe, answer, message, traced) {
    const {facts} = answer;
    const {trace} = message.contents;
    if (trace)
      trace.curves = Object.fromEntries(
          Object.entries(trace.curves).map(([name, own]) => [name, message.curve(own)]));
    const isLatest = isSameJson(recipe, this.recipes.tried);
    if (!isSameJson(recipe, this.recipes.good)) {
      this.suspects = this.picture.focus = this.resolution = null;
      if (isLatest) this.form?.accept();
    }
    this.recipes.good = isLatest ? this.recipes.tried : recipe;
    const axes = new PixelAxes(facts.axes);
    if (!isSameJson(facts.axes, this.facts?.axes)) this.axesVersion = (this.axesVersion ?? 0) + 1;
    Object.assign(this, {facts, axes});
    this.answers.pixels = answer;
    this.showTrouble(null);
    this.measure.fit(
        facts, () => strongestBand(answer.picks.values().next().value?.curve, trace, facts));
    this.picture.fit(facts, axes);
    if (this.form && isLatest && !this.form.message) {
      this.form.follow(facts.stages);
      this.form.setSamples(facts.samples);
    }
    this.trace.fit(facts);
    this.showFacts();
    // First, so that the program is at work while the page draws.
    this.update(true);
    if (this.form) this.trace.show(trace, this.rows().find(({pick}) => pick === traced));
  }

  takeRefusal(recipe, {message}) {
    if (recipe !== this.recipes.tried) return;
    if (recipe === this.recipes.good || !this.recipes.good) return this.showTrouble(message);
    this.form.refuse(message);
    this.recipes.tried = this.recipes.good;
    this.update();
  }

  /** For the table and the chart of spectra. */
  rows() {
    const pinned = this.pinnedAnswer('pinnedPixels');
    const isComparable = pinned && this.hasAxisOf(pinned.facts);
    const rows = this.picks.flatMap((pick) => {
      const own = this.answers.pixels?.picks.get(pick);
      if (!own) return [];
      return {
        ...own,
        pick,
        name: this.axes.describePixel(own.position),
        indices: this.axes.describeIndices(own.position),
        column: `pixel ${this.axes.describeIndices(own.position)}`,
        colour: pick.colour,
        pinned: isComparable ? pinned.picks.get(pick)?.curve : null,
        isTraced: pick === this.traced,
        isFixed: this.axes.isOnePixel,
      };
    });
    const mean = this.answers.region;
    if (!this.region || !mean || mean.curve.layout.length !== this.facts.length) return rows;
    const name = `mean of ${counted(mean.pixels, 'pixel')}`;
    const pinnedMean = isComparable ? this.pinnedAnswer('pinnedRegion')?.curve : null;
    return [
      ...rows, {
        name,
        column: name,
        colour: regionColour,
        curve: mean.curve,
        pinned: pinnedMean,
        isMean: true
      }
    ];
  }

  draw() {
    const rows = this.rows();
    const {image} = this.picture;
    const {good, pinned} = this.recipes;
    this.spectra.show(rows, this.facts, pinned !== null);
    image.mark([
      ...(this.suspects ?? []).map((position) => ({position})), ...rows.filter(({pick}) => pick)
    ]);
    const {start, extent} = this.region ? this.regionAmong(this.axes.lengths) : {};
    const corners =
        start && image.isInSlice(start) && [start, start.map((at, axis) => at + extent[axis] - 1)];
    if (!image.corner)
      image.markRegion(corners ? corners.map((corner) => image.pixelOf(corner)) : null);
    byId('save-picture').disabled = this.axes.isOnePixel;
    byId('save-spectra').disabled = rows.length === 0;
    byId('changes').hidden = !pinned;
    if (!pinned) return;
    const changes = this.form.describeChanges(pinned, good);
    const lines = changes.length > 0 ? changes : ['Pinned. Change a setting to compare.'];
    byId('changes').replaceChildren(...lines.map((line) => html('li', {}, line)));
  }
}

/** Where a spectrum is highest. A quotient counts only where its scene has light. */
function strongestBand(curve, trace, facts) {
  const scene = trace?.curves.scene;
  const isComparable = scene && trace.sources.axis_unit === facts.axis_unit;
  const light = isComparable ? rangeOf(scene.numbers(0))[1] / 5 : 0;
  const points = (curve?.points(0, curve.range, 1 << 16) ?? [])
                     .filter(
                         ({x, high}) => Number.isFinite(high) &&
                             (!isComparable || scene.valueAt(x, 0) > light));
  if (points.length === 0) return facts.start + (facts.length >> 1) * facts.step;
  return points.reduce((best, point) => point.high > best.high ? point : best).x;
}

ask('subject').then(({contents}) => new Viewer(contents));
