// Live mode's list of runs, from which two runs or two builds can be compared.

const RUNS_PER_PAGE = 50;

/**
 * Reads labels such as "build=1 os=linux".
 * @param {string} text
 */
function parseLabels(text) {
  return Object.fromEntries(text.split(/\s+(?=[^\s=]+=)/).map((label) => label.trim()).filter(Boolean).map((label) => {
    const at = label.indexOf('=');
    if (at < 1) throw new Error(`A label is written KEY=VALUE, and "${label}" is not.`);
    return [label.slice(0, at), label.slice(at + 1)];
  }));
}

/**
 * A form that goes to the place made of its fields.
 * @param {string} action
 * @param {[name: keyof Place, title: string, example: string][]} fields
 * @param {boolean} areRequired
 */
function placeForm(action, fields, areRequired) {
  const boxes = fields.map(([name, , example]) => el('input', {
    name, value: router.place[name], placeholder: example, list: name === 'file' ? undefined : 'labels',
    required: areRequired ? 'required' : undefined, spellcheck: 'false', autocapitalize: 'off', autocomplete: 'off',
  }));
  const form = el('form', '', ...boxes.map((box, index) => el('label', '', fields[index][1], box)),
    el('button', '', action));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    router.go(Object.fromEntries(boxes.map((box) => [box.name, box.value.trim()])));
  });
  return form;
}

const buildsForm = () =>
  placeForm('Compare builds', [['base', 'Base build', 'KEY=VALUE'], ['new', 'New build', 'KEY=VALUE']], true);

/**
 * A button that gets the next page of an answer, for as long as there is one.
 * @param {string} text
 * @param {string} firstToken
 * @param {(token: string) => Promise<string>} showPage Returns the next token.
 */
function pageButton(text, firstToken, showPage) {
  let token = firstToken;
  const element = button(text, () => track((async () => {
    element.disabled = true;
    token = await showPage(token).finally(() => {
      element.disabled = false;
    });
    element.hidden = !token;
  })()));
  element.hidden = !token;
  return element;
}

/** @param {RunInfo} info */
function runCells(info) {
  return [
    link({run: info.runId}, pathText(info.inputName)),
    el('span', 'badges', ...outcomeBadges(info)),
    count(info.summary?.steps ?? 0, 'step'),
    el('span', 'badges', ...labelsOf(info).map((label) => link({label}, label))),
    el('span', 'faint', formatTime(info)),
    el('code', 'faint', info.runId),
  ];
}

/** @param {Place} place */
function runsPage(place) {
  const rows = table('runs', ['Compare', 'File', 'Outcome', 'Steps', 'Labels', 'Time', 'Run'], []);
  const labels = el('datalist', {id: 'labels'});
  const ticked = () => [...rows.querySelectorAll('input')].filter((box) => box.checked).map((box) => box.value);
  // The list has the newest first, and a comparison the older run.
  const compare = button('Compare two runs', () => router.go({first: ticked()[1], second: ticked()[0]}));
  compare.disabled = true;
  rows.addEventListener('change', () => {
    compare.disabled = ticked().length !== 2;
  });

  /** @param {string} pageToken */
  const showPage = async (pageToken) => {
    const filter = {file: place.file, labels: parseLabels(place.label ?? '')};
    /** @type {ListRunsResponse} */
    const {runs, nextPageToken} = await rpc('ListRuns', {filter, pageSize: RUNS_PER_PAGE, pageToken});
    for (const info of runs) {
      const box = el('input', {type: 'checkbox', value: info.runId, 'aria-label': `Compare run ${info.runId}`});
      rows.tBodies[0].append(tableRow(box, ...runCells(info)));
    }
    const known = new Set([...[...labels.options].map(({value}) => value), ...runs.flatMap(labelsOf)]);
    fill(labels, ...[...known].sort().map((value) => el('option', {value})));
    return nextPageToken;
  };

  const filters = placeForm('Filter', [['file', 'File', 'model.mlir'], ['label', 'Label', 'KEY=VALUE']], false);
  return el('div', 'page', el('div', 'forms', filters, buildsForm()), labels, awaited('the runs', async () => {
    const older = pageButton('Show older runs', await showPage(''), showPage);
    const heading = el('p', 'heading', compare, el('span', 'faint', 'Tick them below.'));
    if (rows.tBodies[0].rows.length) return [heading, rows, older];
    return [note(place.file || place.label ? 'No run matches.' : 'There is no run yet. `canon opt` makes one.')];
  }));
}
