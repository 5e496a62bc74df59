// Colours MLIR a line at a time, by the look of its tokens alone.

const TOKENS = new RegExp([
  /(?<comment>\/\/.*)/,
  /(?<op>"\w+\.[\w.]+"(?=\()|(?<![\w.$])(?:[a-z_]\w*\.[a-z_][\w.$]*|module\b|return\b))/,
  /(?<string>"(?:[^"\\]|\\.)*"?)/,
  /(?<value>%[\w$.-]+(?:#\d+)?)/,
  /(?<symbol>[@^#][\w$.-]+)/,
  /(?<type>![\w$.]+|\b(?:[su]?i\d+|b?f\d+\w*|index|tensor|memref|vector|complex|tuple)\b)/,
  // Any other word is taken whole, so that no token starts inside it.
  /[\w$.]+/,
].map((each) => each.source).join('|'), 'g');

/**
 * Returns the class of each UTF-16 unit of a line.
 * @param {string} text
 * @returns {string[]}
 */
function syntaxClasses(text) {
  const classes = new Array(text.length).fill('');
  for (const {0: token, index = 0, groups = {}} of text.matchAll(TOKENS)) {
    const kind = Object.keys(groups).find((name) => groups[name]);
    if (kind) classes.fill(`mlir-${kind}`, index, index + token.length);
  }
  return classes;
}

/**
 * Returns nodes for a line, or for a stretch of it.
 * @param {string} text
 * @param {string[]} [classes]
 * @param {number} [start]
 * @param {number} [end]
 */
function coloured(text, classes = syntaxClasses(text), start = 0, end = text.length) {
  const nodes = [];
  for (let from = start, to = start + 1; from < end; ++to) {
    if (to < end && classes[to] === classes[from]) continue;
    nodes.push(classes[from] ? el('span', classes[from], text.slice(from, to)) : text.slice(from, to));
    from = to;
  }
  return nodes;
}
