// The page of one run. It shows whatever the link says, and its panels change only the link.
class RunPage {
  showing = new Latest();
  /** The op or pass whose steps are listed. */
  scopeKey = '';

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.panes = {input: this.makePane('input'), output: this.makePane('output')};
    this.highlights = new Highlights(run, this.panes);
    this.snapshots = new Snapshots(run);
    this.steps = new StepList(run);
    this.passes = new PassList(run);
    this.details = el('section', {class: 'prose', tabindex: 0});
    const {diagnostics, recoveries, run: info} = run.about;
    this.layout = new Layout({
      input: ['Input', this.panes.input.element],
      output: ['Output', this.panes.output.element],
      diff: ['Pass diff', this.snapshots.diff.element],
      ir: ['IR after', this.snapshots.ir.element],
      passes: ['Passes', this.passes.element],
      patterns: ['Patterns', patternChart(run, (name) => this.listSteps(() => this.steps.showPattern(name)))],
      steps: ['Steps', this.steps.element],
      details: ['Details', this.details],
      diagnostics: ['Diagnostics', diagnosticsPanel(run, (word) => this.listSteps(() => this.steps.search(word)))],
    });
    if (diagnostics.length) this.layout.tabs.diagnostics.append(badge(digits(diagnostics.length)));
    const deservesLook = recoveries.length > 0 || info.outcome !== 'OUTCOME_OK' ||
      limitOf(info) || diagnostics.some(({severity}) => severity === 'SEVERITY_WARNING');
    this.layout.show(deservesLook ? 'diagnostics' : 'steps', run.facts.passes.length > 1 ? 'passes' : 'patterns');
    this.layout.onTab = (name) => {
      if (!['input', 'output', 'diff', 'ir'].includes(name) || (name === 'input' && !this.layout.isNarrow)) return;
      router.amend({...router.place, view: name === 'diff' || name === 'ir' ? name : undefined});
    };
    this.layout.onChange = () => this.snapshots.update();
    this.heading = runHeading(run, () => this.layout.show('diagnostics'));
    run.onArrival = () => [this.panes.input, this.panes.output, this.steps].forEach(({list}) => list.refresh());
  }

  /** @param {Side} side */
  makePane(side) {
    const pane = new TextPane(side, side, 'highlight');
    const lines = new RunLines(this.run, side);
    const isAbsent = side === 'output' && lines.length <= 1 && this.run.about.run.outcome !== 'OUTCOME_OK';
    if (isAbsent) pane.show('This run failed, and has no output.');
    else pane.show('', lines);
    pane.onPick = (op) => router.go(inRun({op: `${op}`, side}));
    return pane;
  }

  /**
   * Filters the steps of the whole run.
   * @param {() => void} filter
   */
  listSteps(filter) {
    if (this.scopeKey) router.go(inRun({}));
    filter();
    this.layout.show('steps');
  }

  /**
   * Reads a number of the link; -1 if it is absent or wrong.
   * @param {keyof Place} name
   * @param {number} least
   * @param {number} most
   */
  read(name, least, most) {
    const text = router.place[name];
    if (!text) return -1;
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    announce(`This run has no ${name} ${text}.`);
    return -1;
  }

  /** @param {Place} place @param {boolean} isPassing */
  show(place, isPassing) {
    const {facts, about} = this.run;
    const side = place.side === 'output' ? 'output' : 'input';
    const op = this.read('op', 0, facts.ops - 1);
    const step = Math.max(0, this.read('step', 1, facts.steps));
    const pass = Math.max(0, this.read('pass', 1, facts.passes.length)) - 1;
    const line = this.read('line', 1, this.panes[side].lines.length);
    const recovery = Math.max(0, this.read('recovery', 1, about.recoveries.length));

    this.steps.pick(step || -recovery);
    if (!step) this.pickPass(pass, pass, 0);
    // In a narrow window the details would cover the list that the user is going through.
    const isListing = this.layout.isNarrow && (isPassing || (pass >= 0 && !step));
    const hasDetails = (op >= 0 || step > 0 || pass >= 0 || recovery > 0) && !isListing;
    const texts = place.view === 'diff' || place.view === 'ir' ? [place.view] : [step ? 'input' : side, 'output'];
    this.layout.show(...texts, ...(hasDetails ? ['details'] : []), ...(pass >= 0 && !isPassing ? ['passes'] : []));

    this.highlights.clear();
    if (line > 0) this.panes[side].goTo(line - 1);
    this.showing.run(async (signal) => {
      this.details.setAttribute('aria-busy', 'true');
      try {
        if (op < 0) await this.listStepsOfPass(pass, signal);
        if (step) await this.showStep(step, pass, signal);
        else if (recovery) await this.showRecovery(about.recoveries[recovery - 1], signal);
        else if (op < 0) this.setDetails(pass < 0 ? describeRun(this.run) : describePass(this.run, pass), signal);
        if (op >= 0) await this.showOp(op, side, step > 0, signal);
      } catch (error) {
        this.setDetails([note(messageOf(error))], signal);
      }
    });
  }

  /** @param {Child[]} children @param {AbortSignal} signal */
  setDetails(children, signal) {
    signal.throwIfAborted();
    const focused = this.details.contains(document.activeElement) ? document.activeElement : null;
    fill(this.details, ...children);
    this.details.scrollTop = 0;
    this.details.removeAttribute('aria-busy');
    // The focus would be lost with its element, so it goes to the button that takes its place.
    const label = focused?.getAttribute('aria-label');
    const heir = [...this.details.querySelectorAll('button')].find((each) => each.title === label);
    if (focused) (heir ?? this.details).focus();
  }

  /** @param {string} key @param {Scope | undefined} scope */
  setScope(key, scope) {
    if (key !== this.scopeKey) this.steps.setScope(scope);
    this.scopeKey = key;
  }

  /** @param {number} picked @param {number} current The picked step's pass. @param {number} step */
  pickPass(picked, current, step) {
    this.passes.pick(picked, current);
    this.snapshots.pick(current, step);
  }

  /** @param {number} index -1 for all steps. @param {AbortSignal} signal */
  async listStepsOfPass(index, signal) {
    const pass = this.run.facts.passes[index];
    const key = pass ? `pass ${index}` : '';
    if (key === this.scopeKey) return;
    const steps = await this.run.stepsOf((sort) => sort.passIndex === index);
    signal.throwIfAborted();
    this.setScope(key, pass && {label: `Steps of pass ${index + 1}, ${formatPass(pass)}`, steps});
  }

  /** @param {number} step @param {number} pickedPass @param {AbortSignal} signal */
  async showStep(step, pickedPass, signal) {
    const pass = await this.run.passOf(step);
    signal.throwIfAborted();
    this.pickPass(pickedPass, pass, step);
    this.snapshots.update();
    this.setDetails(await describeStep(this.run, step, (direction) => this.steps.move(direction)), signal);
    await this.highlights.showStep(step, signal);
  }

  /** @param {Recovery} recovery @param {AbortSignal} signal */
  async showRecovery(recovery, signal) {
    const line = recovery.location ? await this.run.inputLineOf(recovery.location) : 0;
    this.setDetails([describeRecovery(this.run, recovery)], signal);
    if (line) this.panes.input.goTo(line - 1);
  }

  /**
   * @param {number} id
   * @param {Side} side
   * @param {boolean} isOnlyScope True if one of its steps is picked, and so has the panes and the details.
   * @param {AbortSignal} signal
   */
  async showOp(id, side, isOnlyScope, signal) {
    const {run, highlights} = this;
    const op = await run.op(id);
    const own = op.input && side === 'input' ? 'input' : 'output';
    const key = `${own} op ${id}`;
    if (isOnlyScope && key === this.scopeKey) return;
    if (!isOnlyScope) await highlights.show(own, [[id, 'picked']], signal);
    const found = await (own === 'input' ? descendantsOf(run, id, signal) : originsOf(run, op, signal));
    signal.throwIfAborted();
    this.setScope(key, {label: `Steps of ${op.name}, ${formatPosition(op, own)}`, steps: found.steps});
    if (isOnlyScope) return;
    if ('origins' in found) {
      this.setDetails(await describeOrigins(run, op, found), signal);
      await highlights.show('input', Highlights.ofOrigins(found.origins), signal);
    } else {
      this.setDetails(await describeFate(run, id, op, found), signal);
      await highlights.show('output', Highlights.ofDescendants(found.descendants), signal);
    }
  }
}
