// Puts facts into the words that the command line uses.

/** @param {number | string} number */
const digits = (number) => Number(number).toLocaleString('en');

/** @param {number | string} number @param {string} noun */
const count = (number, noun) => `${digits(number)} ${noun}${Number(number) === 1 ? '' : 's'}`;

/**
 * Turns "OUTCOME_PARSE_FAILED" into "parse-failed".
 * @param {string} name
 */
const toWord = (name) => name.replace(/^(STEP_KIND|[A-Z]+)_/, '').toLowerCase().replaceAll('_', '-');

/** @param {string | undefined} duration Such as "0.002s". */
const milliseconds = (duration) => (duration ? (1000 * parseFloat(duration)).toFixed(3) : '');

/** @param {SourceLocation} at */
function formatLocation(at) {
  return [at.name ? `"${at.name}"` : at.text, at.file && `${at.file}:${at.line}:${at.column}`]
    .filter(Boolean).join(' ');
}

/** @type {Record<string, string>} */
const LIMITS = {
  LIMIT_MAX_ITERATIONS: 'did not converge: stopped by max-iterations',
  LIMIT_MAX_NUM_REWRITES: 'did not converge: stopped by max-num-rewrites',
  LIMIT_STOP_AFTER_STEP: 'stopped by stop-after-step',
  LIMIT_RECOVERIES: 'stopped by too many faults',
};

/**
 * Says which limit a run met, if any.
 * @param {RunInfo} info
 */
function limitOf({summary, config, passPipeline}) {
  // That is how a request without any pass is sent.
  if (!passPipeline && config?.maxIterations === '0') return undefined;
  return LIMITS[summary?.stoppedBy ?? ''];
}

/**
 * Says how a run ended. It says "ok" only if nothing deserves a look.
 * @param {RunInfo} info
 */
function outcomeBadges(info) {
  const {outcome, summary} = info;
  const limit = limitOf(info);
  const leftOut = Number(summary?.recoveries ?? 0);
  const refuted = Number(summary?.checks?.verdicts?.refuted ?? 0);
  const badges = [];
  if (outcome !== 'OUTCOME_OK') badges.push(badge(toWord(outcome), 'bad'));
  if (limit) badges.push(badge(limit, 'warn'));
  if (refuted) badges.push(badge(count(refuted, 'miscompile'), 'bad'));
  if (leftOut) badges.push(badge(`${count(leftOut, 'rewrite')} left out`, 'warn'));
  return badges.length ? badges : [badge('ok', 'good')];
}

/** @param {RunInfo} info */
const labelsOf = (info) => Object.entries(info.labels).map(([key, value]) => `${key}=${value}`).sort();

/**
 * Lists the options that are set, by their names on the command line.
 * @param {RunInfo} info
 */
function formatConfig(info) {
  return Object.entries(info.config ?? {}).flatMap(([name, value]) => {
    const isDefault = value === false && ['testConvergence', 'cseBetweenIterations', 'strict'].includes(name);
    if (isDefault || /^$|_UNSPECIFIED$/.test(String(value))) return [];
    const text = String(value).replace(/^(?:REGION_SIMPLIFY|CHECK_REWRITES)_(\w+)$/, (_, word) => word.toLowerCase());
    return [`${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}=${text}`];
  }).join(' ');
}

/**
 * Such as "pattern AddIAddConstant in inline/canonicalize".
 * @param {{kind: string, name: string, pass: string}} step
 */
function formatAction({kind, name, pass}) {
  // A pass's own step is named after it already.
  const inPass = pass && (kind !== 'pass' || pass.includes('/')) ? ` in ${pass}` : '';
  return (name && (kind === 'pattern' || kind === 'pass') ? `${kind} ${name}` : kind) + inPass;
}

/** @param {Pass} pass */
const isNested = ({anchor}) => !['', 'builtin.module'].includes(anchor);

