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
      // A branch may come before its block's label, so findSuccessors looks those up.
      if (name[0] === '"' || name[0] === '^') continue;
      const isDefinition = index < resultsEnd || /^(: | = )/.test(line.slice(index + name.length).slice(0, 3));
      if (isDefinition) this.known.set(name, pair < 0 ? name : `${pair}.${position}`);
      else uses.push(this.known.get(name));
    }
    return uses;
  }
}

/** @param {string} line */
const isLabel = (line) => /^\s*\^/.test(line);

/**
 * Returns for each line the blocks that it names, each with the line of its label.
 * @param {string[]} lines
 */
function findSuccessors(lines) {
  /** @type {Map<string, number>[]} The labels of the open regions. A label is indented as far as its region's op. */
  const regions = [];
  const uses = lines.map((line, index) => {
    const depth = line.search(/\S/) >> 1;
    const names = line.includes('^') ? (line.match(NAMES) ?? []).filter((name) => name[0] === '^') : [];
    if (isLabel(line)) {
      (regions[depth] ??= new Map()).set(names[0], index);
      return [];
    }
    if (depth >= 0) regions.length = Math.min(regions.length, depth);
    return names.map((name) => ({name, labels: regions[depth - 1] ??= new Map()}));
  });
  return uses.map((each) => each.map(({name, labels}) => ({name, label: labels.get(name) ?? -1})));
}

/**
 * Returns, for each line of `after`, its partner in `before`, or -1.
 * @param {string[]} before
 * @param {string[]} after
 */
function pairLines(before, after) {
  const [a, b] = [before.map(withoutNames), after.map(withoutNames)];
  const partners = align(a, b);
  const paired = new Set(partners);
  // Labels look alike, so each goes with the first op of its block.
  b.forEach((line, y) => {
    const x = partners[y + 1] - 1;
    if (isLabel(line) && a[x] === line && !paired.has(x)) partners[y] = x;
  });
  return partners;
}

/**
 * Returns all lines of both modules, with the kind of each change.
 * @param {string[]} before
 * @param {string[]} after
 */
function compareLines(before, after) {
  const partners = pairLines(before, after);
  const [oldSuccessors, newSuccessors] = [before, after].map(findSuccessors);
  const paired = new Set(partners);
  /** @param {number} y */
  const hasSameSuccessors = (y) => newSuccessors[y].every(({name, label}, index) => {
    const old = oldSuccessors[partners[y]][index];
    if (partners[label] >= 0) return partners[label] === old.label;
    return name === old.name && (old.label < 0 || !paired.has(old.label));
  });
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
      if (hasSameSuccessors(y) && uses.every((use, index) => !use || !oldUses[index] || use === oldUses[index])) {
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
 * Returns the changes with some lines around each, and a summary. The lines are numbered on from pair to pair.
 * @param {string[][][]} pairs Each is a text before and after.
 */
function diffModules(pairs) {
  let [oldLines, newLines] = [0, 0];
  const all = pairs.flatMap(([before, after]) => {
    const own = compareLines(before, after);
    for (const line of own) line.number += line.kind === 'removed' ? oldLines : newLines;
    oldLines += before.length;
    newLines += after.length;
    return own;
  });
  const [added, removed] = ['added', 'removed'].map((kind) => all.filter((line) => line.kind === kind).length);
  if (added + removed === 0) {
    const isSame = pairs.every(([before, after]) => before.every((line, index) => line === after[index]));
    return {lines: [], summary: isSame ? 'no change' : 'no change, other than in names or indentation'};
  }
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
