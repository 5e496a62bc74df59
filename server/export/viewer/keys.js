// The keys that work anywhere on a run's page. page.html lists them for the user.

/** @param {RunPage} page @returns {Record<string, () => void>} */
function runKeys(page) {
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
    '/': () => enter(page.activePane.finder.box),
    'g': () => enter(page.activePane.lineBox),
    'n': () => page.activePane.moveToStop(1),
    'N': () => page.activePane.moveToStop(-1),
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
