// Finds the items that two sequences share, at a bounded cost.

// About this many moves of Myers' search are allowed for one pair of sequences.
const ALIGN_BUDGET = 5e7;

/**
 * Returns, for each item of `after`, the index of its equal in `before`, or -1. The indices increase.
 * @param {string[]} before
 * @param {string[]} after
 */
function align(before, after) {
  /** @type {Map<string, number>} */
  const ids = new Map();
  const [a, b] = [before, after].map((items) => Int32Array.from(items, (item) => {
    if (!ids.has(item)) ids.set(item, ids.size);
    return Number(ids.get(item));
  }));
  const partners = new Int32Array(b.length).fill(-1);
  const maxEdits = Math.max(32, Math.min(2000, Math.floor(ALIGN_BUDGET / (a.length + b.length))));
  let [x, y] = [0, 0];
  for (const [endX, endY] of [...findAnchors(a, b, ids.size), [a.length, b.length]]) {
    while (x < endX && y < endY) {
      const [acrossA, acrossB] = searchEdits(a.subarray(x, endX), b.subarray(y, endY), maxEdits, (i, j) => {
        partners[y + j] = x + i;
      });
      x += acrossA;
      y += acrossB;
    }
    if (endY < b.length) partners[endY] = endX;
    [x, y] = [endX + 1, endY + 1];
  }
  return partners;
}

/**
 * Pairs the items that occur once on each side, and keeps the longest series of pairs that do not cross.
 * @param {Int32Array} a
 * @param {Int32Array} b
 * @param {number} idCount
 */
function findAnchors(a, b, idCount) {
  const [inA, inB] = [a, b].map((items) => {
    const places = new Int32Array(idCount).fill(-1);
    items.forEach((id, index) => {
      places[id] = places[id] === -1 ? index : -2;
    });
    return places;
  });
  /** @typedef {{x: number, y: number, previous: Anchor | undefined}} Anchor */
  /** @type {Anchor[]} The best last pair of a series of each length. */
  const ends = [];
  b.forEach((id, y) => {
    if (inA[id] < 0 || inB[id] < 0) return;
    const length = firstIndex(ends.length, (index) => ends[index].x > inA[id]);
    ends[length] = {x: inA[id], y, previous: ends[length - 1]};
  });
  const anchors = [];
  for (let anchor = ends.at(-1); anchor; anchor = anchor.previous) anchors.push([anchor.x, anchor.y]);
  return anchors.reverse();
}

/**
 * Myers' search for the fewest edits. After `maxEdits` it settles for the path that got furthest.
 * @param {Int32Array} a
 * @param {Int32Array} b
 * @param {number} maxEdits
 * @param {(x: number, y: number) => void} onMatch
 * @returns {number[]} How far that path leads into each sequence.
 */
function searchEdits(a, b, maxEdits, onMatch) {
  // fronts[edits][removals] is the furthest x that so many edits reach, or -1. The other edits are insertions.
  /** @type {Int32Array[]} */
  const fronts = [];
  /**
   * Where a path's last edit ends, and whether that is a removal.
   * @param {number} edits
   * @param {number} removals
   */
  const enter = (edits, removals) => {
    if (edits === 0) return {x: 0, isRemoval: false};
    const left = fronts[edits - 1][removals - 1] ?? -1;
    const above = fronts[edits - 1][removals] ?? -1;
    const byRemoval = left >= 0 && left < a.length ? left + 1 : -1;
    const byInsertion = above >= 0 && above + edits - 2 * removals <= b.length ? above : -1;
    return {x: Math.max(byRemoval, byInsertion), isRemoval: byRemoval > byInsertion};
  };

  let best = {edits: 0, removals: 0, x: 0, y: 0};
  for (let edits = 0; edits <= maxEdits && best.x + best.y < a.length + b.length; ++edits) {
    const front = new Int32Array(edits + 1).fill(-1);
    // No path can remove more than `a` has, or insert more than `b` has.
    for (let removals = Math.max(0, edits - b.length); removals <= Math.min(edits, a.length); ++removals) {
      let {x} = enter(edits, removals);
      if (x < 0) continue;
      let y = x + edits - 2 * removals;
      for (; x < a.length && a[x] === b[y]; ++y) ++x;
      front[removals] = x;
      if (x + y > best.x + best.y) best = {edits, removals, x, y};
    }
    fronts.push(front);
  }

  for (let {edits, removals} = best; edits >= 0; --edits) {
    const entry = enter(edits, removals);
    for (let x = entry.x; x < fronts[edits][removals]; ++x) onMatch(x, x + edits - 2 * removals);
    if (entry.isRemoval) --removals;
  }
  return [best.x, best.y];
}
