const ROW_HEIGHT = 20; // As in viewer.css.
// Browsers limit an element's height. A longer list moves by more than a pixel for each one that it is scrolled.
const MAX_LIST_HEIGHT = 8e6;
const SPARE_ROWS = 8;
const MAX_SELECTED_ROWS = 2000;

// A scrolling list with a cursor. It has elements only for the rows in view and those with selected text, so its
// length costs nothing. An element never moves on to another row, since the selection would move with it.
class List {
  length = 0;
  cursor = -1;
  /** How far the list is scrolled, in the pixels of its full height. */
  top = 0;
  /** The element's own scroll position at that point. */
  scrolled = 0;
  /** A row to reveal once the list is no longer hidden, or -1. */
  awaitedRow = -1;
  /** @type {Map<number, HTMLElement>} */
  shown = new Map();
  /** @type {(index: number, target?: HTMLElement) => void} For a click, with its target, and for Enter. */
  onPick = () => {};
  /** @type {(index: number) => void} For a key that moved the cursor. */
  onMove = () => {};

  /** @param {string} id @param {string} label @param {(index: number) => HTMLElement} render */
  constructor(id, label, render) {
    this.render = render;
    this.rows = el('div', {class: 'rows', role: 'presentation'});
    this.element = el('div', {id, class: 'list', role: 'listbox', tabindex: 0, 'aria-label': label}, this.rows);
    this.element.addEventListener('scroll', () => this.followScroll());
    this.element.addEventListener('keydown', (event) => this.press(event));
    this.element.addEventListener('click', (event) => this.click(targetOf(event)));
    new ResizeObserver(() => this.fit()).observe(this.element, {box: 'border-box'});
  }

  /**
   * Starts again with other rows.
   * @param {number} length
   */
  reset(length) {
    this.length = length;
    this.cursor = this.awaitedRow = -1;
    this.top = 0;
    this.shown.clear();
    this.rows.replaceChildren();
    this.rows.style.height = `${Math.min(length * ROW_HEIGHT, MAX_LIST_HEIGHT)}px`;
    this.fit();
  }

  fit() {
    this.rows.style.minWidth = '';
    this.scrollTo(this.top);
    if (this.awaitedRow >= 0) this.reveal(this.awaitedRow);
  }

  get scale() {
    const [full, view] = [this.length * ROW_HEIGHT, this.element.clientHeight];
    return full > MAX_LIST_HEIGHT ? (full - view) / (MAX_LIST_HEIGHT - view) : 1;
  }

  followScroll() {
    if (!this.element.clientHeight || this.element.scrollTop === this.scrolled) return;
    this.scrolled = this.element.scrollTop;
    this.top = this.scrolled * this.scale;
    this.draw();
  }

  /** @param {number} top */
  scrollTo(top) {
    if (!this.element.clientHeight) return;
    this.top = Math.max(0, Math.min(top, this.length * ROW_HEIGHT - this.element.clientHeight));
    this.element.scrollTop = this.top / this.scale;
    this.scrolled = this.element.scrollTop;
    this.draw();
  }

  /** @param {number} index */
  reveal(index) {
    const view = this.element.clientHeight;
    this.awaitedRow = view ? -1 : index;
    const top = index * ROW_HEIGHT;
    const nearest = Math.max(top + ROW_HEIGHT - view, Math.min(this.top, top));
    // A step to the next row scrolls no more than it must. A jump shows some of what is above.
    const isJump = Math.abs(nearest - this.top) > ROW_HEIGHT;
    this.scrollTo(isJump ? top - ROW_HEIGHT * Math.floor(view / 3 / ROW_HEIGHT) : nearest);
  }

  /** @param {number} index -1 for no row. */
  moveTo(index) {
    this.cursor = Math.min(index, this.length - 1);
    if (this.cursor >= 0) this.reveal(this.cursor);
    this.refresh();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || !this.length) return;
    const page = Math.floor(this.element.clientHeight / ROW_HEIGHT) - 1;
    const moves = {ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity};
    const move = new Map(Object.entries(moves)).get(event.key);
    if (move !== undefined) {
      this.moveTo(Math.max(0, this.cursor + move));
      this.onMove(this.cursor);
    } else if (event.key === 'Enter' || event.key === ' ') {
      this.moveTo(Math.max(0, this.cursor));
      this.onPick(this.cursor);
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {HTMLElement} target */
  click(target) {
    const index = this.indexOf(target);
    const selection = getSelection();
    // A drag that selects text is not a click.
    if (index >= 0 && (selection?.isCollapsed || this.indexOf(selection?.anchorNode) < 0)) {
      this.cursor = index;
      this.onPick(index, target);
    }
    this.refresh();
  }

  /** @param {Node | null | undefined} node */
  indexOf(node) {
    const row = (node instanceof Element ? node : node?.parentElement)?.closest('.row');
    return row?.parentNode === this.rows ? Number(row.getAttribute('aria-posinset')) - 1 : -1;
  }

  /** Draws anew the rows that are there, since what they show has changed. */
  refresh() {
    for (const [index, row] of this.shown) morph(row, this.build(index));
    this.draw();
  }

  /** @param {number} index */
  build(index) {
    const row = this.render(index);
    row.id = `${this.element.id}-${index}`;
    row.classList.add('row');
    row.classList.toggle('cursor', index === this.cursor);
    row.setAttribute('role', 'option');
    row.setAttribute('aria-selected', `${row.classList.contains('picked')}`);
    row.setAttribute('aria-posinset', `${index + 1}`);
    row.setAttribute('aria-setsize', `${this.length}`);
    return row;
  }

  wantedRows() {
    const selection = getSelection();
    const [start, end] = [selection?.anchorNode, selection?.focusNode].map((node) => this.indexOf(node))
      .sort((a, b) => a - b);
    const wanted = new Set([this.cursor, start, end]);
    if (start >= 0 && end - start <= MAX_SELECTED_ROWS) {
      for (let index = start; index < end; ++index) wanted.add(index);
    }
    const last = (this.top + this.element.clientHeight) / ROW_HEIGHT + SPARE_ROWS;
    for (let index = Math.floor(this.top / ROW_HEIGHT) - SPARE_ROWS; index < last; ++index) wanted.add(index);
    return new Set([...wanted].filter((index) => index >= 0 && index < this.length).sort((a, b) => a - b));
  }

  draw() {
    if (!this.element.clientHeight) return;
    const wanted = this.wantedRows();
    for (const [index, row] of this.shown) {
      if (wanted.has(index)) continue;
      row.remove();
      this.shown.delete(index);
    }
    let next = this.rows.firstChild;
    for (const index of wanted) {
      const row = this.shown.get(index) ?? this.rows.insertBefore(this.build(index), next);
      this.shown.set(index, row);
      row.style.top = `${Math.round(index * ROW_HEIGHT - this.top + this.scrolled)}px`;
      next = row.nextSibling;
    }
    this.element.setAttribute('aria-activedescendant', this.shown.get(this.cursor)?.id ?? '');
    // The width only grows, or the view would jump sideways when a long row leaves it.
    const {scrollWidth, clientWidth} = this.element;
    if (scrollWidth > clientWidth) this.rows.style.minWidth = `${scrollWidth}px`;
  }
}
