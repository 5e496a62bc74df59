root: true
extends: eslint:recommended
env: {browser: true, es6: true}
globals: {ResizeObserver: readonly}
parserOptions: {ecmaVersion: 2019}
rules:
  eqeqeq: error
  max-len: [error, 120]
  # Text from the IR must never be read as markup.
  no-restricted-properties: [error, {property: innerHTML}, {property: outerHTML}, {property: insertAdjacentHTML}]
