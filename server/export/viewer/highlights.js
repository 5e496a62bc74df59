// Highlights ops in the input and the output, and scrolls to the one that matters most.
class Highlights {
  /** @param {Run} run @param {Record<Side, TextPane>} panes */
  constructor(run, panes) {
    this.run = run;
    this.panes = panes;
  }

  clear() {
    for (const pane of Object.values(this.panes)) pane.light(new Map(), []);
  }

  /**
   * @param {Side} side
   * @param {[op: number, light: Light][]} lights The pane scrolls to the first. Of two for one op, the first counts.
   * @param {AbortSignal} signal
   */
  async show(side, lights, signal) {
    const pane = this.panes[side];
    const stops = [];
    for (const [id] of lights) {
      const at = (await this.run.op(id))[side];
      signal.throwIfAborted();
      if (at?.line && !at.implicit) stops.push(at.line - 1);
    }
    signal.throwIfAborted();
    pane.light(new Map([...lights].reverse()), stops);
    if (!lights.length || pane.opsOn(pane.list.cursor).some(({op}) => op === lights[0][0])) {
      // The op may have been picked by a later line of its own, which should stay in view.
      if (lights.length) pane.list.moveTo(pane.list.cursor);
      return;
    }
    // An implicit op has the place of its parent.
    const line = (await this.run.op(lights[0][0]))[side]?.line || stops[0] + 1;
    signal.throwIfAborted();
    if (line) pane.goTo(line - 1);
  }

  /** @param {Origin[]} origins @returns {[number, Light][]} */
  static ofOrigins(origins) {
    return origins.map(({op, reason, inferred}) =>
      [op, reason === 'not-followed' ? 'unknown' : inferred ? 'inferred' : 'lit']);
  }

  /** @param {Descendant[]} descendants @returns {[number, Light][]} */
  static ofDescendants(descendants) {
    return descendants.map(({id, inferred}) => [id, inferred ? 'inferred' : 'lit']);
  }

  /**
   * Shows the input ops that a step worked on, and what has come of them.
   * @param {number} number
   * @param {AbortSignal} signal
   */
  async showStep(number, signal) {
    const {run} = this;
    const step = await run.step(number);
    const {kind, mark} = run.facts.classes[step.class];
    const changed = mark === 'rolled-back' ? step.erased : [...step.erased, ...step.created];
    // The root of such a step is a whole function or module, which says little if the step changed ops in it.
    const isWide = ['region-simplify', 'cse', 'pass', 'commit'].includes(kind) && mark !== 'failed';
    const ids = isWide ? [...changed, ...(changed.length ? [] : step.modified)] : [step.root, ...changed];
    const ops = await Promise.all((ids.length ? ids : [step.root]).map((id) => run.op(id)));
    const refs = ops.map((op, index) => (op.input ? 2 * (ids[index] ?? step.root) : op.head));

    const first = Highlights.ofOrigins([await firstOrigin(run, refs[0])]);
    if (!isWide && first[0][1] === 'lit') first[0][1] = 'picked';
    await this.show('input', first, signal);
    const {origins} = await walkToOrigins(run, refs, signal, number);
    await this.show('input', [...first, ...Highlights.ofOrigins(origins)], signal);

    const ofRoot = await walkToDescendants(run, [ops[0].head], signal);
    const ofAll = await walkToDescendants(run, ops.map((op) => op.head), signal);
    const lights = Highlights.ofDescendants(ofAll.descendants);
    const lead = lights.filter(([id]) => id === (ops[0].survives ? ids[0] : ofRoot.descendants[0]?.id));
    await this.show('output', [...lead, ...lights], signal);
  }
}
