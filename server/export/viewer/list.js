/* exported List */

const ROW_HEIGHT = 18; // As in viewer.css.

// A scrolling list that has elements only for the rows in view, so that its length costs nothing.
class List {
  // `describe(index)` gives a row's text, label and classes. Text never becomes markup.
  constructor(element, describe, onClick) {
    this.element = element;
    this.describe = describe;
    this.length = 0;
    this.rows = element.appendChild(document.createElement('div'));
    this.rows.className = 'rows';
    this.spacer = element.appendChild(document.createElement('div'));
    element.addEventListener('scroll', () => this.draw());
    new ResizeObserver(() => this.draw()).observe(element);
    element.addEventListener('click', ({target}) => {
      // A drag that selects text is not a click.
      if (onClick && target.dataset.index && getSelection().isCollapsed) onClick(Number(target.dataset.index));
    });
  }

  setLength(length) {
    this.length = length;
    this.spacer.style.height = `${length * ROW_HEIGHT}px`;
    this.element.scrollTop = 0;
    this.draw();
  }

  reveal(index) {
    const top = index * ROW_HEIGHT;
    const {scrollTop, clientHeight} = this.element;
    if (top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight) this.element.scrollTop = top - clientHeight / 3;
  }

  draw() {
    const first = Math.floor(this.element.scrollTop / ROW_HEIGHT);
    const count = Math.max(0, Math.min(this.length - first, Math.ceil(this.element.clientHeight / ROW_HEIGHT) + 1));
    while (this.rows.children.length > count) this.rows.lastChild.remove();
    while (this.rows.children.length < count) this.rows.append(document.createElement('div'));
    this.rows.style.top = `${first * ROW_HEIGHT}px`;
    [...this.rows.children].forEach((row, offset) => {
      const {text, label, classes} = this.describe(first + offset);
      row.textContent = text;
      row.className = ['row', ...classes].filter(Boolean).join(' ');
      row.dataset.index = first + offset;
      if (label) row.dataset.label = label;
    });
  }
}
