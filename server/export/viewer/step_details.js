// Explains a step, as `canon trace show --diff` does, or a pass.

/** @type {Record<string, string>} */
const DIFF_KINDS = {'+': 'added', '-': 'removed', '~': 'moved'};

/**
 * Such as "created arith.addi, 2 arith.constant".
 * @param {Run} run
 * @param {string} verb
 * @param {number[]} ids
 */
async function countByName(run, verb, ids) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const id of ids) {
    const {name} = await run.op(id);
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return `${verb} ${[...counts].sort().map(([name, ops]) => (ops > 1 ? `${digits(ops)} ${name}` : name)).join(', ')}`;
}

/** @param {Run} run @param {number} number @returns {Promise<Child[]>} */
async function describeStepDiff(run, number) {
  const diff = await run.diff(number);
  if (diff === null) return [note('There was no room for this diff. `canon trace show --diff` gives it.')];
  if (!diff) return [note('It changed no op.')];
  const holder = el('div', 'step-diff');
  const more = await inBatches(holder, splitLines(diff), (line) => el('div', DIFF_KINDS[line[0]], ...coloured(line)));
  return [holder, more];
}

/** @param {Run} run @param {number} number @param {(direction: number) => void} move @returns {Promise<Child[]>} */
async function describeStep(run, number, move) {
  const step = await run.step(number);
  const sort = run.facts.classes[step.class];
  const root = await run.op(step.root);
  const {created, modified, replaced, erased} = step;
  const effects = await Promise.all(Object.entries({created, modified, replaced, erased})
    .filter(([, ids]) => ids.length).map(([verb, ids]) => countByName(run, verb, ids)));
  const pass = sort.pass ? sort.passIndex + 1 : 0;
  return [
    el('div', 'title',
      el('h2', '', `Step ${number}: ${formatAction(sort)}`), ...stepBadges(sort),
      el('span', 'stepper', button('↑', () => move(-1), 'Previous step'), button('↓', () => move(1), 'Next step'))),
    el('p', 'note', 'on ', link(inRun({op: `${step.root}`, side: root.input ? 'input' : 'output'}), sort.op),
      // The module around an input is often implicit, and then has no place.
      root.input?.line !== 0 && ` at ${root.at}`, step.iteration > 0 && `, iteration ${step.iteration}`,
      pass > 0 && ', in ', pass > 0 && link(inRun({pass: `${pass}`, view: 'diff'}), `pass ${pass}`)),
    effects.length > 0 && note(effects.join('; ')),
    sort.mark === 'rolled-back' && el('p', '', 'It was undone, and gives no op an origin.'),
    ...(sort.mark === 'failed' ? run.about.diagnostics.filter(({severity}) => /ERROR|NOTE/.test(severity))
      .slice(0, 10).map((each) => describeDiagnostic(run, each)) : []),
    step.check && showsVerdict(sort) && el('p', 'verdict', formatCheck(step.check)),
    step.check?.counterexample && counterexampleText(step.check.counterexample),
    awaited('the diff', () => describeStepDiff(run, number)),
  ];
}

/** @param {Run} run @param {number} index @returns {Child[]} */
function describePass({facts: {passes, classes}}, index) {
  const pass = passes[index];
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const sort of classes.filter(({passIndex}) => passIndex === index)) {
    const action = formatAction({...sort, pass: sort.pass === pass.name ? '' : sort.pass});
    const key = (sort.kind === 'fold' ? sort.name : action) + (sort.mark && `, ${sort.mark.replace('-', ' ')}`);
    counts.set(key, (counts.get(key) ?? 0) + sort.steps);
  }
  return [
    el('h2', '', `Pass ${index + 1} of ${digits(passes.length)}: ${formatPass(pass)}`),
    table('figures', ['What it did', 'Steps'],
      [...counts].sort((a, b) => b[1] - a[1]).map(([action, steps]) => tableRow(action, digits(steps)))),
  ];
}
