// Live mode's comparisons, of two runs as in `canon trace diff` and of two builds as in `canon trace compare`.

const MAX_COMPARED_LINES = 200000;

/**
 * Leads to the step at which a run parts from the other.
 * @param {string | undefined} run
 * @param {ApiStep | undefined} step
 */
function nextStepLink(run, step) {
  if (!step) return link({run}, 'no more steps');
  const action = formatAction({kind: toWord(step.kind), name: step.pattern, pass: step.pass});
  return link({run, step: `${step.number}`}, `step ${step.number}: ${action} on ${step.root.name}`);
}

/** @param {string | undefined} id */
async function readOutput(id) {
  const lines = new RunLines(await Run.open(id), 'output');
  const texts = [];
  while (texts.length < Math.min(lines.length, MAX_COMPARED_LINES)) texts.push(...await lines.textsFrom(texts.length));
  return {texts, isCut: texts.length < lines.length};
}

/** @param {DiffRunsResponse} diff */
async function outputsPane({first, second}) {
  const [before, after] = await Promise.all([readOutput(first.run.runId), readOutput(second.run.runId)]);
  const {lines, summary} = diffModules([[before.texts, after.texts]]);
  const pane = new TextPane('outputs', 'diff of the outputs', 'change');
  const cut = before.isCut || after.isCut ? `, in the first ${digits(before.texts.length)} lines` : '';
  const unseen = lines.length ? '' : '. The ends of long lines are not compared';
  pane.showDiff(`From the first output to the second: ${summary}${cut}${unseen}`, lines);
  return pane.element;
}

/** @param {Place} place */
function compareRunsPage(place) {
  return el('div', 'page', awaited('the comparison', async () => {
    /** @type {DiffRunsResponse} */
    const diff = await rpc('DiffRuns', {firstRunId: place.first, secondRunId: place.second});
    const {first, second} = diff;
    const sides = Object.entries({first, second});
    const doPart = Boolean(first.nextStep || second.nextStep);
    /** @param {boolean} isSame */
    const verb = (isSame) => (isSame ? 'are the same' : 'differ');
    return [
      el('h2', '', `The inputs ${verb(diff.sameInput)}, and the outputs ${verb(diff.sameOutput)}`),
      table('runs', ['Side', 'File', 'Outcome', 'Steps', 'Labels', 'Time', 'Run', 'Options'],
        sides.map(([name, {run}]) => tableRow(name, ...runCells(run), `${run.passPipeline} ${formatConfig(run)}`))),
      el('h2', '', doPart ? `They part ways after ${count(diff.commonSteps, 'step')}` : 'Both take the same steps'),
      doPart && el('dl', {id: 'parting'}, ...sides.flatMap(([name, side]) =>
        [el('dt', '', name), el('dd', '', nextStepLink(side.run.runId, side.nextStep))])),
      first.patterns.length > 0 && table('figures', ['Pattern', 'First', 'Second'], first.patterns.map((each, index) =>
        tableRow(each.pattern, digits(each.steps), digits(second.patterns[index].steps)))),
      !diff.sameOutput && awaited('the outputs', async () => [await outputsPane(diff)]),
    ];
  }));
}

/** @type {Record<string, string>} */
const DIFFERENCES = {
  DIFFERENCE_RESULT: 'the same steps give another result',
  DIFFERENCE_INPUT: 'the input has changed',
  DIFFERENCE_ONLY_IN_BASE: 'only in the base',
  DIFFERENCE_ONLY_IN_NEW: 'only in the new build',
};

/** @param {FileDifference} file */
function differenceRow(file) {
  const isAtStep = file.difference === 'DIFFERENCE_STEP';
  /** @param {string} name @param {BuildSide | undefined} side */
  const describe = (name, side) => side && el('span', {'data-side': name},
    isAtStep ? nextStepLink(side.runId, side.nextStep) : link({run: side.runId}, `run ${side.runId}`),
    side.outcome !== 'OUTCOME_OK' && badge(toWord(side.outcome), 'bad'));
  const place = file.base && file.new ? {first: file.base.runId, second: file.new.runId} :
    {run: (file.base ?? file.new)?.runId};
  return tableRow(link(place, pathText(file.file)),
    isAtStep ? el('code', '', file.pattern) : DIFFERENCES[file.difference],
    describe('base', file.base), describe('new', file.new));
}

/** @param {Place} place */
function compareBuildsPage(place) {
  return el('div', 'page', el('div', 'forms', buildsForm()), awaited('the comparison', async () => {
    const request = {base: {labels: parseLabels(place.base ?? '')}, new: {labels: parseLabels(place.new ?? '')}};
    const files = table('runs files', ['File', 'Parts ways at', 'Base', 'New'], []);
    const heading = el('h2');
    /** @type {CompareBuildsResponse} */
    const answer = await rpc('CompareBuilds', request);
    /** @param {CompareBuildsResponse} page */
    const showPage = (page) => {
      files.tBodies[0].append(...page.files.map(differenceRow));
      const {length} = files.tBodies[0].rows;
      heading.textContent = `${page.nextPageToken ? 'Over ' : ''}${count(length, 'file')} ` +
        `${length === 1 ? 'differs' : 'differ'}; the builds have ${digits(answer.commonFiles)} in common`;
      return page.nextPageToken;
    };
    const more = pageButton('Show more files', showPage(answer),
      async (pageToken) => showPage(await rpc('CompareBuilds', {...request, pageToken})));
    const timeHeadings = answer.patterns.some((each) => each.baseTime || each.newTime) ? ['Base ms', 'New ms'] : [];
    return [
      heading,
      answer.files.length > 0 && files,
      more,
      answer.patterns.length > 0 && el('h2', '', 'Patterns that fire more, less or slower'),
      answer.patterns.length > 0 && table('figures', ['Pattern', 'Base steps', 'New steps', ...timeHeadings],
        answer.patterns.map((each) => tableRow(el('span', '', each.pattern, each.slower && badge('slower', 'warn')),
          digits(each.baseSteps), digits(each.newSteps),
          ...(timeHeadings.length ? [each.baseTime, each.newTime].map(milliseconds) : [])))),
      answer.passes.length > 0 && table('figures', ['Pass', 'Base ms', 'New ms'],
        answer.passes.map((each) => tableRow(each.pass, milliseconds(each.baseTime), milliseconds(each.newTime)))),
    ];
  }));
}
