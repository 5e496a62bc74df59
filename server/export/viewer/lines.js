// The texts that a pane can show.

/** @typedef {{start: number, end: number, op: number, mark: string}} Stretch Text of one op, or of none for -1. */
/** @typedef {{text: string, number: number, kind?: string, isCut?: boolean, stretches?: Stretch[]}} Line */

const MAX_LINE_LENGTH = 1000;

// A run's input or output, which is loaded as it comes into view.
class RunLines {
  /** @param {Run} run @param {Side} side */
  constructor(run, side) {
    this.run = run;
    this.side = side;
    this.length = side === 'input' ? run.facts.inputLines : run.facts.outputLines;
  }

  /** @param {number} index @returns {Line | undefined} Undefined until its part is here. */
  peek(index) {
    /** @type {TextPart | undefined} */
    const part = this.run.peek(this.run.partName(this.side, index));
    if (!part) return undefined;
    const text = part.lines[index % this.run.facts.partSize];
    const number = index + 1;
    return {text, number, isCut: part.cut.includes(number), stretches: findStretches(text, number, part.spans)};
  }

  /**
   * Returns the text of some lines from this one on.
   * @param {number} index 0, or where the last ones ended.
   */
  async textsFrom(index) {
    return /** @type {TextPart} */ (await this.run.part(this.run.partName(this.side, index))).lines;
  }

  /** @param {number} number */
  indexOfLine(number) {
    return number - 1;
  }
}

/**
 * Divides a line among its ops.
 * @param {string} text
 * @param {number} number
 * @param {TextPart['spans']} spans
 */
function findStretches(text, number, spans) {
  /** @type {Stretch[]} */
  const stretches = [];
  if (/^\s*(\/\/|$)/.test(text)) return stretches;
  const indent = text.search(/\S/);
  // The indentation goes with the op that follows it, although it lies in the span before.
  let index = firstIndex(spans.length, (at) => (spans[at][0] - number || spans[at][1] - indent) > 0);
  for (let start = 0; start < text.length; ++index) {
    const [, , op, mark] = spans[index - 1] ?? [0, 0, -1, ''];
    const end = spans[index]?.[0] === number ? Math.min(spans[index][1], text.length) : text.length;
    if (end > start) stretches.push({start, end, op, mark});
    start = end;
  }
  return stretches;
}

// Lines that are all in memory: a diff, or the IR after a step.
class PlainLines {
  /** @param {Line[]} lines */
  constructor(lines) {
    this.lines = lines.map((line) => (line.text.length <= MAX_LINE_LENGTH ? line : {
      ...line,
      // The cut must not fall between the halves of a surrogate pair.
      text: line.text.slice(0, MAX_LINE_LENGTH).replace(/[\ud800-\udbff]$/, ''),
      isCut: true,
    }));
    this.length = lines.length;
  }

  /** @param {number} index @returns {Line | undefined} */
  peek(index) {
    return this.lines[index];
  }

  /** @param {number} index */
  async textsFrom(index) {
    return this.lines.slice(index).map((line) => line.text);
  }

  /**
   * A diff goes by the numbers of its new side, and lacks some.
   * @param {number} number
   */
  indexOfLine(number) {
    const index = this.lines.findIndex((line) => line.kind !== 'removed' && line.number >= number);
    return index < 0 ? this.length - 1 : index;
  }
}

/** @param {string} text */
const splitLines = (text) => (text ? text.trimEnd().split('\n') : []);
