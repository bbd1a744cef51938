// Keeps some answers up to date, one request at a time.

class Lane {
  /** While a control is dragged, a request of up to this age may finish, or none ever would. */
  static patienceMs = 150;

  /** `onChange` hears when a job begins or ends. */
  constructor(onChange) {
    Object.assign(this, {onChange, jobs: [], running: null});
    /** The request that was last answered, by the job's name. */
    this.answered = new Map();
  }

  /**
   * A job is {name, question, request, onResult, onRefusal}, and may have `onMessage` and
   * `delayMs`. They are done in this order. A running one that is not the next is cancelled.
   */
  want(jobs, isDragging = false) {
    this.jobs = jobs.map((job) => ({...job, key: JSON.stringify(job.request)}));
    for (const name of this.answered.keys()) {
      // What it gave may be gone by the time that it is wanted again.
      if (jobs.some((job) => job.name === name)) continue;
      this.forget(name);
      clearTrouble(name);
    }
    this.advance(isDragging);
  }

  /** Wants nothing for now, and keeps its answers. */
  pause() {
    this.jobs = [];
    this.advance();
  }

  forget(name) { this.answered.delete(name); }

  next() { return this.jobs.find(({name, key}) => this.answered.get(name) !== key); }

  isPending(name) {
    return this.jobs.some((job) => job.name === name && this.answered.get(name) !== job.key);
  }

  advance(isPatient = false) {
    clearTimeout(this.timer);
    const next = this.next();
    if (this.running) {
      const {job, began, controller} = this.running;
      if (next?.name === job.name && next.key === job.key) return;
      const left = began + Lane.patienceMs - performance.now();
      if (isPatient && left > 0 && !job.delayMs) {
        this.timer = setTimeout(() => this.advance(), left);
        return this.onChange();
      }
      controller.abort();
      this.running = null;
      // It may have shown a draft in place of the last answer.
      this.answered.delete(job.name);
    }
    const job = this.next();
    if (job?.delayMs) {
      this.timer = setTimeout(() => this.run(job), job.delayMs);
    } else if (job) {
      this.run(job);
    }
    this.onChange();
  }

  async run(job) {
    const controller = new AbortController();
    const {signal} = controller;
    this.running = {job, controller, began: performance.now()};
    let finish;
    try {
      const result = await ask(job.question, job.request, {signal, onMessage: job.onMessage});
      finish = () => {
        for (const cause of [job.name, 'saving']) clearTrouble(cause);
        job.onResult(result);
      };
    } catch (error) {
      const lost =
          'The viewer does not answer. Start restore view again, and open its new address.';
      finish = () => job.onRefusal(
          error instanceof Refusal ? error : new Refusal({message: lost, is_lost: true}));
    }
    if (signal.aborted) return;
    this.running = null;
    this.answered.set(job.name, job.key);
    finish();
    this.advance(true);
  }
}
