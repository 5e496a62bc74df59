// Shows a run's diagnostics, the steps that went wrong, and the rewrites that a recovery left out.

/** @type {Record<string, string>} */
const SEVERITY_TONES = {SEVERITY_ERROR: 'bad', SEVERITY_WARNING: 'warn', SEVERITY_REMARK: 'info'};

/** @type {Record<string, string>} */
const CAUSES = {
  CAUSE_CRASH: 'crashed',
  CAUSE_HANG: 'did not return',
  CAUSE_OUT_OF_MEMORY: 'took too much memory',
  CAUSE_CYCLE: 'began a series of rewrites without an end',
  CAUSE_INVALID_IR: 'built invalid IR',
  CAUSE_MISCOMPILE: 'was refuted as a miscompile',
};

/** @type {Record<string, string>} */
const SCOPES = {
  SCOPE_OP: 'It is left out on this op.',
  SCOPE_SAME_TYPES: 'From here on, it is left out on ops of this name and these types.',
  SCOPE_SAME_NAME: 'From here on, it is left out on ops of this name.',
  SCOPE_EVERYTHING: 'From here on, every rewrite is left out.',
};

/**
 * A location, which leads to its line of the input.
 * @param {Run} run
 * @param {SourceLocation} location
 * @param {boolean} isInInput Whether its line is known to be one of the input.
 */
function locationLink(run, location, isInInput) {
  const text = formatLocation(location);
  // The module around an input is often implicit, and then has no line.
  if (location.file && !location.line) return locationText(location.file);
  const element = button('', () => track((async () => {
    const line = isInInput ? location.line : await run.inputLineOf(location);
    if (line >= 1 && line <= run.facts.inputLines) router.go(inRun({line: `${line}`}));
    else announce(`No line of the input has the location ${text}.`);
  })()));
  element.className = 'link';
  element.append(locationText(text));
  return element;
}

/**
 * @param {Run} run
 * @param {Diagnostic} diagnostic
 * @param {Diagnostic} [parent] For a note.
 * @returns {HTMLElement}
 */
function describeDiagnostic(run, diagnostic, parent) {
  const {severity, location, message, notes, sourceLine} = diagnostic;
  const label = badge(toWord(severity), SEVERITY_TONES[severity]);
  if (parent && (!location || JSON.stringify(location) === JSON.stringify(parent.location))) {
    return el('div', 'diagnostic', el('p', 'heading', label, el('span', 'message', message)));
  }
  const step = Number(/^miscompile in step (\d+)/.exec(message)?.[1] ?? Infinity);
  return el('div', 'diagnostic',
    el('p', 'heading', label, location && locationLink(run, location, sourceLine !== undefined),
      step <= run.facts.steps && stepLink(step)),
    el('p', 'message', message),
    location && sourceLine && excerpt(sourceLine, location.column),
    ...notes.map((each) => describeDiagnostic(run, each, diagnostic)));
}

/**
 * A line with a mark at a column, which counts bytes.
 * @param {string} line
 * @param {number} column
 */
function excerpt(line, column) {
  const offset = new TextDecoder().decode(new TextEncoder().encode(line).slice(0, Math.max(0, column - 1))).length;
  const classes = syntaxClasses(line).fill('culprit', offset, offset + line.slice(offset).search(/\s|$/));
  return el('pre', '', ...coloured(line, classes, Math.max(0, line.search(/\S/))));
}

/** @param {Run} run @param {Recovery} recovery */
function describeRecovery(run, recovery) {
  const {cause, detail, kind, pattern, op, location, pass, scope, counterexample} = recovery;
  const after = Number(recovery.afterStep);
  return el('div', 'diagnostic recovery',
    el('p', 'heading', badge('left out', 'warn'), location && locationLink(run, location, false),
      el('span', '', ...(after ? ['after ', stepLink(after)] : ['before the first step']))),
    el('p', 'message', `${pattern || toWord(kind)} on ${op}${pass && ` in ${pass}`} `,
      `${CAUSES[cause] ?? toWord(cause)}${detail && ` (${detail})`}. `, SCOPES[scope]),
    counterexample && counterexampleText(counterexample));
}

/**
 * Leads to the steps that failed, were rolled back or were refuted.
 * @param {Run} run
 * @param {(word: string) => void} search
 */
async function describeFaultySteps(run, search) {
  const lines = [];
  for (const [word, tone] of [['failed', 'bad'], ['refuted', 'bad'], ['rolled-back', 'warn']]) {
    const steps = await run.stepsOf((sort) => sort.mark === word || sort.verdict === word);
    if (!steps.length) continue;
    const first = await run.classOf(steps[0]);
    lines.push(el('p', `heading ${word}-steps`, badge(word.replace('-', ' '), tone),
      el('span', '', stepLink(steps[0]), `: ${formatAction(first)} on ${first.op}`),
      steps.length > 1 && button(`List all ${digits(steps.length)}`, () => search(word))));
  }
  return lines;
}

/** @param {Run} run @param {(word: string) => void} search Filters the steps. */
function diagnosticsPanel(run, search) {
  const {diagnostics, recoveries, run: info} = run.about;
  const limit = limitOf(info);
  return el('section', {class: 'prose', tabindex: 0}, awaited('the diagnostics', async () => {
    const holder = el('div');
    const more = await inBatches(holder, diagnostics, (each) => describeDiagnostic(run, each));
    const others = [
      limit && el('p', 'heading', badge(limit, 'warn')),
      ...await describeFaultySteps(run, search),
      ...recoveries.map((each) => describeRecovery(run, each)),
    ].filter(Boolean);
    return diagnostics.length || others.length ? [...others, holder, more] : [note('This run has no diagnostics.')];
  }));
}
