// The facts of a run, for the header and for when nothing is picked.

/** @param {RunInfo} info */
const formatTime = (info) => (info.time ? new Date(info.time).toLocaleString('sv') : '');

/** @param {Run} run */
const formatSize = ({facts}) => `${count(facts.inputOps, 'input op')}, ${count(facts.steps, 'step')}`;

/** @param {Run} run @param {() => void} showDiagnostics */
function runHeading(run, showDiagnostics) {
  const info = run.about.run;
  const outcome = button('', showDiagnostics);
  outcome.id = 'outcome';
  outcome.title = 'Show the diagnostics';
  outcome.append(...outcomeBadges(info));
  const facts = el('span', 'facts', formatSize(run), info.runId && ` · run ${info.runId}`);
  return [el('h1', '', pathText(info.inputName)), outcome, facts];
}

/** @param {CheckSummary} checks */
function formatVerdicts({verdicts}) {
  const {proved = 0, tested = 0, refuted = 0, notChecked = 0} = verdicts ?? {};
  return Object.entries({proved, tested, refuted, 'not checked': notChecked})
    .map(([verdict, steps]) => `${digits(steps)} ${verdict}`).join(', ');
}

/** @param {Run} run @returns {Child[]} */
function describeRun(run) {
  const {run: info, profile, passProfile} = run.about;
  const checks = info.summary?.checks;
  const facts = Object.entries({
    'Run': info.runId,
    'Time': formatTime(info),
    'Size': formatSize(run),
    'Pipeline': info.passPipeline,
    'Options': formatConfig(info),
    'Labels': labelsOf(info).join(' '),
    'Rewrites': checks && formatVerdicts(checks),
    'Ops without semantics': checks?.missingSemantics.map(({op, steps}) => `${op} (${steps})`).join(', '),
    'MLIR': info.mlirVersion,
  }).filter(([, value]) => value);
  return [
    el('h2', '', 'Pick an op, a step or a pass'),
    note('An op of the output shows its origins, and one of the input its fate. Press ? for the legend and the keys.'),
    el('dl', '', ...facts.flatMap(([name, value]) => [el('dt', '', name), el('dd', '', value)])),
    passProfile.length > 0 && table('figures', ['Pass', 'Runs', 'Milliseconds'],
      passProfile.map((each) => tableRow(each.pass, digits(each.runs), milliseconds(each.time)))),
    profile.length > 0 && table('figures', ['Pattern', 'Attempts', 'Successes', 'Milliseconds'], profile.map((each) =>
      tableRow(each.pattern, digits(each.attempts), digits(each.successes), milliseconds(each.time)))),
  ];
}
