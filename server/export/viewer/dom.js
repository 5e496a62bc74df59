// Builds elements. A string is always text here, and never markup.

const BATCH_SIZE = 200;

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string | number | undefined>} [attributes] A string gives the classes.
 * @param {...Child} children
 */
function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === 'string' ? {class: attributes} : attributes)) {
    if (value !== undefined && value !== '') element.setAttribute(name, String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {...Child} children
 */
function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Event} event */
const targetOf = (event) => /** @type {HTMLElement} */ (event.target);

/** @param {string} text @param {() => void} onClick @param {string} [label] For a button that shows only a sign. */
function button(text, onClick, label) {
  const element = el('button', {type: 'button', 'aria-label': label, title: label}, text);
  element.addEventListener('click', () => onClick());
  return element;
}

/** @param {string} text @param {string} [tone] */
const badge = (text, tone = '') => el('span', `badge ${tone}`, text);

/** @param {string} text */
const note = (text) => el('p', 'note', text);

/** @param {...Child} cells */
const tableRow = (...cells) => el('tr', '', ...cells.map((cell) => el('td', '', cell)));

/** @param {string} classes @param {string[]} headings @param {HTMLElement[]} rows */
function table(classes, headings, rows) {
  const head = el('thead', '', el('tr', '', ...headings.map((text) => el('th', {scope: 'col'}, text))));
  return el('table', classes, headings.length > 0 && head, el('tbody', '', ...rows));
}

/**
 * Text that gives up its start when room is short, since a path's end says more.
 * @param {string} text
 */
const pathText = (text) => el('span', {class: 'path', title: text}, el('bdi', '', text));

/**
 * The first of an op's source locations. Its line and column never shrink.
 * @param {string} at
 */
function locationText(at) {
  const [, path, position, others] = /^(.*?)(:\d+:\d+)(, .*)?$/s.exec(at) ?? ['', at, '', ''];
  return el('span', {class: 'location', title: at}, pathText(path),
    el('span', 'position', position, others && ', …'));
}

/**
 * Shows items a batch at a time, since an op may have many thousands of origins.
 * @template Item
 * @param {HTMLElement} holder Gets the items' elements.
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement | Promise<HTMLElement>} render
 * @param {number} [firstBatch]
 * @returns {Promise<HTMLElement>} The button that shows more, to be put after the holder.
 */
async function inBatches(holder, items, render, firstBatch = BATCH_SIZE) {
  let shown = 0;
  const more = button('', () => track(showMore(BATCH_SIZE)));
  /** @param {number} batch */
  async function showMore(batch) {
    more.disabled = true;
    try {
      holder.append(...await Promise.all(items.slice(shown, shown + batch).map(render)));
      shown += batch;
    } finally {
      more.disabled = false;
    }
    more.hidden = shown >= items.length;
    more.textContent = more.hidden ? '' : `Show more (${digits(items.length - shown)} left)`;
  }
  await showMore(firstBatch);
  return more;
}

/**
 * Makes `old` look like `wanted`. It keeps the nodes that it can, since a selection of text would go with them.
 * @param {Node} old
 * @param {Node} wanted
 */
function morph(old, wanted) {
  if (old.isEqualNode(wanted)) return;
  if (!(old instanceof Element && wanted instanceof Element && old.tagName === wanted.tagName)) {
    old.parentNode?.replaceChild(wanted, old);
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const {name, value} of wanted.attributes) old.setAttribute(name, value);
  const children = [...wanted.childNodes];
  if (children.length === old.childNodes.length) children.forEach((child, at) => morph(old.childNodes[at], child));
  else old.replaceChildren(...children);
}

/**
 * Returns the first index below `length` that passes, or else `length`. All later ones must pass too.
 * @param {number} length
 * @param {(index: number) => boolean} passes
 */
function firstIndex(length, passes) {
  let low = 0;
  for (let high = length; low < high;) {
    const middle = (low + high) >> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
