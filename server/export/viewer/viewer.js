// Starts the viewer, and shows the page that the link names. The scripts share one scope, and none of them may use
// another before the document has loaded.
class Viewer {
  /** @type {RunPage | undefined} */
  runPage = undefined;
  opening = new Latest();

  /** @param {Place} place @param {boolean} isPassing */
  show(place, isPassing) {
    announce('');
    this.opening.cancel();
    if (this.runPage && (!isLive() || place.run === this.runPage.run.about.run.runId)) {
      this.runPage.show(place, isPassing);
    } else if (place.run || !isLive()) {
      this.showPage('Run', el('div', 'page', note('Loading the run…')));
      this.opening.run((signal) => this.open(place, signal));
    } else if (place.first && place.second) {
      this.showPage('Two runs', compareRunsPage(place));
    } else if (place.base && place.new) {
      this.showPage('Two builds', compareBuildsPage(place));
    } else {
      this.showPage('Runs', runsPage(place));
    }
  }

  /** @param {string} title @param {HTMLElement} content @param {Child[]} [heading] */
  showPage(title, content, heading = [el('h1', '', title)]) {
    this.runPage?.showing.cancel();
    this.runPage = undefined;
    document.title = `${title} - canon`;
    fill(byId('heading'), ...heading);
    fill(byId('main'), content);
  }

  /** @param {Place} place @param {AbortSignal} signal */
  async open(place, signal) {
    const run = await Run.open(isLive() ? place.run : undefined).catch(messageOf);
    signal.throwIfAborted();
    if (typeof run === 'string') {
      this.showPage('Run', el('div', 'page', note(run)));
      return;
    }
    // A link must name the same run tomorrow, which "last" would not.
    const {runId, inputName} = run.about.run;
    if (isLive() && place.run !== runId) router.amend({...place, run: runId});
    const page = new RunPage(run);
    this.showPage(inputName, page.layout.element, page.heading);
    this.runPage = page;
    page.show(router.place, false);
  }
}

function setUpTheme() {
  const menu = /** @type {HTMLSelectElement} */ (byId('theme'));
  const apply = () => {
    document.documentElement.style.colorScheme = menu.value;
  };
  menu.addEventListener('change', apply);
  try {
    menu.value = localStorage.getItem('canon-theme') ?? '';
    menu.addEventListener('change', () => localStorage.setItem('canon-theme', menu.value));
  } catch {
    // A browser may deny storage to a file. The choice then lasts as long as the page.
  }
  apply();
}

async function copyLink() {
  router.write();
  try {
    await navigator.clipboard.writeText(location.href);
  } catch {
    announce(`The browser would not copy this link: ${location.href}`);
    return;
  }
  byId('copy-link').textContent = 'Copied';
  setTimeout(() => fill(byId('copy-link'), 'Copy link'), 2000);
}

document.addEventListener('DOMContentLoaded', () => {
  const viewer = new Viewer();
  setUpTheme();
  byId('all-runs').hidden = !isLive();
  byId('copy-link').addEventListener('click', () => track(copyLink()));
  byId('dismiss').addEventListener('click', () => announce(''));
  byId('show-help').addEventListener('click', () => /** @type {HTMLDialogElement} */ (byId('help')).showModal());
  document.addEventListener('keydown', (event) => pressKey(event, viewer.runPage));
  router.start((place, isPassing) => viewer.show(place, isPassing));
});
