/** @typedef {{label: string, steps: number[]}} Scope The steps of the op or pass that is picked. */

/**
 * "model.py:12" is not found in "model.py:120:4".
 * @param {string} locations
 * @param {string} word
 */
function namesPlace(locations, word) {
  return locations.split(word).slice(1).some((rest) => !/:\d+$/.test(word) || !/^\d/.test(rest));
}

// Lists a run's steps, and in their places the rewrites that were left out.
class StepList {
  /** @type {number[]} A step's number, or -N for recovery N. */
  entries = [];
  /** @type {Scope | undefined} */
  scope = undefined;
  /** The one pattern or fold to list, if any. */
  pattern = '';
  picked = 0;
  filtering = new Latest();

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.list = new List('steps', 'Steps', (index) => this.render(this.entries[index]));
    this.list.onPick = (index) => this.go(index, false);
    this.list.onMove = (index) => this.go(index, true);
    this.list.element.style.setProperty('--digits', `${Math.max(2, `${run.facts.steps}`.length)}`);
    this.box = el('input', {
      id: 'filter', type: 'search', placeholder: 'Pattern, kind, op, verdict or location', spellcheck: 'false',
      autocapitalize: 'off', 'aria-label': 'Filter the steps',
    });
    this.box.addEventListener('input', () => this.update());
    this.count = el('span', {id: 'step-count', class: 'count', role: 'status'});
    this.caption = el('p', {id: 'step-scope', class: 'caption'});
    this.element = el('section', '', el('div', 'tools', this.box, this.count), this.caption, this.list.element);
    this.update();
  }

  /** @param {number} index @param {boolean} isPassing */
  go(index, isPassing) {
    const entry = this.entries[index];
    const {op, side, pass, view} = router.place;
    const picked = entry > 0 ? {op, side: op && side, pass, step: `${entry}`, view} : {recovery: `${-entry}`};
    router.go(inRun(picked), isPassing);
  }

  /** @param {number} direction */
  move(direction) {
    const index = Math.max(0, this.list.cursor + direction);
    if (index < this.entries.length) this.go(index, true);
  }

  /** @param {number} entry 0 for none. */
  pick(entry) {
    this.picked = entry;
    this.list.moveTo(this.entries.indexOf(entry));
  }

  /** @param {Scope | undefined} scope */
  setScope(scope) {
    this.scope = scope;
    this.search('');
  }

  /** @param {string} pattern */
  showPattern(pattern) {
    this.search('', pattern);
  }

  /** @param {string} words @param {string} [pattern] */
  search(words, pattern = '') {
    this.box.value = words;
    this.pattern = pattern;
    this.update();
  }

  showAll() {
    const {step, view} = router.place;
    if (this.scope) router.go(inRun({step, view}), true);
    else this.search('');
    this.list.element.focus();
  }

  update() {
    const label = this.scope?.label ?? (this.pattern && `Steps of ${this.pattern}`);
    fill(this.caption, label && el('span', '', label), label && button('Show all', () => this.showAll()));
    this.filtering.run(async (signal) => {
      this.count.textContent = '…';
      const words = this.box.value.toLowerCase().split(/\s+/).filter(Boolean);
      const steps = await this.findSteps(words, signal);
      signal.throwIfAborted();
      this.count.textContent = `${digits(steps.length)} of ${digits(this.run.facts.steps)}`;
      this.entries = label || words.length ? steps : this.withRecoveries(steps);
      this.list.reset(this.entries.length);
      this.pick(this.picked);
    });
  }

  /** @param {string[]} words @param {AbortSignal} signal */
  async findSteps(words, signal) {
    const {run, scope, pattern} = this;
    if (!words.length && !pattern) return scope?.steps ?? Array.from({length: run.facts.steps}, (_, at) => at + 1);
    /** @param {StepClass} sort @param {string} word */
    const has = ({kind, name, op, pass, mark, verdict}, word) =>
      [kind, name, op, pass, mark, verdict].some((text) => text.toLowerCase().includes(word));
    // Locations take the steps themselves to be loaded, so only a word that no class has is looked for there.
    const ofClass = words.filter((word) => run.facts.classes.some((sort) => has(sort, word)));
    const ofLocation = words.filter((word) => !ofClass.includes(word));
    const inScope = scope && new Set(scope.steps);
    const steps = (await run.stepsOf((sort) => (!pattern || sort.name === pattern) &&
      ofClass.every((word) => has(sort, word)))).filter((step) => !inScope || inScope.has(step));
    if (!ofLocation.length) return steps;
    const located = [];
    for (const step of steps) {
      const at = (await run.op((await run.step(step)).root)).at.toLowerCase();
      signal.throwIfAborted();
      if (ofLocation.every((word) => namesPlace(at, word))) located.push(step);
    }
    return located;
  }

  /** @param {number[]} steps All of the run's. */
  withRecoveries(steps) {
    const places = this.run.about.recoveries.map((each, index) => [Number(each.afterStep), -1 - index]);
    for (const [after, entry] of places.sort((a, b) => a[0] - b[0]).reverse()) steps.splice(after, 0, entry);
    return steps;
  }

  /** @param {number} entry */
  render(entry) {
    const classes = `entry ${entry === this.picked ? 'picked' : ''}`;
    const number = el('span', {class: 'number', 'data-number': entry > 0 ? entry : undefined});
    if (entry < 0) {
      const {pattern, kind, cause, location} = this.run.about.recoveries[-1 - entry];
      return el('div', `${classes} left-out`, number, el('span', 'name', pattern || toWord(kind)),
        badge(`left out: ${toWord(cause)}`, 'warn'), location && locationText(formatLocation(location)));
    }
    /** @type {Step | undefined} */
    const step = this.run.peekEntry('steps', entry - 1);
    if (!step) return el('div', classes, number);
    const sort = this.run.facts.classes[step.class];
    /** @type {Op | undefined} */
    const root = this.run.peekEntry('ops', step.root);
    const row = el('div', `${classes} ${sort.mark}`, number,
      el('span', 'name', sort.kind === 'pass' ? `pass ${sort.name}` : sort.name), ...stepBadges(sort),
      !sort.name.endsWith(sort.op) && el('span', 'root', sort.op),
      root && root.input?.line !== 0 && locationText(root.at));
    row.title = `${formatAction(sort)} on ${sort.op}`;
    return row;
  }
}
