/** @typedef {'picked' | 'lit' | 'inferred' | 'unknown'} Light How an op is highlighted. */

/** @type {Light[]} A line with several ops shows the first of these in its margin. */
const LIGHTS = ['picked', 'lit', 'inferred', 'unknown'];

// Shows IR, with controls to search it, to go to a line, and to go through its highlights.
class TextPane {
  /** @type {RunLines | PlainLines} */
  lines = new PlainLines([]);
  /** @type {Map<number, Light>} By op. */
  lights = new Map();
  /** @type {number[]} The rows that "next" and "previous" go through, in order. */
  stops = [];
  /** Where on the cursor's line the last jump led. */
  offset = 0;
  /** @type {(op: number) => void} */
  onPick = () => {};

  /** @param {string} id @param {string} name @param {string} [stopNoun] Unset if nothing is ever highlighted. */
  constructor(id, name, stopNoun) {
    this.stopNoun = stopNoun ?? '';
    this.list = new List(id, `The ${name}`, (index) => this.render(index));
    this.list.element.classList.add('code');
    this.list.onPick = (index, target) => this.pick(index, target);
    this.list.onMove = () => {
      this.offset = 0;
    };
    this.finder = new Finder(this, name);
    this.lineBox = el('input', {
      class: 'go-to', inputmode: 'numeric', enterkeyhint: 'go', placeholder: 'Line',
      'aria-label': `Go to a line of the ${name}`,
    });
    this.lineBox.addEventListener('keydown', (event) => event.key === 'Enter' && this.goToTypedLine(event));
    this.stepper = new Stepper('stops', `${stopNoun} of the ${name}`, (direction) => this.moveToStop(direction));
    this.caption = el('p', {class: 'caption', role: 'status'});
    const tools = el('div', 'tools', this.finder.box, this.finder.stepper.element, this.lineBox,
      stopNoun && this.stepper.element);
    this.element = el('section', 'text', tools, this.caption, this.list.element);
  }

  /** @param {string} caption @param {RunLines | PlainLines} [lines] */
  show(caption, lines = new PlainLines([])) {
    this.caption.textContent = caption;
    this.lines = lines;
    this.list.element.style.setProperty('--digits', `${Math.max(3, `${lines.length}`.length)}`);
    this.list.reset(lines.length);
    this.setStops([]);
    this.finder.restart();
  }

  /** @param {string} caption @param {Line[]} lines */
  showDiff(caption, lines) {
    this.show(caption, new PlainLines(lines));
    const widest = lines.reduce((most, line) => Math.max(most, line.number), 100);
    this.list.element.style.setProperty('--digits', `${`${widest}`.length}`);
    const isChange = lines.map(({kind}) => kind === 'added' || kind === 'removed');
    this.setStops([...lines.keys()].filter((index) => isChange[index] && !isChange[index - 1]));
  }

  /** @param {Map<number, Light>} lights @param {number[]} stops */
  light(lights, stops) {
    this.lights = lights;
    this.setStops([...new Set(stops)].sort((a, b) => a - b));
    this.list.refresh();
  }

  /** @param {number[]} stops */
  setStops(stops) {
    this.stops = stops;
    this.stepper.show(count(stops.length, this.stopNoun), stops.length > 0);
  }

  /** @param {number} direction */
  moveToStop(direction) {
    const {stops, list: {cursor}} = this;
    if (!stops.length) return;
    const next = direction > 0 ? firstIndex(stops.length, (at) => stops[at] > cursor) :
      firstIndex(stops.length, (at) => stops[at] >= cursor) - 1;
    const index = (next + stops.length) % stops.length;
    this.stepper.show(`${digits(index + 1)} of ${count(stops.length, this.stopNoun)}`, true);
    this.goTo(stops[index]);
  }

  /** @param {KeyboardEvent} event */
  goToTypedLine(event) {
    const number = Math.floor(Number(this.lineBox.value.replaceAll(',', '')));
    event.preventDefault();
    this.lineBox.select();
    if (!(number >= 1)) return;
    this.lineBox.value = '';
    this.goTo(this.lines.indexOfLine(number));
    this.list.element.focus();
  }

  /** @param {number} index @param {number} [offset] */
  goTo(index, offset = 0) {
    this.offset = offset;
    this.list.moveTo(index);
    const {element} = this.list;
    const match = offset ? element.querySelector('.cursor .current') : null;
    element.scrollLeft = 0;
    const beyond = match ? match.getBoundingClientRect().right - element.getBoundingClientRect().right : -Infinity;
    if (beyond > -24) element.scrollLeft = beyond + element.clientWidth / 4;
  }

  /** @param {number} index */
  opsOn(index) {
    return (index < 0 ? [] : this.lines.peek(index)?.stretches ?? []).filter(({op}) => op >= 0);
  }

  /** @param {number} index @param {HTMLElement} [target] Unset for Enter, which goes through the line's ops. */
  pick(index, target) {
    const stretches = this.opsOn(index);
    const ops = [...new Set(stretches.map(({op}) => op))];
    if (!ops.length) return;
    if (target) {
      // The room after a line counts as its last op's.
      const fallback = target.matches('.number') ? ops[0] : stretches[stretches.length - 1].op;
      this.onPick(Number(target.closest('[data-op]')?.getAttribute('data-op') ?? fallback));
    } else {
      const atOffset = this.offset ? stretches.find(({end}) => end > this.offset)?.op : undefined;
      this.onPick(atOffset ?? ops[(ops.findIndex((op) => this.lights.get(op) === 'picked') + 1) % ops.length]);
    }
    this.offset = 0;
  }

  /** @param {number} index */
  render(index) {
    const line = this.lines.peek(index) ?? {text: '', number: index + 1};
    const {text, kind = ''} = line;
    const classes = kind === 'skipped' ? new Array(text.length).fill('') : syntaxClasses(text);
    this.finder.mark(index, text, classes);
    const stretches = line.stretches?.length ? line.stretches : [{start: 0, end: text.length, op: -1, mark: ''}];
    const ops = stretches.filter(({op}) => op >= 0);
    const light = LIGHTS.find((each) => ops.some(({op}) => this.lights.get(op) === each));
    const mark = ['changed', 'gone'].find((each) => ops.some((stretch) => stretch.mark === each));
    const rowClasses = [kind, light, mark, ops.length > 0 && 'has-op', ops.length > 1 && 'several'];
    return el('div', rowClasses.filter(Boolean).join(' '),
      el('span', {class: 'number', 'data-number': line.number || undefined}),
      ...stretches.map(({start, end, op}) => el('span', op < 0 ? '' : {'data-op': op, class: this.lights.get(op)},
        ...coloured(text, classes, start, end))),
      line.isCut && el('span', {class: 'cut', title: 'The rest of this line is left out'}),
      // Copied text would have no line endings without it.
      '\n');
  }
}
