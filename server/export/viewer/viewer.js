/* global Graph, List */

const byId = (id) => document.getElementById(id);
const run = JSON.parse(byId('run').textContent);
const graph = new Graph(run);
const count = (number, noun) => `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;

const FATES = {
  kept: 'is in the output',
  absorbed: 'is gone, but other ops stand for it',
  erased: 'was erased',
  dead: 'was dead from the start',
};

// One side's text. `side` is "input" or "output", which is also the field that holds an op's line.
class Pane {
  constructor(side, onPick) {
    this.side = side;
    this.opsByLine = new Map();
    this.picked = 0;
    this.related = new Set();
    run.ops.forEach((op, id) => {
      if (op && op[side]) Graph.append(this.opsByLine, op[side], id);
    });
    this.list = new List(byId(side), (index) => this.describe(index + 1), (index) => {
      if (this.opsByLine.has(index + 1)) onPick(this.opsByLine.get(index + 1));
    });
    this.list.setLength(run[side].length);
  }

  describe(line) {
    const ops = (this.opsByLine.get(line) || []).map((id) => run.ops[id]);
    const classes = [
      ops.length && 'op',
      ops.some((op) => op.head % 2 === 1 || op.fate === 'absorbed') && 'changed',
      ops.some((op) => op.fate === 'erased' || op.fate === 'dead') && 'gone',
      this.related.has(line) && 'related',
      this.picked === line && 'picked',
    ];
    return {text: run[this.side][line - 1], label: line, classes};
  }

  lightUp(related, picked = []) {
    const linesOf = (ops) => ops.map((id) => run.ops[id][this.side]).filter(Boolean);
    this.related = new Set(linesOf(related));
    this.picked = linesOf(picked)[0] || 0;
    const first = this.picked || [...this.related].reduce((a, b) => Math.min(a, b), Infinity);
    if (first !== Infinity) this.list.reveal(first - 1);
    byId(`${this.side}-note`).textContent = this.related.size ? `${count(this.related.size, 'line')} lit` : '';
    this.list.draw();
  }
}

const state = {onlySteps: null, onlyPattern: null, shown: [], step: 0, detail: []};

const stepTexts = run.steps.map((step) => [
  step.mark && `(${step.mark})`,
  step.name,
  run.ops[step.root].name,
  run.ops[step.root].at,
  step.kind !== 'pass' && step.pass && `in ${step.pass}`,
].filter(Boolean).join('  '));
const searchable = run.steps.map((step, index) => `${step.kind} ${stepTexts[index]}`.toLowerCase());

const stepList = new List(byId('steps'), (index) => {
  const number = state.shown[index];
  return {text: stepTexts[number - 1], label: number, classes: ['op', number === state.step && 'picked']};
}, (index) => pickStep(state.shown[index]));

const detailList = new List(byId('detail'), (index) => {
  const text = state.detail[index];
  return {text: ` ${text}`, classes: [text.startsWith('+ ') && 'added', text.startsWith('- ') && 'removed']};
});

const input = new Pane('input', (ops) => {
  const found = graph.descendants(ops);
  input.lightUp([], ops);
  output.lightUp(found.ops);
  const op = run.ops[ops[0]];
  showOps(`${op.name} ${FATES[op.fate]}`, found, 'output');
});

const output = new Pane('output', (ops) => {
  const found = graph.origins(ops);
  input.lightUp(found.ops);
  output.lightUp([], ops);
  const what = found.ops.length ? `stands for ${count(found.ops.length, 'input op')}` : 'has no known origin';
  showOps(`${run.ops[ops[0]].name} ${what}`, found, 'input');
});

function showDetail(title, lines) {
  byId('detail-title').textContent = title;
  state.detail = lines;
  detailList.setLength(lines.length);
}

function showOps(title, found, side) {
  const ops = found.ops.map((id) => run.ops[id]).sort((a, b) => a[side] - b[side]);
  showDetail(found.inferred ? `${title} (inferred)` : title,
    ops.map((op) => `${op[side] ? `${side} line ${op[side]}` : 'implicit'}  ${op.name}  ${op.at}`));
  Object.assign(state, {onlySteps: found.steps, onlyPattern: null, step: 0});
  byId('filter').value = '';
  filterSteps();
}

function pickStep(number) {
  const step = run.steps[number - 1];
  const wholeModule = ['region-simplify', 'cse', 'pass', 'commit'].includes(step.kind);
  const touched = [...(wholeModule ? [] : [step.root]), ...step.created, ...step.erased];
  const inputOps = touched.flatMap((id) => (run.ops[id].input ? [id] : graph.origins([id]).ops));
  input.lightUp(inputOps);
  output.lightUp(graph.descendants(inputOps).ops);
  showDetail(`Step ${number}${step.iteration ? `, iteration ${step.iteration}` : ''}: ${step.name}`,
    run.noDiffs ? [run.noDiffs] : step.diff.split('\n').filter(Boolean));
  state.step = number;
  stepList.reveal(state.shown.indexOf(number));
  stepList.draw();
}

function filterSteps() {
  const words = byId('filter').value.toLowerCase().split(/\s+/);
  state.shown = run.steps.map((step, index) => index + 1).filter((number) =>
    (!state.onlySteps || state.onlySteps.has(number)) &&
    (!state.onlyPattern || state.onlyPattern === run.steps[number - 1].name) &&
    words.every((word) => searchable[number - 1].includes(word)));
  byId('step-count').textContent = `${state.shown.length} of ${run.steps.length}`;
  byId('reset').hidden = !state.onlySteps && !state.onlyPattern;
  stepList.setLength(state.shown.length);
}

function drawChart() {
  const counts = new Map();
  for (const {kind, name} of run.steps) {
    if (kind === 'pattern' || kind === 'fold') counts.set(name, (counts.get(name) || 0) + 1);
  }
  const ranked = [...counts].sort((a, b) => b[1] - a[1]);
  for (const [name, steps] of ranked) {
    const bar = byId('chart').appendChild(document.createElement('button'));
    bar.className = 'bar';
    bar.title = name;
    bar.style.setProperty('--share', `${100 * steps / ranked[0][1]}%`);
    for (const text of [name, steps]) bar.appendChild(document.createElement('span')).textContent = text;
    bar.addEventListener('click', () => {
      Object.assign(state, {onlySteps: null, onlyPattern: name});
      filterSteps();
    });
  }
}

byId('filter').addEventListener('input', filterSteps);
byId('reset').addEventListener('click', () => {
  Object.assign(state, {onlySteps: null, onlyPattern: null});
  filterSteps();
});
byId('steps').addEventListener('keydown', (event) => {
  const next = state.shown[state.shown.indexOf(state.step) + {ArrowDown: 1, ArrowUp: -1}[event.key]];
  if (!next) return;
  event.preventDefault();
  pickStep(next);
});

document.title = `${run.name} - canon`;
byId('name').textContent = run.name;
byId('summary').textContent = [
  `run ${run.id}`,
  run.outcome,
  count(run.ops.filter((op) => op && op.fate in FATES).length, 'input op'),
  count(run.steps.length, 'step'),
].join(' · ');
if (run.recoveries.length) {
  const title = `${count(run.recoveries.length, 'rewrite')} left out`;
  const button = byId('summary').parentNode.appendChild(document.createElement('button'));
  button.textContent = title;
  button.addEventListener('click', () => showDetail(title, run.recoveries));
  button.click();
}
drawChart();
filterSteps();