/** @param {Pass} pass */
const formatPass = (pass) => (isNested(pass) ? `${pass.name} on ${pass.anchor}` : pass.name);

/** @type {Record<string, string>} */
const FATES = {
  kept: 'is kept',
  absorbed: 'is absorbed: it is gone, but other ops stand for it',
  erased: 'is erased, and nothing stands for it',
  dead: 'was dead from the start, and nothing stands for it',
};

/** @type {Record<string, string>} */
const VERDICT_TONES = {proved: 'good', tested: 'info', refuted: 'bad'};

/**
 * A pass that fails before it edits anything is proved, which says nothing.
 * @param {StepClass} sort
 */
const showsVerdict = ({mark, verdict}) => verdict !== '' && (mark !== 'failed' || verdict === 'refuted');

/** @param {StepClass} sort */
function stepBadges(sort) {
  const {mark, verdict} = sort;
  return [
    mark === 'failed' && badge('failed', 'bad'),
    mark === 'rolled-back' && badge('rolled back', 'warn'),
    showsVerdict(sort) && badge(verdict.replace('-', ' '), VERDICT_TONES[verdict]),
  ];
}

/** @param {Check} check */
function formatCheck(check) {
  /** @type {Record<string, string>} */
  const gaps = {
    CHECK_GAP_NO_SEMANTICS: `no semantics for ${check.opsWithoutSemantics.join(', ')}`,
    CHECK_GAP_UNSUPPORTED: 'a type or a signature is beyond the checker',
    CHECK_GAP_TOO_LARGE: 'the code is too large, or runs too long',
    CHECK_GAP_NO_VALID_INPUT: 'no input was found on which the changed code is defined',
    CHECK_GAP_FASTMATH: 'fastmath flags let values differ',
    CHECK_GAP_INCONCLUSIVE: 'values may differ, but no run of the function shows that this step is wrong',
  };
  /** @type {Record<string, string>} */
  const verdicts = {
    VERDICT_PROVED: 'proved: it is right for all inputs',
    VERDICT_TESTED: 'tested: it was right on each input that ran, which is no proof',
    VERDICT_REFUTED: 'refuted: a miscompile',
  };
  return verdicts[check.verdict] ?? `not checked: ${gaps[check.gap] ?? 'the IR was not valid, or the checker failed'}`;
}

/** @param {Counterexample} example */
function counterexampleText(example) {
  return el('pre', 'counterexample', [
    `it changes what ${example.function ? `@${example.function}` : 'the module'} computes`,
    `inputs: ${example.inputs.join('; ') || 'none'}`,
    `before: ${example.what} is ${example.before}`,
    `after: ${example.what} is ${example.after}`,
  ].join('\n'));
}

/** @param {Attempt} attempt @returns {Child[]} */
function describeAttempt({pattern, result, reason, count: times, step}) {
  const never = 'was never tried: ';
  switch (result) {
    case 'applied':
      return ['applied in ', stepLink(step)];
    case 'rolled-back':
      return ['applied in ', stepLink(step), ', and was rolled back', reason && `: ${reason}`];
    case 'evaluated':
      return ['succeeded, and gave its result to the pass\'s own code'];
    case 'declined':
      return ['declined', times > 1 && ` ${count(times, 'time')}`, reason ? `: ${reason}` : ', and gave no reason'];
    case 'left-out':
      return ['was left out by a recovery'];
    case 'filtered-out':
      return [never, 'the options filter it out'];
    case 'other-root':
      return [never, `it has another root, ${reason}`];
    case 'dialect-not-loaded':
      return [never, `its dialect was not loaded (${reason})`];
    case 'op-gone':
      return [pattern ? `${never}the op was already gone, after ` : 'the op is gone after ', stepLink(step)];
    case 'not-reached':
      return [never, reason || 'the pass has it for such ops, but did not offer it this one'];
    default:
      return [never, 'no pass that ran on the op has a pattern of that name', reason && `; ${reason}`];
  }
}
