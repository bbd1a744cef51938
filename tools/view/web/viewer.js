// Ties the panels to the program: what is picked and set decides which answers are wanted.

class Viewer {
  /** The checks take a run of their own, which waits until the user pauses. */
  static checksDelayMs = 300;

  constructor(subject) {
    this.subject = subject;
    /** The recipe that is being tried, the last one that worked, and the pinned one. */
    this.recipes = {tried: null, good: null, pinned: null};
    /** By the names of their jobs, each with its `request`. */
    this.answers = {};
    /** Each is called once no picture or spectrum is pending. */
    this.waiting = [];

    const change = (isDragging) => this.update(isDragging);
    this.pixelLane = new Lane(() => this.showActivity());
    this.cubeLane = new Lane(() => this.showActivity());
    this.selection = new Selection(change);
    this.measure = new Measure(change);
    this.picture = new Picture(this.measure, subject.flag_names, {
      change,
      pick: (position, among) =>
          this.selection.toggle(position, among, this.pickAt(position, among)),
      region: (corners, among) => this.selection.setRegion(corners, among),
    });
    this.spectra = new SpectraPanel(this.measure, subject.flag_names, {
      trace: ({pick}) => this.selection.trace(pick),
      remove: ({pick}) => pick ? this.selection.drop(pick) : this.selection.setRegion(null),
    });
    this.trace = new TracePanel(() => change(true));
    showTitle(subject.name);
    addSaveButtons(this);
    byId('trace').hidden = !subject.form;
    if (subject.form) {
      this.addForm();
    } else {
      byId('form').append(
          note('This is an output. To change its recipe, view its config.'),
          html('pre', {}, subject.config));
    }
    this.pin(null);
  }

  addForm() {
    this.form = new RecipeForm(this.subject.form, (isDragging) => this.tryRecipe(isDragging));
    this.recipes.tried = this.form.recipe();
    const goBack = () => {
      this.form.load(this.recipes.pinned, this.pinnedStages);
      this.form.change('add-stage');
    };
    const togglePin = () => this.pin(this.recipes.pinned ? null : this.recipes.good);
    byId('recipe-controls')
        .append(
            button('Back to pinned', goBack, {id: 'revert'}),
            button(
                'Pin', togglePin,
                {id: 'pin', title: 'Keeps this recipe, to compare the next ones with it'}));
  }

  showActivity() {
    const isPending = (...names) =>
        names.some((name) => this.pixelLane.isPending(name) || this.cubeLane.isPending(name));
    const isUntried = this.recipes.tried !== this.recipes.good;
    const isImagePending = isUntried || isPending('image', 'pinnedImage');
    const areSpectraPending = isPending('pixels', 'pinnedPixels', 'region', 'pinnedRegion');
    byId('spectra').ariaBusy = areSpectraPending;
    byId('picture').ariaBusy = isImagePending;
    byId('findings').ariaBusy = byId('warnings').inert = isUntried || isPending('checks');
    document.body.ariaBusy = Boolean(this.pixelLane.next() || this.cubeLane.next());
    if (!this.cubeLane.running && !this.pixelLane.running) byId('progress').hidden = true;
    // A step of `update` may be still to come.
    queueMicrotask(() => {
      if (['spectra', 'picture'].some((id) => byId(id).ariaBusy === 'true')) return;
      for (const resolve of this.waiting.splice(0)) resolve();
    });
  }

  /** What is saved must belong to the present settings. */
  settled() {
    return new Promise((resolve) => {
      this.waiting.push(resolve);
      this.showActivity();
    });
  }

  tryRecipe(isDragging) {
    const recipe = this.form.recipe();
    const {good, tried} = this.recipes;
    // Recipes are told apart by identity from here on.
    this.recipes.tried = [good, tried].find((own) => isSameJson(own, recipe)) ?? recipe;
    if (this.recipes.tried === good) {
      this.form.accept();
      this.form.follow(this.facts.stages);
    }
    this.isRecipeDragged = isDragging;
    this.update(isDragging);
  }

  pin(recipe) {
    this.recipes.pinned = recipe;
    this.pinnedStages = this.facts?.stages;
    this.picture.setPinned(recipe !== null);
    if (this.form) {
      byId('pin').textContent = recipe ? 'Unpin' : 'Pin';
      byId('pin').ariaPressed = recipe !== null;
      byId('revert').hidden = !recipe;
    }
    this.update();
  }

