// Explains an op, as `canon trace why`, `fate` and `why-not` do.

/** @param {Op} op @param {Side} side @param {string} answer */
function opHeading(op, side, answer) {
  return [
    el('h2', '', el('code', '', op.name), ` ${answer}`),
    el('p', 'note', formatPosition(op, side), op.at && `, at ${op.at}`),
  ];
}

/** @param {string} command */
const partialNote = (command) =>
  note(`Only the nearest ${digits(MAX_WALK)} links were followed. \`canon trace ${command}\` follows them all.`);

/** @param {Run} run @param {Origin} origin */
async function originRow(run, {op: id, step, reason, inferred}) {
  const op = await run.op(id);
  const how = step ? [`${reason} in `, stepLink(step), ` (${formatAction(await run.classOf(step))})`] : ['untouched'];
  if (reason === 'not-followed') {
    return tableRow(badge('not known', 'unknown'), '', '',
      el('span', '', ...how, `, inferred to lie within ${op.name} of `, opLink(id, op, 'input')));
  }
  return tableRow(opLink(id, op, 'input'), el('code', '', op.name), locationText(op.at),
    el('span', '', ...how, inferred && ' ', inferred && badge('inferred', 'inferred')));
}

/** @param {Run} run @param {Op} op @param {Awaited<ReturnType<originsOf>>} found @returns {Promise<Child[]>} */
async function describeOrigins(run, op, {origins, isPartial}) {
  const known = origins.filter(({reason}) => reason !== 'not-followed').length;
  const rows = table('ops origins', [], []);
  const more = await inBatches(rows.tBodies[0], origins, (origin) => originRow(run, origin));
  const answer = `stands for ${isPartial ? 'at least ' : ''}${count(known, 'input op')}`;
  return [
    ...opHeading(op, 'output', known ? answer : 'has no known origin'),
    op.erasedBy > 0 && el('p', 'note', 'It was erased in ', stepLink(op.erasedBy), '.'),
    op.lostLocation && note('mlir-opt leaves it without a location.'),
    isPartial && partialNote('why'),
    rows,
    more,
  ];
}

/**
 * @param {Run} run
 * @param {number} id
 * @param {Op} op
 * @param {Awaited<ReturnType<descendantsOf>>} found
 * @returns {Promise<Child[]>}
 */
async function describeFate(run, id, op, {descendants, inferred, isPartial}) {
  const rows = table('ops descendants', [], []);
  // Only a few come first, so that the why-not answers stay in view.
  const more = await inBatches(rows.tBodies[0], descendants, (each) => tableRow(opLink(each.id, each.op, 'output'),
    el('code', '', each.op.name), each.inferred && badge('inferred', 'inferred')), 6);
  const doubt = descendants.length ? 'This is partly inferred, as a pass did not report what it did.' :
    'That is as far as is known: it could not be followed through the pass.';
  const erasure = op.erasedBy > 0 && formatAction(await run.classOf(op.erasedBy));
  return [
    ...opHeading(op, 'input', FATES[op.fate]),
    erasure && el('p', 'note', 'It was erased in ', stepLink(op.erasedBy), ` (${erasure}).`),
    inferred && el('p', 'heading doubt', badge('inferred', 'inferred'), doubt),
    isPartial && partialNote('fate'),
    rows,
    more,
    whyNot(run, id),
  ];
}

/** @type {boolean | undefined} The user's last choice. */
let isWhyNotOpen;

/**
 * A live answer costs a replay, so there it is closed at first.
 * @param {Run} run
 * @param {number} id
 */
function whyNot(run, id) {
  const element = el('details', {id: 'why-not'}, el('summary', '', 'Why not? What was tried on this op'));
  const load = () => {
    isWhyNotOpen = element.open;
    if (!element.open || element.children.length > 1) return;
    element.append(awaited('what was tried', async () => describeAttempts(await run.attempts(id))));
  };
  element.open = isWhyNotOpen ?? !isLive();
  element.addEventListener('toggle', load);
  load();
  return element;
}

/** @param {Attempt[]} attempts */
function describeAttempts(attempts) {
  if (!attempts.length) return [note('No pattern or folder was tried on it.')];
  return attempts.flatMap((attempt, index) => [
    attempt.pass && attempt.pass !== attempts[index - 1]?.pass && el('h3', '', `in the pass ${attempt.pass}`),
    el('p', `attempt ${attempt.result}`, attempt.pattern && el('code', '', `${attempt.pattern} `),
      ...describeAttempt(attempt)),
  ]);
}
