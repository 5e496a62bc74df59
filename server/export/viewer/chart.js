// The chart of the patterns and folds that took steps.

/**
 * A count over a bar.
 * @param {number} steps
 * @param {number} most
 */
function shareBar(steps, most) {
  return el('span', {class: 'share', style: `--share: ${(100 * steps / most).toFixed(1)}%`}, digits(steps));
}

/** @param {Run} run @param {(name: string) => void} onPick */
function patternChart(run, onPick) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const {kind, name, steps} of run.facts.classes) {
    if (kind === 'pattern' || kind === 'fold') counts.set(name, (counts.get(name) ?? 0) + steps);
  }
  const ranked = [...counts].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));
  const list = new List('patterns', 'Patterns and folds', (index) => {
    const [name, steps] = ranked[index];
    return el('div', {class: 'entry', title: `${name}: ${count(steps, 'step')}`},
      el('span', 'name', name), shareBar(steps, ranked[0][1]));
  });
  list.onPick = (index) => onPick(ranked[index][0]);
  list.reset(ranked.length);
  return el('section', '', !ranked.length && el('p', 'caption', 'No pattern or fold took a step.'), list.element);
}
