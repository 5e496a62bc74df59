// The fragment of the URL says what is shown. Every pick goes through it, so each view has a link.

/**
 * @typedef {Partial<Record<
 *   'run' | 'op' | 'side' | 'step' | 'pass' | 'view' | 'line' | 'recovery' |
 *   'file' | 'label' | 'first' | 'second' | 'base' | 'new', string>>} Place
 */

/** @param {Place} place */
function toFragment(place) {
  const fields = Object.entries(place).flatMap(([key, value]) => (value ? [[key, value]] : []));
  return `#${new URLSearchParams(fields)}`;
}

/** @param {string} fragment @returns {Place} */
const toPlace = (fragment) => Object.fromEntries(new URLSearchParams(fragment.slice(1)));

class Router {
  place = toPlace(location.hash);
  /** @type {(place: Place, isPassing: boolean) => void} */
  show = () => {};
  isWritten = true;

  /** @param {Router['show']} show */
  start(show) {
    this.show = show;
    addEventListener('popstate', () => {
      this.place = toPlace(location.hash);
      this.isWritten = true;
      show(this.place, false);
    });
    // The browser would do nothing for a link to the present place, although the panes may have scrolled away.
    document.addEventListener('click', (event) => {
      const anchor = targetOf(event).closest('a');
      if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.go(toPlace(anchor.hash));
    });
    show(this.place, false);
  }

  /** @param {Place} place @param {boolean} [isPassing] True for a move by arrow key, which "back" should skip. */
  go(place, isPassing = false) {
    if (isPassing || toFragment(place) === toFragment(this.place)) {
      this.amend(place);
    } else {
      this.write();
      this.place = place;
      history.pushState(null, '', toFragment(place));
    }
    this.show(place, isPassing);
  }

  /**
   * Changes the link to match what is shown already.
   * @param {Place} place
   */
  amend(place) {
    this.place = place;
    // Browsers drop changes of the URL that come as fast as a held key repeats.
    if (this.isWritten) track(pause().then(() => this.write()));
    this.isWritten = false;
  }

  write() {
    if (!this.isWritten) history.replaceState(null, '', toFragment(this.place));
    this.isWritten = true;
  }
}

const router = new Router();

/** @param {Place} place @param {...Child} children */
const link = (place, ...children) => el('a', {href: toFragment(place)}, ...children);

/**
 * A place in the run that is open.
 * @param {Place} place
 * @returns {Place}
 */
const inRun = (place) => ({run: router.place.run, ...place});

/** @param {number} step */
const stepLink = (step) => link(inRun({step: `${step}`}), `step ${step}`);

/**
 * Such as "input line 8".
 * @param {number} id
 * @param {Op} op
 * @param {Side} side
 */
const opLink = (id, op, side) => link(inRun({op: `${id}`, side}), formatPosition(op, side));

/** @param {Op} op @param {Side} side */
function formatPosition(op, side) {
  const at = op[side];
  if (!at) return op.survives ? 'when the run failed' : 'not in the output';
  return at.implicit ? `implicit${at.line ? ` at line ${at.line}` : ''}` : `${side} line ${at.line}`;
}
