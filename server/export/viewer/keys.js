// The keys that work anywhere on a run's page. page.html lists them for the user.

/**
 * Returns the panes in view. First is the one that a key is meant for: that with the focus, or else a diff or IR.
 * @param {RunPage} page
 */
function panesByClaim({panes, snapshots}) {
  /** @param {TextPane} pane */
  const hasFocus = (pane) => Number(pane.element.parentElement?.contains(document.activeElement));
  return [snapshots.diff, snapshots.ir, panes.input, panes.output].filter(({element}) => !element.hidden)
    .sort((a, b) => hasFocus(b) - hasFocus(a));
}

/** @param {RunPage} page @returns {Record<string, () => void>} */
function runKeys(page) {
  const panes = panesByClaim(page);
  // Where an op was picked there is only its own line to go to, and the others are in the pane beside it.
  const withStops = panes.find(({stops}) => stops.length > 1) ?? panes.find(({stops}) => stops.length) ?? panes[0];
  /** @param {HTMLInputElement} box */
  const enter = (box) => {
    box.focus();
    box.select();
  };
  /** @param {string} name */
  const visit = (name) => () => {
    page.layout.choose(name);
    byId(name).focus();
  };
  return {
    '/': () => enter(panes[0].finder.box),
    'g': () => enter(panes[0].lineBox),
    'n': () => withStops.moveToStop(1),
    'N': () => withStops.moveToStop(-1),
    'j': () => page.steps.move(1),
    'k': () => page.steps.move(-1),
    ']': () => page.passes.move(1),
    '[': () => page.passes.move(-1),
    'i': visit('input'),
    'o': visit('output'),
    's': visit('steps'),
    'p': visit('passes'),
    'f': () => {
      page.layout.show('steps');
      enter(page.steps.box);
    },
    'Escape': () => router.go(inRun({})),
  };
}

/** @param {KeyboardEvent} event @param {RunPage | undefined} page */
function pressKey(event, page) {
  const target = targetOf(event);
  // Some keyboards need AltGr for a bracket, and report it as Ctrl and Alt.
  if (event.metaKey || (event.ctrlKey && !event.altKey) || target.closest('dialog, select')) return;
  if (target.matches('input:not([type=checkbox])')) {
    const list = target.closest('section')?.querySelector('.list');
    if (event.key !== 'Escape' || !(list instanceof HTMLElement)) return;
    list.focus();
  } else {
    /** @type {Record<string, () => void>} */
    const actions = {'?': () => byId('show-help').click(), ...(page && runKeys(page))};
    if (!Object.hasOwn(actions, event.key) || (event.altKey && /\w/.test(event.key))) return;
    actions[event.key]();
  }
  event.preventDefault();
}
