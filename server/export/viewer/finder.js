const MAX_MATCHES = 100000;

// A count of places in a pane, with buttons that go to the previous and the next.
class Stepper {
  /** @param {string} classes @param {string} noun @param {(direction: number) => void} move */
  constructor(classes, noun, move) {
    this.text = el('span', {class: 'count', role: 'status'});
    this.buttons = [button('↑', () => move(-1), `Previous ${noun}`), button('↓', () => move(1), `Next ${noun}`)];
    this.element = el('span', `stepper ${classes}`, this.text, ...this.buttons);
    this.show('', false);
  }

  /** @param {string} text @param {boolean} canMove */
  show(text, canMove) {
    this.text.textContent = text;
    for (const each of this.buttons) each.disabled = !canMove;
  }
}

// Searches the text of a pane.
class Finder {
  /** @type {RegExp | undefined} */
  pattern = undefined;
  /** @type {{index: number, offset: number}[]} */
  matches = [];
  current = -1;
  search = new Latest();

  /** @param {TextPane} pane @param {string} name */
  constructor(pane, name) {
    this.pane = pane;
    this.box = el('input', {
      class: 'find', type: 'search', placeholder: 'Find op or %value', 'aria-label': `Find in the ${name}`,
      spellcheck: 'false', autocapitalize: 'off',
    });
    this.stepper = new Stepper('matches', `match in the ${name}`, (direction) => this.move(direction));
    this.box.addEventListener('input', () => this.restart());
    this.box.addEventListener('keydown', (event) => {
      if (event.key === 'Enter') this.move(event.shiftKey ? -1 : 1);
    });
  }

  restart() {
    const query = this.box.value.trim();
    const escaped = query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    // %1 must not find %10.
    const isValue = /^%[\w$.#-]+$/.test(query);
    this.pattern = query ? new RegExp(isValue ? `${escaped}(?![\\w$.-])` : escaped, isValue ? 'g' : 'gi') : undefined;
    this.matches = [];
    this.current = -1;
    this.stepper.show(query && '…', false);
    this.pane.list.refresh();
    this.search.run((signal) => this.scan(signal));
  }

  /** @param {AbortSignal} signal */
  async scan(signal) {
    const {pattern, pane: {lines}} = this;
    if (!pattern) return;
    const matches = [];
    for (let index = 0; index < lines.length && matches.length < MAX_MATCHES;) {
      const texts = await lines.textsFrom(index);
      signal.throwIfAborted();
      for (const text of texts) {
        for (const match of text.matchAll(pattern)) matches.push({index, offset: match.index ?? 0});
        ++index;
      }
    }
    this.matches = matches;
    if (matches.length) this.move(1);
    else this.stepper.show('no match', false);
  }

  /**
   * Goes on from the current match, or from the cursor if that has moved since.
   * @param {number} direction
   */
  move(direction) {
    const {matches, pane} = this;
    if (!matches.length) return;
    const next = matches[this.current]?.index === pane.list.cursor ? this.current + direction :
      firstIndex(matches.length, (at) => matches[at].index >= pane.list.cursor) + Math.min(direction, 0);
    this.current = (next + matches.length) % matches.length;
    const more = matches.length >= MAX_MATCHES ? '+' : '';
    this.stepper.show(`${digits(this.current + 1)} of ${digits(matches.length)}${more}`, true);
    pane.goTo(matches[this.current].index, matches[this.current].offset);
  }

  /**
   * Marks the matches among a line's classes.
   * @param {number} index
   * @param {string} text
   * @param {string[]} classes
   */
  mark(index, text, classes) {
    const current = this.matches[this.current];
    for (const {0: match, index: offset = 0} of this.pattern ? text.matchAll(this.pattern) : []) {
      const isCurrent = current?.index === index && current.offset === offset;
      classes.fill(isCurrent ? 'match current' : 'match', offset, offset + match.length);
    }
  }
}
