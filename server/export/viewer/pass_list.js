// The timeline: a run's passes in order, each with a bar for its share of the steps.
class PassList {
  picked = -1;
  /** The pass of the step that is picked. */
  current = -1;

  /** @param {Run} run */
  constructor(run) {
    const {passes, classes} = run.facts;
    this.run = run;
    this.steps = passes.map(() => 0);
    for (const {passIndex, steps} of classes) this.steps[passIndex] += steps;
    this.mostSteps = Math.max(1, ...this.steps);
    this.failed = new Set(classes.filter(({mark}) => mark === 'failed').map(({passIndex}) => passIndex));
    this.list = new List('passes', 'Passes', (index) => this.render(index));
    this.list.onPick = (index) => this.go(index, false);
    this.list.onMove = (index) => this.go(index, true);
    this.list.element.style.setProperty('--digits', `${Math.max(2, `${passes.length}`.length)}`);
    this.list.reset(passes.length);
    this.element = el('section', '', !passes.length && el('p', 'caption', 'No pass took a step.'), this.list.element);
  }

  /** @param {number} index @param {boolean} isPassing */
  go(index, isPassing) {
    router.go(inRun({pass: `${index + 1}`, view: router.place.view ?? 'diff'}), isPassing);
  }

  /** @param {number} direction */
  move(direction) {
    const index = Math.max(0, this.list.cursor + direction);
    if (index < this.list.length) this.go(index, true);
  }

  /** @param {number} picked @param {number} current */
  pick(picked, current) {
    this.picked = picked;
    this.current = current;
    this.list.moveTo(current);
  }

  /** @param {number} index */
  render(index) {
    const pass = this.run.facts.passes[index];
    const steps = this.steps[index];
    const state = index === this.picked ? 'picked' : index === this.current ? 'current' : '';
    return el('div', {class: `entry ${state}`, title: `${formatPass(pass)}: ${count(steps, 'step')}`},
      el('span', {class: 'number', 'data-number': index + 1}), el('span', 'name', pass.name),
      isNested(pass) && el('span', 'root', pass.anchor),
      this.failed.has(index) && badge('failed', 'bad'), shareBar(steps, this.mostSteps));
  }
}
