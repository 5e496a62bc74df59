// The panes with a pass's diff and with the IR after it. Live, each costs a replay, so a hidden one loads nothing.
class Snapshots {
  diff = new TextPane('diff', 'diff', 'change');
  ir = new TextPane('ir', 'IR');
  pass = -1;
  step = 0;
  /** What each pane shows or is loading, so that it keeps its place while that stays the same. */
  loaded = {diff: '', ir: ''};
  loading = {diff: new Latest(), ir: new Latest()};

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
  }

  /**
   * @param {number} pass An index, or -1.
   * @param {number} step A number, or 0.
   */
  pick(pass, step) {
    this.pass = pass < 0 && this.run.facts.passes.length === 1 ? 0 : pass;
    // A file has the IR only where a pass ends.
    this.step = isLive() ? step : 0;
  }

  update() {
    const {pass, step} = this;
    this.load('diff', `${pass}`, (signal) => this.showDiff(pass, signal));
    this.load('ir', `${pass} ${step}`,
      (signal) => (step ? this.showStep(step, pass, signal) : this.showIr(pass, signal)));
  }

  /** @param {'diff' | 'ir'} name @param {string} subject @param {(signal: AbortSignal) => Promise<void>} show */
  load(name, subject, show) {
    if (this[name].element.hidden || this.loaded[name] === subject) return;
    this.loaded[name] = subject;
    this[name].show(this.run.facts.steps ? 'Loading the IR…' : 'This run took no step.');
    if (!this.run.facts.steps) return;
    this.loading[name].run(async (signal) => {
      // A held key must not start a replay for each step that it passes.
      if (isLive()) await pause();
      signal.throwIfAborted();
      await show(signal).catch((error) => {
        signal.throwIfAborted();
        this.loaded[name] = '';
        this[name].show(messageOf(error));
      });
    });
  }

  /** @param {number} index @param {AbortSignal} signal */
  async showDiff(index, signal) {
    if (index < 0) {
      this.diff.show('Pick a pass to see what it changed.');
      return;
    }
    const {runs, cut} = await this.run.passIr(index);
    signal.throwIfAborted();
    const {lines, summary} = diffModules(runs.map(({before, after}) => [splitLines(before), splitLines(after)]));
    const rest = cut ? '. The IR is too long, so only its start is compared' : '';
    this.diff.showDiff(`Pass ${this.name(index)}: ${summary}${rest}`, lines);
  }

  /** @param {number} index @param {AbortSignal} signal */
  async showIr(index, signal) {
    if (index < 0) {
      this.ir.show('Pick a pass or a step to see the IR after it.');
      return;
    }
    const {runs, cut} = await this.run.passIr(index);
    signal.throwIfAborted();
    const isWhole = runs.length === 1 && !isNested(this.run.facts.passes[index]);
    const which = isWhole ? '' : `: ${count(runs.length, 'op')} on which it took a step`;
    this.showText(`After pass ${this.name(index)}${which}`, runs.flatMap(({after}) => splitLines(after)), cut);
  }

  /** @param {number} step @param {number} pass @param {AbortSignal} signal */
  async showStep(step, pass, signal) {
    const {text, cut} = await this.run.ir(step);
    signal.throwIfAborted();
    this.showText(`After step ${step}, in pass ${this.name(pass)}`, splitLines(text), cut);
  }

  /** @param {string} caption @param {string[]} lines @param {boolean} isCut */
  showText(caption, lines, isCut) {
    this.ir.show(caption + (isCut ? '. Only its start is shown' : ''),
      new PlainLines(lines.map((text, index) => ({text, number: index + 1}))));
  }

  /** @param {number} index */
  name(index) {
    return `${index + 1}, ${formatPass(this.run.facts.passes[index])}`;
  }
}