  /** The pick that is shown there, if any. */
  pickAt(position, among) {
    if (String(among) !== String(this.axes.lengths)) return undefined;
    return this.rows().find((own) => String(own.position) === String(position))?.pick;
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
    const known = this.pickAt(first, this.axes.lengths);
    if (known) return this.selection.trace(known);
    this.selection.toggle(first, this.axes.lengths);
  }

  update(isDragging = false) {
    this.pixelLane.want(this.pixelJobs(), isDragging);
    // A drag may never leave the time to try the latest recipe first.
    if (this.facts && (this.recipes.tried === this.recipes.good || this.isRecipeDragged)) {
      this.cubeLane.want(this.cubeJobs(), isDragging);
    } else {
      this.cubeLane.pause();
    }
    if (this.facts) this.draw();
  }

  pixelJobs() {
    const {tried, pinned} = this.recipes;
    const {picks, traced} = this.selection;
    const places = this.selection.places();
    const read = (message) => {
      const withCurve = (pick) => ({...pick, curve: message.curve(pick.spectrum)});
      const answered = picks.map(({key}, i) => [key, withCurve(message.contents.picks[i])]);
      return {facts: message.contents.facts, picks: new Map(answered)};
    };
    const trace = traced && {pick: picks.indexOf(traced), sweep: this.trace.sweep};
    const jobs = [{
      name: 'pixels',
      question: 'pixels',
      request: {recipe: tried, picks: places, trace},
      onMessage: followProgress(this.pixelLane),
      onResult: (message) => this.takePixels(tried, read(message), readTrace(message), traced),
      onRefusal: (refusal) => this.takeRefusal(tried, refusal),
    }];
    if (pinned)
      jobs.push(this.plainJob('pinnedPixels', 'pixels', {recipe: pinned, picks: places}, read));
    return jobs;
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
      onMessage: followProgress(question === 'pixels' ? this.pixelLane : this.cubeLane),
      onResult: (message) => keep(read(message)),
      onRefusal: ({message}) => {
        showTrouble(message, name);
        keep(null);
      },
    };
  }

  cubeJobs() {
    const readMean = (message) =>
        ({...message.contents, curve: message.curve(message.contents.spectrum)});
    const means = Object.entries(this.regionRequests())
                      .map(([name, request]) => this.plainJob(name, 'region', request, readMean));
    return [...this.axes.isOnePixel ? [] : this.imageJobs(), ...means, this.checksJob()];
  }

  /** By the names of their jobs. */
  regionRequests() {
    if (!this.selection.region) return {};
    const requestOf = (recipe, facts) => ({recipe, region: this.selection.boxIn(facts)});
    const pinned = this.pinnedPixels()?.facts;
    const region = requestOf(this.recipes.good, this.facts);
    return pinned ? {region, pinnedRegion: requestOf(this.recipes.pinned, pinned)} : {region};
  }

  imageJobs() {
    const {picture} = this;
    const image = picture.request();
    const jobOf = (name, role, recipe) => {
      const take = picture.taker(role, image);
      return {
        name,
        question: 'image',
        // The program ignores the last key. It makes a new image element ask again.
        request: {recipe, image, element: picture.imageCount},
        onMessage: followProgress(this.cubeLane, take),
        onResult: take,
        onRefusal: ({message}) => {
          showTrouble(message, name);
          picture.blank(role);
        },
      };
    };
    const jobs = [jobOf('image', 'present', this.recipes.good)];
    const pinned = this.pinnedPixels()?.facts;
    const obstacle = pinned ? whyImagesDiffer(pinned, this.facts, this.measure) : null;
    picture.setRemarks(obstacle, this.measure.isOutside());
    if (!pinned || obstacle || picture.comparison === 'present') return jobs;
    return [...jobs, jobOf('pinnedImage', 'pinned', this.recipes.pinned)];
  }

  checksJob() {
    return {
      name: 'checks',
      question: 'checks',
      request: {recipe: this.recipes.good},
      delayMs: Viewer.checksDelayMs,
      onMessage: followProgress(this.cubeLane),
      onResult: ({contents}) => {
        const {records, resolution} = contents;
        const findings = records ? findingsOfRecords(records, this.subject.flag_names) : contents;
        showFindings(findings, (warning) => this.lead(warning));
        showFacts(this.subject, this.facts, resolution);
      },
      onRefusal: ({message, isValidation}) =>
          showFailure(isValidation ? 'validation failed' : 'not run', message),
    };
  }

  /** Null until the pinned recipe has answered. */
  pinnedPixels() {
    const answer = this.answers.pinnedPixels;
    const {pinned} = this.recipes;
    return pinned && isSameJson(answer?.request.recipe, pinned) ? answer : null;
  }

  takePixels(recipe, answer, trace, traced) {
    const {facts} = answer;
    const isLatest = isSameJson(recipe, this.recipes.tried);
    if (!this.facts || !isSameJson(recipe, this.recipes.good)) {
      this.suspects = this.picture.focus = null;
      showFacts(this.subject, facts);
      this.cubeLane.forget('checks');
      if (isLatest) this.form?.accept();
    }
    this.recipes.good = isLatest ? this.recipes.tried : recipe;
    Object.assign(this, {facts, axes: new PixelAxes(facts.axes)});
    this.answers.pixels = answer;
    const [first] = answer.picks.values();
    this.measure.fit(facts, () => strongestBand(first?.curve, trace, facts));
    this.picture.fit(facts, this.axes);
    if (this.form && isLatest && !this.form.message) {
      this.form.follow(facts.stages);
      this.form.setSamples(facts.samples);
    }
    this.trace.fit(facts);
    // First, so that the program is at work while the page draws.
    this.update(true);
    if (this.form) this.trace.show(trace, this.rows().find(({pick}) => pick?.key === traced?.key));
  }

  takeRefusal(recipe, {message, isLost}) {
    if (recipe !== this.recipes.tried) return;
    if (isLost || recipe === this.recipes.good || !this.recipes.good)
      return showTrouble(message, 'pixels');
    this.form.refuse(message);
    this.recipes.tried = this.recipes.good;
    this.update();
  }

  /** For the table and the chart of spectra. */
  rows() {
    const pinned = this.pinnedPixels();
    const isComparable = pinned && !whySpectraDiffer(pinned.facts, this.facts);
    const rows = this.selection.picks.flatMap((pick) => {
      const own = this.answers.pixels.picks.get(pick.key);
      if (!own) return [];
      const indices = this.axes.isOnePixel ? '' : this.axes.describeIndices(own.position);
      return {
        ...own,
        pick,
        indices,
        name: this.axes.describePixel(own.position),
        column: `pixel ${indices}`.trim(),
        colour: pick.colour,
        pinned: isComparable ? pinned.picks.get(pick.key)?.curve : null,
        isTraced: pick === this.selection.traced,
        isFixed: this.axes.isOnePixel,
      };
    });
    if (!this.selection.region) return rows;
    const wanted = this.regionRequests();
    const meanOf = (name) =>
        isSameJson(this.answers[name]?.request, wanted[name]) ? this.answers[name] : null;
    const mean = meanOf('region');
    const name = mean ? `mean of ${counted(mean.pixels, 'pixel')}` : 'mean of the region';
    const twin = isComparable ? meanOf('pinnedRegion')?.curve : null;
    return [
      ...rows,
      {name, column: name, colour: regionColour, curve: mean?.curve, pinned: twin, isMean: true}
    ];
  }

  draw() {
    const rows = this.rows();
    const {good, pinned} = this.recipes;
    const pinnedFacts = this.pinnedPixels()?.facts;
    this.spectra.show(
        rows, this.facts, pinned !== null,
        pinnedFacts && whySpectraDiffer(pinnedFacts, this.facts));
    const rings = (this.suspects ?? []).map((position) => ({position}));
    this.picture.mark(
        [...rings, ...rows.filter(({pick}) => pick)],
        this.selection.region && this.selection.boxIn(this.facts));
    byId('save-picture').disabled = this.axes.isOnePixel;
    byId('save-spectra').disabled = rows.length === 0;
    byId('changes').hidden = !pinned;
    if (!pinned) return;
    const changes = describeChanges(pinned, good, this.subject.form);
    byId('changes').replaceChildren(...changes.map((line) => html('li', {}, line)));
  }
}

ask('subject').then(({contents}) => new Viewer(contents));
