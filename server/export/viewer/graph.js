// Walks a run's origin graph. The answers must be those of core/trace/origin_graph.cc and core/query/descendants.cc.

// A walk ends after this many nodes, so that one click cannot load all of a large run.
const MAX_WALK = 100000;

/** @param {number} ref */
const isNode = (ref) => ref % 2 === 1;

/**
 * Whether an edge leads to another op, and not to the op's own past.
 * @param {string} reason
 */
const joins = (reason) => !['kept', 'hoisted', 'modified'].includes(reason);

/**
 * A path is described by its weightiest edge, and among equals by the earliest.
 * @param {string} reason
 */
function weightOf(reason) {
  if (reason === 'not-followed') return 3;
  return joins(reason) ? 2 : Number(reason !== 'kept');
}

/** @param {Iterable<number>} steps */
const sortedSteps = (steps) => [...new Set(steps)].filter(Boolean).sort((a, b) => a - b);

/** @param {Run} run @param {number} ref @returns {Promise<Origin>} */
async function firstOrigin(run, ref) {
  return isNode(ref) ? (await run.node(ref >> 1)).first : {op: ref >> 1, step: 0, reason: 'kept', inferred: false};
}

/**
 * Finds the input ops that some refs stand for, the nearest first.
 * @param {Run} run
 * @param {number[]} refs
 * @param {AbortSignal} signal
 * @param {number} [lastStep] What later steps added is left out.
 */
async function walkToOrigins(run, refs, signal, lastStep = Infinity) {
  /** @type {Origin[]} */
  const origins = [];
  const steps = [];
  const paths = new Map(refs.map((ref) => [ref, {step: 0, reason: 'kept', inferred: false}]));
  for (const [ref, path] of paths) {
    if (!isNode(ref)) origins.push({...path, op: ref >> 1});
    if (!isNode(ref) || steps.length === MAX_WALK) continue;
    const node = await run.node(ref >> 1);
    signal.throwIfAborted();
    steps.push(node.step);
    node.parents.forEach((parent, index) => {
      const reason = node.reasons[index];
      if (paths.has(parent) || (node.step > lastStep && joins(reason))) return;
      const weightiest = weightOf(reason) >= weightOf(path.reason) ? {step: node.step, reason} : path;
      paths.set(parent, {...weightiest, inferred: path.inferred || node.inferred[index]});
    });
  }
  return {origins, steps: sortedSteps(steps), isPartial: steps.length === MAX_WALK};
}

/**
 * The answer of `canon trace why`.
 * @param {Run} run
 * @param {Op} op
 * @param {AbortSignal} signal
 */
async function originsOf(run, op, signal) {
  const first = await firstOrigin(run, op.head);
  const found = await walkToOrigins(run, [op.head], signal);
  const others = found.origins.filter((origin) => origin.op !== first.op).sort((a, b) => a.op - b.op);
  return {...found, origins: [first, ...others]};
}

/** @typedef {{id: number, op: Op, inferred: boolean}} Descendant */

/**
 * Finds the surviving ops that stand for some refs, in the order of the output.
 * @param {Run} run
 * @param {number[]} refs
 * @param {AbortSignal} signal
 */
async function walkToDescendants(run, refs, signal) {
  const reached = new Set(refs);
  /** @type {Map<number, GraphNode>} */
  const nodes = new Map();
  /** @type {{id: number, op: Op}[]} */
  const ops = [];
  for (const ref of reached) {
    if (nodes.size === MAX_WALK) break;
    const entry = await (isNode(ref) ? run.node(ref >> 1) : run.op(ref >> 1));
    signal.throwIfAborted();
    if ('parents' in entry) nodes.set(ref, entry);
    for (const child of entry.children) reached.add(2 * child + 1);
    for (const id of entry.heads) ops.push({id, op: await run.op(id)});
  }

  // Children come after their parents, so one pass in order finds the refs that a recorded path leads to.
  const certain = new Set(refs);
  let inferred = false;
  for (const [ref, node] of [...nodes].sort((a, b) => a[0] - b[0])) {
    node.parents.forEach((parent, index) => {
      if (!reached.has(parent) || node.reasons[index] === 'not-followed') return;
      if (node.inferred[index]) inferred = true;
      else if (certain.has(parent)) certain.add(ref);
    });
  }

  /** @param {Op} a @param {Op} b @param {keyof Position} key */
  const compare = (a, b, key) => Number(a.output?.[key] ?? 0) - Number(b.output?.[key] ?? 0);
  /** @type {Descendant[]} */
  const descendants = ops.filter(({op}) => op.survives).map(({id, op}) => ({id, op, inferred: !certain.has(op.head)}));
  descendants.sort((a, b) =>
    compare(a.op, b.op, 'line') || compare(a.op, b.op, 'column') || compare(a.op, b.op, 'implicit') || a.id - b.id);
  const steps = [...nodes.values()].map((node) => node.step);
  const erasures = ops.map(({op}) => op.erasedBy);
  return {descendants, steps, erasures, inferred, isPartial: nodes.size === MAX_WALK};
}

/**
 * The answer of `canon trace fate`.
 * @param {Run} run
 * @param {number} id
 * @param {AbortSignal} signal
 */
async function descendantsOf(run, id, signal) {
  const found = await walkToDescendants(run, [2 * id], signal);
  const isGone = found.descendants.length === 0 && !found.isPartial;
  // If no op is left, the last step is the one that erased the last replacement.
  const steps = sortedSteps([(await run.op(id)).erasedBy, ...found.steps, ...(isGone ? found.erasures : [])]);
  for (const step of isGone ? steps : []) found.inferred ||= (await run.classOf(step)).kind === 'pass';
  for (const failure of await run.stepsOf((sort) => sort.mark === 'failed')) {
    const {root} = await run.step(failure);
    if (found.descendants.some((each) => each.id === root)) steps.push(failure);
  }
  return {...found, steps: sortedSteps(steps)};
}
