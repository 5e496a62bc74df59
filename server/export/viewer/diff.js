// Compares two printed modules. The printer numbers values, blocks and aliases anew each time, so their names count
// only through what they refer to.

const CONTEXT_LINES = 3;

// A string is matched too, so that what looks like a name inside it is passed over.
const NAMES = /"(?:[^"\\]|\\.)*"|[%^][\w$.-]+|#(?:map|set|loc)\d*\b/g;

/** @param {string} line */
const withoutNames = (line) => line.replace(NAMES, (name) => (name[0] === '"' ? name : name[0]))
  .replace(/\/\/ (\d+ )?preds?:.*/, '').trim();

// Knows which line defined each name last. Names repeat from function to function, but a use follows its definition.
class Definitions {
  /** @type {Map<string, string>} */
  known = new Map();

  /**
   * Notes what a line defines, and returns what it uses.
   * @param {string} line
   * @param {number} pair Tells this line and its partner from other pairs; -1 if it has no partner.
   */
  read(line, pair) {
    const resultsEnd = /^\s*(?:[%#][\w$.:-]+,? )+=/.exec(line)?.[0].length ?? 0;
    const uses = [];
    for (const [position, {0: name, index = 0}] of [...line.matchAll(NAMES)].entries()) {
      // A branch may come before its block's label.
      if (name[0] === '"' || name[0] === '^') continue;
      const isDefinition = index < resultsEnd || /^(: | = )/.test(line.slice(index + name.length).slice(0, 3));
      if (isDefinition) this.known.set(name, pair < 0 ? name : `${pair}.${position}`);
      else uses.push(this.known.get(name));
    }
    return uses;
  }
}

/**
 * Returns all lines of both modules, with the kind of each change.
 * @param {string[]} before
 * @param {string[]} after
 */
function compareLines(before, after) {
  const partners = align(before.map(withoutNames), after.map(withoutNames));
  const [oldNames, newNames] = [new Definitions(), new Definitions()];
  /** @type {Line[]} */
  const lines = [];
  /** @type {Line[]} They wait for the end of a change, so that its removed lines come first. */
  let added = [];
  let x = 0;
  /** @param {number} end */
  const removeUpTo = (end) => {
    for (; x < end; ++x) {
      oldNames.read(before[x], -1);
      lines.push({text: `- ${before[x]}`, number: x + 1, kind: 'removed'});
    }
  };
  const endChange = () => {
    for (const line of added) lines.push(line);
    added = [];
  };

  after.forEach((text, y) => {
    const uses = newNames.read(text, partners[y]);
    if (partners[y] >= 0) {
      removeUpTo(partners[y]);
      const oldUses = oldNames.read(before[x], x);
      ++x;
      if (uses.every((use, index) => !use || !oldUses[index] || use === oldUses[index])) {
        endChange();
        lines.push({text: `  ${text}`, number: y + 1});
        return;
      }
      lines.push({text: `- ${before[x - 1]}`, number: x, kind: 'removed'});
    }
    added.push({text: `+ ${text}`, number: y + 1, kind: 'added'});
  });
  removeUpTo(before.length);
  endChange();
  return lines;
}

/**
 * Returns the changes with some lines around each, and a summary.
 * @param {string[]} before
 * @param {string[]} after
 */
function diffModules(before, after) {
  const all = compareLines(before, after);
  const [added, removed] = ['added', 'removed'].map((kind) => all.filter((line) => line.kind === kind).length);
  if (added + removed === 0) return {lines: [], summary: 'no change'};
  /** @type {Line[]} */
  const lines = [];
  let skipped = 0;
  all.forEach((line, index) => {
    const isShown = all.slice(Math.max(0, index - CONTEXT_LINES), index + CONTEXT_LINES + 1).some((near) => near.kind);
    if (!isShown) ++skipped;
    if (skipped && (isShown || index === all.length - 1)) {
      lines.push({text: `  ⋯ ${count(skipped, 'unchanged line')}`, number: 0, kind: 'skipped'});
      skipped = 0;
    }
    if (isShown) lines.push(line);
  });
  return {lines, summary: `${count(removed, 'line')} removed, ${digits(added)} added`};
}
