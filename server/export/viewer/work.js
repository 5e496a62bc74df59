// Keeps account of work that waits for parts, and tells the user when it fails.

let pendingWork = 0;

/**
 * Shows a message above the page, until the next move.
 * @param {string} text Empty to hide it.
 */
function announce(text) {
  byId('notice-text').textContent = text;
  byId('notice').hidden = !text;
}

/** @param {unknown} error */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Shows the page as busy until the work ends, and announces its failure.
 * @param {Promise<unknown>} work
 */
async function track(work) {
  ++pendingWork;
  document.body.classList.add('busy');
  try {
    await work;
  } catch (error) {
    announce(messageOf(error));
  } finally {
    document.body.classList.toggle('busy', --pendingWork > 0);
  }
}

/** Waits for longer than a held key takes to repeat. */
const pause = () => new Promise((resolve) => setTimeout(resolve, 100));

// Runs jobs of which only the newest counts. A job must look at its signal after a wait and before it shows anything,
// so that a late answer cannot overwrite a newer one.
class Latest {
  controller = new AbortController();

  /** @param {(signal: AbortSignal) => Promise<unknown>} job */
  run(job) {
    this.cancel();
    const {signal} = this.controller;
    track(job(signal).catch((error) => {
      if (!signal.aborted) throw error;
    }));
  }

  cancel() {
    this.controller.abort();
    this.controller = new AbortController();
  }
}

/**
 * Returns an element that says what it waits for, and then shows that or the reason why it is missing.
 * @param {string} what
 * @param {() => Promise<Child[]>} load
 */
function awaited(what, load) {
  const element = el('div', '', note(`Loading ${what}…`));
  track(load().then((children) => fill(element, ...children), (error) => fill(element, note(messageOf(error)))));
  return element;
}
