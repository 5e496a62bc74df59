// Arranges a run's panels in docks with tabs. A narrow window has fewer docks, and so loses no panel.

const WIDE_DOCKS = [
  [['input'], ['output', 'diff', 'ir']],
  [['passes', 'patterns'], ['steps'], ['details', 'diagnostics']],
];
const NARROW_DOCKS = WIDE_DOCKS.map((band) => [band.flat()]);

class Layout {
  element = el('div', 'layout');
  /** @type {string[][][]} The bands from top to bottom, their docks, and the names of their panels. */
  bands = [];
  /** @type {string[]} Each dock shows its panel that comes first here. */
  recent = [];
  /** @type {Record<string, HTMLElement>} */
  tabs = {};
  /** @type {(name: string) => void} */
  onTab = () => {};
  /** Called when panels may have come into view. */
  onChange = () => {};

  /** @param {Record<string, [title: string, element: HTMLElement]>} panels */
  constructor(panels) {
    this.panels = panels;
    for (const [name, [title, panel]] of Object.entries(panels)) {
      const tab = el('button', {id: `${name}-tab`, role: 'tab', 'aria-controls': `${name}-panel`}, title);
      tab.addEventListener('click', () => this.choose(name));
      tab.addEventListener('keydown', (event) => this.press(name, event));
      this.tabs[name] = tab;
      panel.id = `${name}-panel`;
      panel.setAttribute('role', 'tabpanel');
      panel.setAttribute('aria-labelledby', tab.id);
    }
    this.arrange();
    new ResizeObserver(() => this.arrange()).observe(this.element);
  }

  get isNarrow() {
    return matchMedia('(max-width: 899px)').matches; // As in viewer.css.
  }

  arrange() {
    const bands = this.isNarrow ? NARROW_DOCKS : WIDE_DOCKS;
    if (bands === this.bands) return;
    this.bands = bands;
    /** @param {string[]} names */
    const dock = (names) => el('div', `dock ${names[0]}-dock`,
      el('div', {class: 'tabs', role: 'tablist'}, ...names.map((name) => this.tabs[name])),
      ...names.map((name) => this.panels[name][1]));
    const boxes = bands.map((band) => el('div', 'band', ...withSplitters(band.map(dock), true)));
    fill(this.element, ...withSplitters(boxes));
    this.show();
  }

  /**
   * Brings panels to the front. Of two in one dock, the first wins.
   * @param {...string} names
   */
  show(...names) {
    this.recent = [...new Set([...names, ...this.recent])];
    for (const dock of this.bands.flat()) {
      const front = this.recent.find((name) => dock.includes(name)) ?? dock[0];
      for (const name of dock) {
        this.panels[name][1].hidden = name !== front;
        this.tabs[name].setAttribute('aria-selected', `${name === front}`);
        this.tabs[name].tabIndex = name === front ? 0 : -1;
      }
    }
    this.onChange();
  }

  /** @param {string} name */
  choose(name) {
    this.show(name);
    this.onTab(name);
  }

  /** @param {string} name @param {KeyboardEvent} event */
  press(name, event) {
    const dock = this.bands.flat().find((names) => names.includes(name));
    if (!dock || event.altKey || !['ArrowLeft', 'ArrowRight'].includes(event.key)) return;
    const next = dock[(dock.indexOf(name) + (event.key === 'ArrowLeft' ? dock.length - 1 : 1)) % dock.length];
    this.choose(next);
    this.tabs[next].focus();
  }
}

/**
 * Puts a line that can be dragged between each two boxes.
 * @param {HTMLElement[]} boxes
 * @param {boolean} [isAcross]
 */
function withSplitters(boxes, isAcross = false) {
  return boxes.flatMap((box, index) => (index ? [splitter(boxes[index - 1], box, isAcross), box] : [box]));
}

/** @param {HTMLElement} before @param {HTMLElement} after @param {boolean} isAcross */
function splitter(before, after, isAcross) {
  const element = el('div', {
    class: 'splitter', role: 'separator', tabindex: 0, 'aria-label': 'Resize the panels', 'aria-valuenow': 50,
    'aria-orientation': isAcross ? 'vertical' : 'horizontal',
  });
  const [start, end] = /** @type {('left' | 'right' | 'top' | 'bottom')[]} */ (
    isAcross ? ['left', 'right'] : ['top', 'bottom']);
  /** @param {number} position */
  const moveTo = (position) => {
    const [from, to] = [before.getBoundingClientRect()[start], after.getBoundingClientRect()[end]];
    const share = Math.max(0.15, Math.min(0.85, (position - from) / (to - from)));
    const total = Number(getComputedStyle(before).flexGrow) + Number(getComputedStyle(after).flexGrow);
    before.style.flexGrow = `${total * share}`;
    after.style.flexGrow = `${total * (1 - share)}`;
    element.setAttribute('aria-valuenow', `${Math.round(100 * share)}`);
  };
  element.addEventListener('pointerdown', (event) => {
    event.preventDefault();
    element.setPointerCapture(event.pointerId);
  });
  element.addEventListener('pointermove', (event) => {
    if (element.hasPointerCapture(event.pointerId)) moveTo(isAcross ? event.clientX : event.clientY);
  });
  element.addEventListener('keydown', ({key}) => {
    const direction = (isAcross ? ['ArrowLeft', 'ArrowRight'] : ['ArrowUp', 'ArrowDown']).indexOf(key);
    if (direction >= 0) moveTo(element.getBoundingClientRect()[start] + (direction ? 40 : -40));
  });
  return element;
}
