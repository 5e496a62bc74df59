// The panes with a pass's diff and with the IR after a step. Live, each costs a replay, so a hidden one loads nothing.
class Snapshots {
  diff = new TextPane('diff', 'diff', 'change');
  ir = new TextPane('ir', 'IR');
  pass = -1;
  step = 0;
  /** What each pane shows or is loading, so that it keeps its place while that stays the same. */
  loaded = {diff: NaN, ir: NaN};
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
    this.step = step && isLive() ? step : this.run.facts.passes[pass]?.last ?? 0;
  }

  update() {
    this.load('diff', this.pass, (signal) => this.showDiff(this.pass, signal));
    this.load('ir', this.step, (signal) => this.showIr(this.step, signal));
  }

  /** @param {'diff' | 'ir'} name @param {number} subject @param {(signal: AbortSignal) => Promise<void>} show */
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
        this.loaded[name] = NaN;
        this[name].show(messageOf(error));
      });
    });
  }

  /** @param {number} index @param {AbortSignal} signal */
  async showDiff(index, signal) {
    const {passes} = this.run.facts;
    if (index < 0) {
      this.diff.show('Pick a pass to see what it changed.');
      return;
    }
    const sides = await Promise.all([this.run.ir(passes[index - 1]?.last ?? 0), this.run.ir(passes[index].last)]);
    signal.throwIfAborted();
    const {lines, summary} = diffModules(splitLines(sides[0].text), splitLines(sides[1].text));
    const cut = sides.some((side) => side.cut) ? '. The module is too long, so only its start is compared' : '';
    this.diff.showDiff(`Pass ${index + 1}, ${passes[index].name}: ${summary}${cut}`, lines);
  }

  /** @param {number} step @param {AbortSignal} signal */
  async showIr(step, signal) {
    const {text, cut} = await this.run.ir(step);
    signal.throwIfAborted();
    const index = this.run.passOf(step);
    const pass = this.run.facts.passes[index];
    const where = pass ? `, ${pass.last === step ? 'at the end of' : 'within'} pass ${index + 1}, ${pass.name}` : '';
    const caption = (step ? `After step ${step}${where}` : 'Before step 1') + (cut ? '. Only its start is shown' : '');
    this.ir.show(caption, new PlainLines(splitLines(text).map((line, at) => ({text: line, number: at + 1}))));
  }
}
